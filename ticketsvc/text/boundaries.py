"""Where a sentence ends. sentencex decides, except where one of the rules here knows better.

Most decisions look at the sentence so far and at one more character, so they are made as soon as that one arrives.
"""

from typing import NamedTuple

import regex
import sentencex

from ticketsvc.text.languages import abbreviations, language_code
from ticketsvc.text.source import Pattern, Window

_CLOSER = r"""[\p{Pe}\p{Pf}]|["'\p{Pi}](?=\s)| [»›](?=\s)"""
# A place where a sentence might end: a stop with its closing marks and white space, or a line's end.
CANDIDATE = regex.compile(rf"[\p{{STerm}}…]++(?:{_CLOSER})*+\s*+|\n\s*+")
WIDE = regex.compile(r"[\u2e80-\ud7ff\uf900-\uffef\U00020000-\U0003ffff]")

_CONTEXT_CHARS = 80
_CUE_CHARS = 41
_WRAPPED_LINE_CHARS = 60
# Nobody wraps lines this long.
UNWRAPPED_LINE_CHARS = 120
_TAIL = regex.compile(r"""(?r)([\p{L}\p{M}\d'’]*)([\p{STerm}…]*)((?: ?[\p{Pe}\p{Pf}\p{Pi}"'])*)(\s*)\Z""")
_INITIAL = regex.compile(rf"(?!{WIDE.pattern})\p{{L}}\p{{M}}*|[IVX]+|i{{2,3}}|iv")
_NO_VOWEL = regex.compile(r"(?![AEIOU]|Hm)[A-Z][b-df-hj-np-tv-xz]{1,3}")
_DOTTED_ABBREVIATION = regex.compile(r"(?<![\w.@/])\p{L}\p{Ll}?\.(?!com|org|net)\p{Ll}{1,3}\Z|\b\p{Thai}{1,4}\Z")
_SMALL_WORD = regex.compile(r"\b\p{Ll}+\b")
_OPEN_TITLE = regex.compile(r"(?r)[《〈『][^》〉』\n]*\Z")
_OPEN_ASIDE = regex.compile(r"(?r)[\p{L}\d,] ?[(（][^()（）\n]{1,40}\Z")
_LIST_NUMBER = regex.compile(r"(?:^|: |\n)\s*\d{1,3}(?:\.\d{1,2})*\Z")
_ASIAN_LABEL = regex.compile(r"(?:\w|\d\d)．|[가나다라마]\.")
_GERMAN_ORDINAL = regex.compile(r"(?i)(?:tag,|\b(?:a[mb]|de[mnrs]|die|das|im|vom|zu[mr]|bis|seit|beim)) \d{1,3}\Z")
_SHORT_NAME = regex.compile(r"\p{Lu}\p{Ll}{1,3}")
_OPENER = regex.compile(r"""[\p{Ps}\p{Pi}"'¿¡]""")
_WORD_START = regex.compile(r"""[\p{L}\d\p{Sc}\p{Pi}("'„]""")
_CONTINUER = regex.compile(r"[\p{Pe}\p{Pf},;:，、；]")

# These look further ahead, from the start of what may be the next sentence.
_LETTERED_ITEM = r"(?:\(?(?:\p{LC}|[ivx]{2,4})\)|(?:[a-z]|[ivx]{2,4})\.) "
_SHORT_LINE = r"\w{1,20}+(?: \w{1,20}+){0,2}+"
_BARE_ITEM = rf"(?<=(?:^|\n){_SHORT_LINE}:?\n){_SHORT_LINE} ?(?![^\n])"
_LABELLED_ITEM = rf"(?<=(?:^|\n){_SHORT_LINE}: [^\n]{{1,40}}\w\n){_SHORT_LINE}: "
_NEXT_ITEM = Pattern("|".join((_LETTERED_ITEM, _BARE_ITEM, _LABELLED_ITEM)))
_SAID = "said|asked|replied|shouted|cried|whispered|yelled|called|exclaimed|answered|muttered|screamed|demanded"
_SPEAKER = rf"""(?<=[?!]["”’'] )(?:I|(?!He|She|They|We|It)\p{{Lu}}\p{{Ll}}{{1,12}}) (?:{_SAID})(?:[.,]| \w{{1,12}}ly)"""
_ASIAN_SPEAKER = (
    r"""(?<=["”] )[하라][고며] |(?<=[！？]”)\p{Han}{1,5}[说问喊答道]。|(?<=[！？]」)\w{1,6}[はが](?:言|叫|聞|尋)"""
)
_SPEAKER_AFTER_DASH = r"[—–―-] ?\p{Ll}"
_SPACED_ELLIPSIS = r"(?<=\. )\.(?!\w)|(?<=\. \. \. )\p{Ll}"
_DAY = r"\d\d?\. ?"
_DATE_FROM_YEAR = rf"(?<=\b\d{{4}}\. )(?:{_DAY}){{2}}|(?<=\b\d{{4}}\. (?:{_DAY}){{1,2}})[\p{{Hangul}}(~\d]"
_DATE_FROM_DAY = rf"(?<=\b{_DAY}){_DAY}\d{{4}}|(?<=\b{_DAY}{_DAY})\d{{4}}"
_QUOTED_TITLE = r"""(?<=\w ["“][^"“”.]{1,30}[!?] )[^"”.!?\n]{1,30}["”] \p{Ll}"""
_JAPANESE_TITLE = r"(?<=「[^」。]{1,20}[！？])[^」。\n]{1,15}」[とのをがは]"
_SAME_SENTENCE = Pattern(
    f"{_SPEAKER}|{_ASIAN_SPEAKER}|{_SPEAKER_AFTER_DASH}|{_SPACED_ELLIPSIS}|{_DATE_FROM_YEAR}|{_DATE_FROM_DAY}"
    f"|{_QUOTED_TITLE}|{_JAPANESE_TITLE}"
)
_OPENING_WORD = (
    "The|An?|It|Its|I|We|You|He|She|They|Th(?:is|at|ese|ere)|In|On|At|If|When|What|How|Why|But|For|Here|Our|My"
)
_REST_OF_NAME = Pattern(rf"(?!(?:{_OPENING_WORD})\b|\w{{1,20}}(?: \w{{1,20}})?:|\w{{1,3}}[.)] )[\p{{Lu}}\d(]")


def column_after(text: str, column: int) -> int:
    """The column at which `text` ends, if it begins at `column`."""
    _, line_end, last_line = text.rpartition("\n")
    return len(last_line) + (0 if line_end else column)


class Place(NamedTuple):
    """A candidate, taken apart. `body` is the text before its stop, and ends with `word`."""

    body: str
    word: str
    stop: str
    closers: str
    space: str
    following: str
    first: str
    """The sentence's first character."""
    line_chars: int
    """The length of the line, with any earlier sentences on it, if it ends here without a stop."""
    language: str

    @classmethod
    def after(cls, sentence: str, following: str, language: str | None, column: int = 0) -> "Place":
        recent = sentence[-_CONTEXT_CHARS:]
        tail = _TAIL.match(recent)
        assert tail
        word, stop, closers, space = tail.groups()
        line_chars = 0 if stop else column_after(sentence.rstrip(), column)
        body = recent[: tail.end(1)]
        return cls(body, word, stop, closers, space, following, sentence[:1], line_chars, language_code(language))

    @property
    def has_bare_dot(self) -> bool:
        return self.stop == "." and not self.closers


def small_letter_follows(place: Place) -> bool:
    """A wrapped line, or `"Why?" she asked`. A writer who began this sentence with a small letter begins all so."""
    writes_lowercase = place.first.islower() and place.stop in (".", "?", "!") and not place.closers
    return place.following.islower() and bool(place.space) and not writes_lowercase


def line_is_wrapped(place: Place) -> bool:
    """A long line with no stop, or one that ends with a comma. But a number after a numbered line is the next item."""
    is_next_item = place.first.isdigit() and place.following.isdigit()
    may_go_on = bool(_WORD_START.match(place.following)) and not is_next_item
    is_full = place.line_chars >= _WRAPPED_LINE_CHARS and place.word.islower()
    return (is_full and may_go_on) or place.body.endswith(",")


def may_be_wrapped_in_a_name(place: Place) -> bool:
    """A full line of prose that ends in a capitalised word or a number. A title's words have capitals throughout."""
    is_full = _WRAPPED_LINE_CHARS <= place.line_chars <= UNWRAPPED_LINE_CHARS
    return bool(is_full and place.word and not place.closers) and len(_SMALL_WORD.findall(place.body)) > 4


def is_inside_a_word(place: Place) -> bool:
    """3.14, Node.js and example.com/?q."""
    if place.stop == "．":
        return place.word[-1:].isdigit() and place.following.isdigit()
    return not place.space and place.stop[-1] in ".?!…" and not WIDE.match(place.following)


def is_title(place: Place) -> bool:
    return place.word in abbreviations("titles") or bool(_NO_VOWEL.fullmatch(place.word))


def is_abbreviated(place: Place) -> bool:
    """Polish "tzw." and "m.in.". English has only single letters between its dots, and "np.sum" is code."""
    word, known = place.word, abbreviations(place.language)
    is_known = word in known or (word.istitle() and len(word) > 3 and word.lower() in known)
    return is_known or (place.language != "en" and bool(_DOTTED_ABBREVIATION.search(place.body)))


def is_ordinal(place: Place) -> bool:
    """A list's "1." and German's "am 4. März"."""
    if not place.word.isdigit():
        return False
    has_dotted_ordinals = place.language in ("de", "tr") and len(place.word) <= 2
    return has_dotted_ordinals or bool(_LIST_NUMBER.search(place.body) or _GERMAN_ORDINAL.search(place.body))


def introduces_a_number(place: Place) -> bool:
    """Fig. 3 and max. $20."""
    if place.space != " " or not (place.following.isdigit() or place.following in "+$€£"):
        return False
    return place.word in abbreviations("before-numbers") or bool(_SHORT_NAME.fullmatch(place.word))


def dot_is_no_stop(place: Place) -> bool:
    """Only an initial or a title goes on past the end of a line."""
    if _INITIAL.fullmatch(place.word) or is_title(place):
        return True
    return "\n" not in place.space and (is_abbreviated(place) or is_ordinal(place) or introduces_a_number(place))


def is_asian_label(place: Place) -> bool:
    """The letter or number before an item, with a wide dot or in Hangul."""
    return len(place.body) <= 2 and "\n" not in place.space and bool(_ASIAN_LABEL.fullmatch(place.body + place.stop))


def is_inside_a_cue(place: Place) -> bool:
    """The provider's [Soft. Very slow] only works whole."""
    return place.body.rfind("[", -_CUE_CHARS) > (place.body + place.closers).rfind("]")


def is_inside_brackets(place: Place) -> bool:
    """A title between 《 and 》, or an aside (really! a short one) within a sentence."""
    if place.stop == "." or place.closers or "\n" in place.space:
        return False
    return bool(_OPEN_TITLE.search(place.body) or (place.stop[-1] in "!?！？" and _OPEN_ASIDE.search(place.body)))


def quotation_is_attributed(place: Place) -> bool:
    """Japanese and Korean go on after the closing mark: 「帰ろう。」と言った。"""
    return bool(place.closers) and not place.space and place.following in "とっのをが라하고"


def goes_on(place: Place) -> bool:
    if not place.stop:
        return small_letter_follows(place) or line_is_wrapped(place)
    return (
        is_inside_a_word(place)
        or small_letter_follows(place)
        or (place.has_bare_dot and dot_is_no_stop(place))
        or is_asian_label(place)
        or is_inside_a_cue(place)
        or is_inside_brackets(place)
        or quotation_is_attributed(place)
        or bool(_CONTINUER.match(place.following))
    )


def ends_sentence(window: Window, end: int, language: str | None, column: int) -> bool:
    """Whether the sentence with which the window begins is complete at `end`, where a CANDIDATE ends and more follows.

    `column` is where it begins in its line. This may raise Undecided.
    """
    place = Place.after(window.text[:end], window.text[end], language, column)
    ends_line = "\n" in place.space
    if place.space.count("\n") > 1:
        return True
    if goes_on(place):
        return ends_line and bool(window.match(_NEXT_ITEM, end))
    if ends_line:
        return not (may_be_wrapped_in_a_name(place) and window.match(_REST_OF_NAME, end))
    return _library_ends(place) and not window.match(_SAME_SENTENCE, end)


def ends_at_pause(sentence: str, language: str | None, *, long: bool) -> bool:
    """Whether to take `sentence` as complete when nothing has followed it for a while."""
    place = Place.after(sentence, "A", language)
    if "\n" in place.space:
        return True
    if not place.stop or (place.has_bare_dot and is_title(place)):
        return False
    # "$19." and "5 p.m." may go on.
    if place.has_bare_dot and (dot_is_no_stop(place) or (place.word.isdigit() and not place.space)):
        return long
    return _library_ends(place) or (long and not place.word.istitle())


def _library_ends(place: Place) -> bool:
    if place.closers or place.stop != "." or place.word.lower() in abbreviations("ordinary"):
        return True
    # Only the last word goes in: sentencex would not cut inside a quotation, whose end a stream has yet to show.
    following = "A" if _OPENER.match(place.following) else place.following.upper()
    return len(sentencex.segment(place.language, f"and {place.word}. {following}")) > 1
