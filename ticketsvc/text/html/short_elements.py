"""Short elements whose text decides how they are read: raised and lowered text, and links within the page."""

import regex

from ticketsvc.text.formulas import notation
from ticketsvc.text.html.tags import Tag
from ticketsvc.text.prose import superscripts

MOST_CHARS = 60

_ANCHOR_CLASSES = {"headerlink", "header-anchor", "heading-anchor", "hash-link", "anchorjs-link"}
_ANCHOR_SIGN = regex.compile(r"[\s#¶§↩↑^\p{So}\p{Cf}\p{M}]*|Permalink")
_NOTE_NUMBER = regex.compile(r"[\[(]?(?:\d{1,3}|[a-z*†‡])[\])]?")
_NOTE_ADDRESS = regex.compile(r"(?i)#.*(?:fn|note|cite|ref|ftn)")
_WORD = regex.compile(r"\p{L}{5}")
_DIGITS = regex.compile(r"[0-9]{1,2}")
_NUMERATOR = regex.compile(r"[⁰¹²³⁴-⁹][/⁄]\Z")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def includes(tag: Tag) -> bool:
    is_anchor = (tag.name == "a" and "#" in tag.get("href")) or not _ANCHOR_CLASSES.isdisjoint(tag.classes)
    return is_anchor or tag.name in ("sup", "sub")


def as_small_digits(before: str, tag: Tag, text: str) -> str | None:
    """Small digits that may be part of 1¹/₂ or 19⁹⁹ €, as such characters, for the rules that see what follows."""
    if not _DIGITS.fullmatch(text):
        return None
    if tag.name == "sup" and before[-1:].isdecimal():
        return notation.raise_digits(text)
    if tag.name == "sub" and _NUMERATOR.search(before):
        return text.translate(_LOWERED)
    return None


def say(before: str, tag: Tag, text: str, inner_tags: set[str], language: str | None) -> str | None:
    """What is heard of the element, or None if it is ordinary text after all."""
    if {"a", "sup"} <= {tag.name, *inner_tags} and not _WORD.search(text):
        return ""
    if tag.name == "sup":
        return superscripts.say(before, text, language)
    if tag.name == "sub":
        if before.endswith(("/", "⁄")):
            return text
        return text if text.isdigit() and before[-1:].isalpha() else f" {text}"
    is_note = _NOTE_NUMBER.fullmatch(text) and (text[0] == "[" or _NOTE_ADDRESS.search(tag.get("href")))
    return "" if is_note or _ANCHOR_SIGN.fullmatch(text) else None
