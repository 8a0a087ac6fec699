"""Which rules apply to plain text, to code and to prose, and those that are too small for a file of their own."""

import unicodedata

from ticketsvc.text.languages import words_in
from ticketsvc.text.prose import addresses, citations, emojis, superscripts
from ticketsvc.text.prose.rules import AND_NEXT, Rule, Rules, following, preceding, set_apart, word_gap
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


PRIVATE_CHARACTER = Rule(r"\p{Co}", Pattern(r"."))
MODEL_TOKEN = Rule(r"<", Pattern(r"<[|｜][\w▁]{1,40}[|｜]>"))


def _replaced(match: Match, language: str | None) -> str:
    return "" if preceding(match)[-1:].isalpha() and following(match).islower() else word_gap(match, language)


def _strike_edge(match: Match, language: str | None) -> str:
    return set_apart(f"({words_in(language).crossed_out}: ", match) if match[0] == STRIKE_START else ")"


# A markup sets struck text between these. They are halves of surrogate pairs, which no input still has.
STRIKE_START, STRIKE_END = "\ud800", "\ud801"
_STRIKE = r"[\ud800\ud801]"
# Struck text is skipped where its correction comes next. Anywhere else, the sentence may need it.
_CORRECTION = r" ?(?!(?:to|now|and|or|is|was|but|for|in)\b)[\w\p{Sc}]"
CORRECTED = Rule(
    _STRIKE, Pattern(rf"\ud800\s{{0,9}}\ud801|(?<!\bWas:? )\ud800[^\ud801]{{1,80}}+\ud801(?={_CORRECTION})"), _replaced
)
STRIKE_EDGE = Rule(_STRIKE, Pattern(rf".{AND_NEXT}"), _strike_edge)

_ALWAYS = (LINE_END, CONTROL, INVISIBLE, IDLE_JOINER)
AS_WRITTEN = Rules(*_ALWAYS)
CODE = Rules(*_ALWAYS, emojis.DECORATION, addresses.DATA_URL, CORRECTED, STRIKE_EDGE)
PROSE = Rules(
    *(TERMINAL_COLOUR, *_ALWAYS, *emojis.RULES, *addresses.RULES, *superscripts.RULES, *citations.RULES),
    *(CORRECTED, STRIKE_EDGE, CUSTOM_EMOJI, BOX_DRAWING, STYLED_LETTER, MODEL_TOKEN, PRIVATE_CHARACTER),
)
