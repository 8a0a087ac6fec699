"""Raised text: an exponent, a footnote's mark, or the end of a word as in 1st."""

import unicodedata

import regex

from ticketsvc.text.formulas import notation
from ticketsvc.text.languages import is_english, words_in
from ticketsvc.text.prose.rules import AND_NEXT, Rule, following, preceding
from ticketsvc.text.source import Match, Pattern

_SUFFIXES = {"st", "nd", "rd", "th", "er", "re", "ère", "ème", "me", "lle", "º", "ª", "®", "™", "©", "°"}
_LETTER_SUFFIXES = {"e", "o", "a"}
_NOTE_SIGN = regex.compile(r"\[.*\]|[*†‡§¶]+|,")
_NOTE_NUMBERS = regex.compile(r"(?:, ?)?\(?\d{1,3}(?:[,–-] ?\d{1,3})*[),]?|[a-d]")
# A word that is squared or cubed: a measure, or one in an equation.
_QUANTITY = regex.compile(
    r"(?:met(?:er|re|ro)s?|mètres?|metri|feet|foot|inch(?:es)?|miles?|radius|米|\d ?(?!\p{Han})\p{Lo}{1,2}|"
    r"[=×÷/*+] ?[\w (]{1,20}\)?)\Z"
)
_FUNCTION = regex.compile(r"\b(?:(?:sin|cos|tan)h?|sec|cot|log|exp|mol|rad|chi|rho|eta|tau|phi|sigma|abc)\Z")
_SHORT_WORD = r"\b(?:(?=\p{L}{0,2}[aeiouAEIOU])\p{L}{3}|it|is|us|up|on|so|to|of|me|we|he|do|go|US|UK|EU|AI)"
_YEAR = r"\b(?!1024|2048)(?:1\d|20)(?!00)\d\d"
_NOTE_BEARER = regex.compile(rf"""(?:\p{{L}}{{4}}\)?|\p{{Lo}}|[.,;:!?"”’»%。，]|{_SHORT_WORD}|{_YEAR})\Z""")
# Nobody raises these to the power of 1.
_BEARER_OF_ONE = regex.compile(r"(?:\p{L}{2}|\d\d(?<!\b1[06]))\Z")
_CHARGE = regex.compile(r"\d[-−+]")
_PRICE = regex.compile(r"\p{Sc}\d+\Z")
_CENTS = regex.compile(r"[.,]\d\d")
_NUMERO = regex.compile(r"\b[nN]\Z")
_BASE = regex.compile(r"[\p{L}\p{N})\]]\Z")
_NO_EXPONENT = regex.compile(r"\p{L}{3}|TM|\p{Sc}|^[-−+]$")
_EXPONENT = regex.compile(r"[-−–+]?[^\s\p{Lo}]{1,12}(?: ?[-−+] ?\w{1,3})?")


def say(before: str, raised: str, language: str | None) -> str:
    """What is heard of `raised`, which stands right after `before`."""
    raised = raised.strip()
    if not raised or _is_note(before, raised):
        return ""
    if raised == "o" and _NUMERO.search(before):
        return "º"
    if raised in _SUFFIXES or (raised in _LETTER_SUFFIXES and before[-1:].isalnum() and not before[-1].islower()):
        return raised
    if before[-1:].isdigit() and _CENTS.fullmatch(raised):
        return raised
    if _PRICE.search(before) and len(raised) == 2 and raised.isdigit():
        return f".{raised}"
    if _CHARGE.fullmatch(raised):
        return f" {notation.say(raised, language)}" if is_english(language) else notation.raise_digits(raised)
    if _BASE.search(before) and _EXPONENT.fullmatch(raised) and not _NO_EXPONENT.search(raised):
        return exponent(raised, language)
    return f" {raised}" if before[-1:].isalnum() else raised


def _is_note(before: str, raised: str) -> bool:
    if raised in ("2", "3") and (_QUANTITY.search(before) or _FUNCTION.search(before)):
        return False
    if raised == "1" and _BEARER_OF_ONE.search(before):
        return True
    return bool(_NOTE_SIGN.fullmatch(raised) or (_NOTE_NUMBERS.fullmatch(raised) and _NOTE_BEARER.search(before)))


def exponent(raised: str, language: str | None) -> str:
    """In words, or where we have none, raised as it was written."""
    spoken = notation.say(notation.power(raised.replace("–", "-")), language)
    return f" {spoken}" if is_english(language) else spoken


def _superscript(match: Match, language: str | None) -> str:
    spoken = say(preceding(match), unicodedata.normalize("NFKC", match[0]), language)
    return spoken + " " * (following(match).isalnum() and spoken.startswith(" "))


def _fraction(match: Match, language: str | None) -> str:
    """Apart from its whole number: 1¹/₂ is not eleven halves."""
    return " " * preceding(match)[-1:].isalnum() + unicodedata.normalize("NFKC", match[0])


_RAISED = "[⁰¹²³⁴-⁹⁺⁻ⁿ]"
_SUPERSCRIPT = Rule(_RAISED, Pattern(rf"ⁿᵈ|{_RAISED}{{1,12}}{AND_NEXT}"), _superscript)
_FRACTION = Rule(_RAISED, Pattern(r"[⁰¹²³⁴-⁹]{1,3}(?:⁄\d{1,3}|[/⁄][₀-₉]{1,3})"), _fraction)
_RAISED_CENTS = Rule(
    _RAISED,
    Pattern(r"(?<=\d)[⁰¹²³⁴-⁹]{2}(?=\s?(?:\p{Sc}(?!\d)|(?:EUR|USD|CHF|zł|Kč|kr|lei|Ft)\b))"),
    lambda match, language: words_in(language).decimal_point + unicodedata.normalize("NFKC", match[0]),
)
_CARET = Rule(
    r"\^",
    Pattern(r"(?<=[a-zA-Z\d)])\^(?|(-?\d{1,9}(?:\.\d{1,9})?|[a-z])(?![\w^])|\{([^{}\n]{1,20})\}|\(([^()\n]{1,20})\))"),
    lambda match, language: exponent(match[1], language) if is_english(language) else match[0],
)
RULES = (_FRACTION, _RAISED_CENTS, _SUPERSCRIPT, _CARET)
