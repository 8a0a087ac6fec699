"""Rules for running text, whatever markup it came in."""

import unicodedata

from ticketsvc.text.languages import is_english, words_in
from ticketsvc.text.prose import emojis, superscripts
from ticketsvc.text.prose.citations import is_citation
from ticketsvc.text.prose.rules import AND_NEXT, Rule, Rules, before, following, set_apart, word_gap
from ticketsvc.text.source import Match, Pattern

LINE_END = Rule(r"[\r\v\f\x85\u2028\u2029]", Pattern(r"\r\n|[\s\S]"), lambda *_: "\n")
_CONTROL = r"[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f]"
TERMINAL_COLOUR = Rule(_CONTROL, Pattern(r"\x1b\[[\d;]{0,20}m"))
CONTROL = Rule(_CONTROL, Pattern(r"."), lambda *_: " ")
_INVISIBLE = r"[\xad\u034f\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff\ufff9-\ufffd]"
INVISIBLE = Rule(_INVISIBLE, Pattern(rf"{_INVISIBLE}{{1,100}}"))
# Persian and the scripts of India are spelled with joiners, and so are some emoji.
IDLE_JOINER = Rule(r"[\u200c\u200d]", Pattern(r"(?<![\p{Lo}\p{M}\p{So}\p{Sk}])."))

CUSTOM_EMOJI = Rule(r"<", Pattern(rf"<a?:\w{{1,32}}:\d{{5,20}}>{AND_NEXT}"), word_gap)
BOX_DRAWING = Rule(r"[\u2502-\u259f]", Pattern(r"[\u2500-\u259f]{1,100}"), lambda *_: " ")
# Bold and italic as social media fake them, which a voice spells out or skips.
STYLED_LETTER = Rule(
    r"[\U0001d400-\U0001d7ff]", Pattern(r"."), lambda match, _: unicodedata.normalize("NFKC", match[0])
)


def _numbered_citation(match: Match, language: str | None) -> str:
    return word_gap(match, language) if is_citation(before(match), match[0], match["after"]) else match[0]


_BRACKET = r"[\[【［](?![^\w^\[]|\[\D)"
_NUMBERS = r"\d{1,3}(?: ?[,，–-] ?\d{1,3}){0,20}"
_CITED = rf"\[\[{_NUMBERS}\]\]|[\[【［]{_NUMBERS}[\]】］]"
NUMBERED_CITATION = Rule(
    _BRACKET,
    Pattern(rf"(?:{_CITED})(?:(?:[–-]|, ?)?(?:{_CITED})){{0,20}}(?=(?<after> \p{{Ll}}{{1,12}}|[\s\S]?))"),
    _numbered_citation,
)
FOOTNOTE_MARK = Rule(_BRACKET, Pattern(r"(?<![^\n])\[\^[\w-]{1,40}\]:|\[\^(?!\w-\w\])[\w-]{1,40}\^?\]"))
_SOURCE_KINDS = "cite|citation|oaicite|source|doc|web|ref|note|nb|post|attached_file"
NAMED_CITATION = Rule(_BRACKET, Pattern(rf"\[(?i:{_SOURCE_KINDS})s?[:_ ]{{0,2}}{_NUMBERS}\]"))
EDITORIAL_MARK = Rule(_BRACKET, Pattern(r"\[(?:cite_start|cite_end|citation needed|clarification needed|edit)\]"))
FILE_CITATION = Rule(_BRACKET, Pattern(r"[【\[][\w:]{1,40}†[^】\]\n]{0,200}[】\]]"))
CONTENT_REFERENCE = Rule(r":", Pattern(r":{1,2}contentReference\[oaicite:\d{1,4}\]\{index=\d{1,4}\}"))
# ChatGPT sets its references between private characters, which are often lost on the way.
NAMED_ENTITY = Rule(
    r"\ue200",
    Pattern(r'\ue200entity\ue202\["\w{1,40}", ?"([^"]{1,100})"[^\ue200\ue201]{0,200}\ue201'),
    lambda match, _: match[1],
)
PRIVATE_CITATION = Rule(r"\ue200", Pattern(r"\ue200[^\ue200\ue201\n]{0,400}\ue201"))
BARE_CITATION = Rule(r"\b[cf](?![^i])", Pattern(r"(?:file)?cite(?:turn\d{1,3}[a-z]{1,10}\d{1,3}){1,20}"))
PRIVATE_CHARACTER = Rule(r"\p{Co}", Pattern(r"."))
MODEL_TOKEN = Rule(r"<", Pattern(r"<[|｜][\w▁]{1,40}[|｜]>"))

# An address ends before white space, a bracket that it didn't open, and the punctuation of its sentence.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\u3000-\u303f\uff00-\uffef"
_ADDRESS_CHAR = rf"""[^\s<>"()\[\]\p{{Pi}}\p{{Pf}}{_UNSPACED}—…]"""
_ADDRESS_PART = rf"[.,;:!?'*]{{0,5}}+(?:{_ADDRESS_CHAR}|\({_ADDRESS_CHAR}{{0,100}}\)|\[\w{{0,20}}\])"
_PATH = rf"(?:{_ADDRESS_PART}){{0,100}}+(?<more>(?={_ADDRESS_PART}))?"
_USER = r"(?:[\w.:%-]{1,100}@)?"
_HOST = r"(?<host>[a-zA-Z\d-]{1,63}(?:\.[a-zA-Z\d-]{1,63}){0,10}(?::\d{1,5})?)"
URL = Rule(
    r"(?<![a-zA-Z\d@.])[hwf](?![^twst])",
    Pattern(rf"(?:(?:https?|wss?|ftp)://{_USER}(?:www\.)?|www\.){_HOST}(?:(?=[/?#]){_PATH})?"),
    lambda match, _: match["host"],
    Pattern(_PATH),
)
# Without a scheme, "socket.io/React" may be two words. A query or a long path is nobody's words.
BARE_PATH = Rule(
    r"(?<=[a-z\d]\.(?:com|org|net|edu|gov|io|ai|dev|app|be|uk|de|fr|cn|jp))[/?]",
    Pattern(rf"(?=[\w/.%-]{{0,100}}\?\w{{1,40}}=|/[\w/.%-]{{30}}){_PATH}"),
    rest=Pattern(_PATH),
)
_DATA_CHAR = r"[a-zA-Z\d+/=%_-]|[.,:;'](?=[a-z\d%/])"
_DATA = rf"(?:{_DATA_CHAR}){{0,200}}+(?<more>(?={_DATA_CHAR}))?"
_MEDIA_TYPE = r"[\w/+.;=-]{0,80};base64|(?:image|text|application)/[\w+.;=-]{1,80}"
DATA_URL = Rule(r"\bd(?![^a])", Pattern(rf"data:(?:{_MEDIA_TYPE}),{_DATA}"), rest=Pattern(_DATA))


def _superscript(match: Match, language: str | None) -> str:
    spoken = superscripts.say(before(match), unicodedata.normalize("NFKC", match[0]), language)
    return spoken + " " * (following(match).isalnum() and spoken.startswith(" "))


def _fraction(match: Match, language: str | None) -> str:
    """Apart from its whole number: 1¹/₂ is not eleven halves."""
    return " " * before(match)[-1:].isalnum() + unicodedata.normalize("NFKC", match[0])


_RAISED = "[⁰¹²³⁴-⁹⁺⁻ⁿ]"
SUPERSCRIPT = Rule(_RAISED, Pattern(rf"ⁿᵈ|{_RAISED}{{1,12}}{AND_NEXT}"), _superscript)
FRACTION = Rule(_RAISED, Pattern(r"[⁰¹²³⁴-⁹]{1,3}(?:⁄\d{1,3}|[/⁄][₀-₉]{1,3})"), _fraction)
CENTS = Rule(
    _RAISED,
    Pattern(r"(?<=\d)[⁰¹²³⁴-⁹]{2}(?=\s?(?:\p{Sc}(?!\d)|(?:EUR|USD|CHF|zł|Kč|kr|lei|Ft)\b))"),
    lambda match, language: words_in(language).decimal_point + unicodedata.normalize("NFKC", match[0]),
)
CARET = Rule(
    r"\^",
    Pattern(r"(?<=[a-zA-Z\d)])\^(?|(-?\d{1,9}(?:\.\d{1,9})?|[a-z])(?![\w^])|\{([^{}\n]{1,20})\}|\(([^()\n]{1,20})\))"),
    lambda match, language: superscripts.exponent(match[1], language) if is_english(language) else match[0],
)


def _replaced(match: Match, language: str | None) -> str:
    return "" if before(match)[-1:].isalpha() and following(match).islower() else word_gap(match, language)


def _strike_edge(match: Match, language: str | None) -> str:
    return set_apart(f"({words_in(language).crossed_out}: ", match) if match[0] == STRIKE_START else ")"


# A markup sets struck text between these. They are halves of surrogate pairs, which no input still has.
STRIKE_START, STRIKE_END = "\ud800", "\ud801"
_STRIKE = r"[\ud800\ud801]"
# Struck text is skipped where its correction comes next. Anywhere else, the sentence may need it.
CORRECTED = Rule(
    _STRIKE,
    Pattern(r"\ud800(?:\s{0,9}\ud801|[^\ud801]{1,80}+\ud801(?= ?(?!(?:to|now|and|or|is|was|but|for|in)\b)[\w\p{Sc}]))"),
    _replaced,
)
STRIKE_EDGE = Rule(_STRIKE, Pattern(rf".{AND_NEXT}"), _strike_edge)

_ALWAYS = (LINE_END, CONTROL, INVISIBLE, IDLE_JOINER)
AS_WRITTEN = Rules(*_ALWAYS)
CODE = Rules(*_ALWAYS, emojis.DECORATION, DATA_URL, CORRECTED, STRIKE_EDGE)
PROSE = Rules(
    TERMINAL_COLOUR,
    *_ALWAYS,
    *emojis.RULES,
    *(CORRECTED, STRIKE_EDGE, CUSTOM_EMOJI, BOX_DRAWING, STYLED_LETTER, URL, BARE_PATH, DATA_URL),
    *(FRACTION, CENTS, SUPERSCRIPT, CARET, MODEL_TOKEN),
    *(FOOTNOTE_MARK, NAMED_CITATION, EDITORIAL_MARK, FILE_CITATION, NUMBERED_CITATION, CONTENT_REFERENCE),
    *(NAMED_ENTITY, PRIVATE_CITATION, BARE_CITATION, PRIVATE_CHARACTER),
)
