"""Where a sentence ends. sentencex decides, except where one of the rules here knows better.

Most decisions look at the sentence so far and at one more character, so they are made as soon as that one arrives.
"""

from typing import NamedTuple

import regex
import sentencex

from ticketsvc.text.abbreviations import is_abbreviation
from ticketsvc.text.languages import language_code
from ticketsvc.text.source import Pattern, Window

_CLOSER = r"""[\p{Pe}\p{Pf}]|["'\p{Pi}](?=\s)| [»›](?=\s)"""
# A place where a sentence might end: a stop with its closing marks and white space, or a line's end.
CANDIDATE = regex.compile(rf"[\p{{STerm}}…]++(?:{_CLOSER})*+\s*+|\n\s*+")
WIDE = regex.compile(r"[\u2e80-\ud7ff\uf900-\uffef\U00020000-\U0003ffff]")

_CONTEXT_CHARS = 80
_WRAPPED_LINE_CHARS = 60
# Nobody wraps lines this long.
UNWRAPPED_LINE_CHARS = 120
_TAIL = regex.compile(r"""(?r)(?<stop>[\p{STerm}…]*)(?<closers>(?: ?[\p{Pe}\p{Pf}\p{Pi}"'])*)(?<space>\s*)\Z""")
_LAST_WORD = regex.compile(r"(?r)[\p{L}\p{M}\d'’]*\Z")
_INITIAL = regex.compile(r"\p{L}\p{M}*")
_NO_VOWEL = regex.compile(r"(?![AEIOU]|Hm)[A-Z][b-df-hj-np-tv-xz]{1,3}")
_ROMAN_NUMERAL = regex.compile(r"[IVX]+|i{2,3}|iv")
_DOTTED_ABBREVIATION = regex.compile(r"(?<![\w.@/])\p{L}\p{Ll}?\.(?!com|org|net)\p{Ll}{1,3}\Z|\b\p{Thai}{1,4}\Z")
_SMALL_WORD = regex.compile(r"\b\p{Ll}+\b")
_OPEN_TITLE = regex.compile(r"(?r)[《〈『][^》〉』\n]*\Z")
_OPEN_ASIDE = regex.compile(r"(?r)[\p{L}\d,] ?[(（][^()（）\n]{1,40}\Z")
_LIST_NUMBER = regex.compile(r"(?:^|: |\n)\s*\d{1,3}(?:\.\d{1,2})*\Z")
_ASIAN_LABEL = regex.compile(r"(?:\w|\d\d)．|[가나다라마]\.")
_GERMAN_ORDINAL = regex.compile(r"(?i)(?:tag,|\b(?:a[mb]|de[mnrs]|die|das|im|vom|zu[mr]|bis|seit|beim)) \d{1,3}\Z")
_SHORT_NAME = regex.compile(r"\p{Lu}\p{Ll}{1,3}")
_OPEN_CUE = regex.compile(r"(?r)\[[^\]]{0,40}\Z")
_OPENER = regex.compile(r"""[\p{Ps}\p{Pi}"'¿¡]""")
_WORD_START = regex.compile(r"""[\p{L}\d\p{Sc}\p{Pi}("'„]""")
_CONTINUER = regex.compile(r"[\p{Pe}\p{Pf},;:，、；]")

# These look further ahead, from the start of what may be the next sentence.
_LETTERED_ITEM = r"(?:\(?(?:\p{LC}|[ivx]{2,4})\)|(?:[a-z]|[ivx]{2,4})\.) "
_SHORT_LINE = r"\w{1,20}(?: \w{1,20}){0,2}"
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

# sentencex knows one language at a time, and most texts come with none named.
_TITLES = {
    *("Dra", "Sra", "Srta", "Dña", "EE", "Av", "Sig", "Dott", "Mio", "Mrd", "Vol", "Approx", "approx"),
    *("dott", "sig", "prof", "dr", "dra", "sra", "mevr", "dhr", "mgr", "inż", "ul", "św", "Profa", "Doç", "κα"),
    *("inkl", "bzw", "vgl", "ggf", "evtl", "zzgl", "ул", "им", "проф", "श्री", "प्रो"),
}
_BEFORE_NUMBERS = {
    *("p", "pp", "pg", "no", "vol", "ch", "fig", "sec", "art", "ex", "ext", "est", "max", "min", "eq"),
    *("chap", "env", "pág", "págs", "pag", "núm", "aprox", "nr", "blz", "стр", "рис"),
}
# sentencex takes these for abbreviations, as of Maine or Illinois.
_ORDINARY_WORDS = {
    "no", "me", "ok", "id", "art", "may", "ill", "miss", "mar", "etc", "ore", "pa", "la", "min", "sec",
    "con", "fed", "arc", "ark", "mm", "ms", "md", "ken", "ll", "re",
}  # fmt: skip


def column_after(text: str, column: int) -> int:
    """The column at which `text` ends, if it begins at `column`."""
    _, line_end, last_line = text.rpartition("\n")
    return len(last_line) + (0 if line_end else column)


class Place(NamedTuple):
    """A candidate, taken apart."""

    body: str
    word: str
    stop: str
    closers: str
    space: str
    following: str
    first: str
    """The sentence's first character."""
    line_chars: int
    """The length of the line so far, with any earlier sentences on it."""
    language: str

    @classmethod
    def after(cls, sentence: str, following: str, language: str | None, column: int = 0) -> "Place":
        recent = sentence[-_CONTEXT_CHARS:]
        tail = _TAIL.search(recent)
        assert tail
        body = recent[: tail.start()]
        word = _LAST_WORD.search(body)
        assert word
        stop, closers, space = tail.groups()
        line_chars = column_after(sentence.rstrip(), column)
        return cls(body, word[0], stop, closers, space, following, sentence[:1], line_chars, language_code(language))

    @property
    def has_bare_dot(self) -> bool:
        return self.stop == "." and not self.closers


def small_letter_follows(place: Place) -> bool:
    """A wrapped line, or `"Why?" she asked`. A writer who began this sentence with a small letter begins all so."""
    writes_lowercase = place.first.islower() and place.stop in (".", "?", "!") and not place.closers
    return place.following.islower() and bool(place.space) and not writes_lowercase


def line_is_wrapped(place: Place) -> bool:
    """A long line with no stop, or one that ends with a comma. But a number after a numbered line is the next item."""
    if place.stop:
        return False
    is_next_item = place.first.isdigit() and place.following.isdigit()
    may_go_on = bool(_WORD_START.match(place.following)) and not is_next_item
    is_full = place.line_chars >= _WRAPPED_LINE_CHARS and place.word.islower()
    return (is_full and may_go_on) or place.body.endswith(",")


def may_be_wrapped_in_a_name(place: Place) -> bool:
    """A full line of prose that ends in a capitalised word or a number. A title's words have capitals throughout."""
    is_full = _WRAPPED_LINE_CHARS <= place.line_chars <= UNWRAPPED_LINE_CHARS
    return (
        bool(is_full and place.word and not (place.stop or place.closers)) and len(_SMALL_WORD.findall(place.body)) > 4
    )


def is_inside_a_word(place: Place) -> bool:
    """3.14, Node.js and example.com/?q."""
    if place.stop == "．":
        return place.word[-1:].isdigit() and place.following.isdigit()
    return place.stop[-1:] in tuple(".?!…") and not place.space and not WIDE.match(place.following)


def is_initial(place: Place) -> bool:
    is_letter = _INITIAL.fullmatch(place.word) and not WIDE.match(place.word)
    return place.has_bare_dot and bool(is_letter or _ROMAN_NUMERAL.fullmatch(place.word))


def is_title(place: Place) -> bool:
    return place.has_bare_dot and (place.word in _TITLES or bool(_NO_VOWEL.fullmatch(place.word)))


def is_abbreviated(place: Place) -> bool:
    """Polish "tzw." and "m.in.". English has only single letters between its dots, and "np.sum" is code."""
    if not place.has_bare_dot or "\n" in place.space:
        return False
    is_dotted = place.language != "en" and _DOTTED_ABBREVIATION.search(place.body)
    return bool(is_dotted) or is_abbreviation(place.word, place.language)


def is_ordinal(place: Place) -> bool:
    """A list's "1." and German's "am 4. März"."""
    if not (place.has_bare_dot and place.word.isdigit()) or "\n" in place.space:
        return False
    has_dotted_ordinals = place.language in ("de", "tr") and len(place.word) <= 2
    return has_dotted_ordinals or bool(_LIST_NUMBER.search(place.body) or _GERMAN_ORDINAL.search(place.body))


def is_asian_label(place: Place) -> bool:
    """The letter or number before an item, with a wide dot or in Hangul."""
    return bool(_ASIAN_LABEL.fullmatch(place.body + place.stop)) and "\n" not in place.space


def introduces_a_number(place: Place) -> bool:
    """Fig. 3 and max. $20."""
    is_number = place.following.isdigit() or place.following in "+$€£"
    is_short = place.word in _BEFORE_NUMBERS or bool(_SHORT_NAME.fullmatch(place.word))
    return place.has_bare_dot and place.space == " " and is_number and is_short


def is_inside_a_cue(place: Place) -> bool:
    """The provider's [Soft. Very slow] only works whole."""
    return bool(place.stop and "]" not in place.closers and _OPEN_CUE.search(place.body))


def is_inside_brackets(place: Place) -> bool:
    """A title between 《 and 》, or an aside (really! a short one) within a sentence."""
    if place.stop in ("", ".") or place.closers or "\n" in place.space:
        return False
    return bool(_OPEN_TITLE.search(place.body) or (place.stop[-1] in "!?！？" and _OPEN_ASIDE.search(place.body)))


def punctuation_follows(place: Place) -> bool:
    return bool(place.stop and _CONTINUER.match(place.following))


def quotation_is_attributed(place: Place) -> bool:
    """Japanese and Korean go on after the closing mark: 「帰ろう。」と言った。"""
    return bool(place.closers) and not place.space and place.following in "とっのをが라하고"


_GOES_ON = (
    is_inside_a_word,
    small_letter_follows,
    line_is_wrapped,
    is_initial,
    is_title,
    is_abbreviated,
    is_ordinal,
    is_asian_label,
    introduces_a_number,
    is_inside_a_cue,
    is_inside_brackets,
    punctuation_follows,
    quotation_is_attributed,
)


def ends_sentence(window: Window, end: int, language: str | None, column: int) -> bool:
    """Whether the sentence with which the window begins is complete at `end`, where a CANDIDATE ends and more follows.

    `column` is where it begins in its line. This may raise Undecided.
    """
    place = Place.after(window.text[:end], window.text[end], language, column)
    ends_line = "\n" in place.space
    if place.space.count("\n") > 1:
        return True
    for goes_on in _GOES_ON:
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
    if not place.stop or is_title(place):
        return False
    # "$19." and "5 p.m." may go on.
    if (
        is_initial(place)
        or is_abbreviated(place)
        or is_ordinal(place)
        or (place.has_bare_dot and place.word.isdigit() and not place.space)
    ):
        return long
    return _library_ends(place) or (long and not place.word.istitle())


def _library_ends(place: Place) -> bool:
    if place.closers or place.stop != "." or place.word.lower() in _ORDINARY_WORDS:
        return True
    # Only the last word goes in: sentencex would not cut inside a quotation, whose end a stream has yet to show.
    following = "A" if _OPENER.match(place.following) else place.following.upper()
    return len(sentencex.segment(place.language, f"and {place.word}. {following}")) > 1
