"""Rules for emoji. Most are decoration, and silent. One is said where its sentence would mean something else without.

A tick before a statement changes nothing, but a cross reverses it. Any emoji may be the value after a label, or a noun.
"""

import regex

from ticketsvc.text.languages import is_english, language_by_script, language_code, words_in
from ticketsvc.text.prose.rules import AND_NEXT, Rule, preceding, set_apart, word_gap
from ticketsvc.text.source import Match, Pattern

_TICKS = "✅✔☑✓"
_CROSSES = "❌✖❎🚫⛔🙅✗✘✕☒"
_BANS = "🚭🚯🚱🚳🚷📵🔞"
_STARS = "⭐★🌟"
_UP, _DOWN = "⬆↗📈🔺🔼", "⬇↘📉🔻🔽"
_SIGNS = {
    "➕": "+", "➖": "−", "✖": "×", "➗": "÷", "🔟": "10", "💯": "100", "💲": "$", "🆚": " vs ", "➡": " → ",
    "🅰": "A", "🅱": "B", "🅾": "O", "🆎": "AB", "🆓": "Free", "🟰": "=", "✕": "×",
}  # fmt: skip
# A heart, by the word before it.
_LOVES = {
    "i": "love", "we": "love", "they": "love", "with": "love", "he": "loves", "she": "loves", "everyone": "loves",
    "ich": "liebe", "wir": "lieben", "yo": "amo", "eu": "amo", "я": "люблю", "我": "爱",
}  # fmt: skip
_STAR = rf"[{_STARS}]\ufe0f?+"
_FLAG = r"\p{RI}{2}"
# As a value, these are never decoration.
_GRADE = regex.compile(rf"[{_TICKS}{_CROSSES}{_STARS}⚠❓👍👎🥇🥈🥉🔴🟠🟡🟢🟥🟨🟩]|{_FLAG}")
_FLOURISHES = "👇👉⬇⤵✨🎉🚀🔥💡"
_FACES = "😀-🙏🤐-🤯🥰-🥺☺"
_MOST_NAMES = 5

_FIRST = r"[\p{ExtPict}\p{EPres}\ufe0e\ufe0f\u20e3★✓✗✘✕☒×]"
_PICTURE = r"(?:(?![♀♂♠-♯])(?=[\u2600-\U0001ffff])\p{ExtPict}|[\p{EPres}✓]|(?![©®™‼⁉])\p{ExtPict}\ufe0f)"
_PICTURE_PART = r"[\ufe0e\ufe0f\u20e3\U000e0020-\U000e007f]|\u200d\p{ExtPict}?"
_RUN = rf"{_PICTURE}(?: ?{_PICTURE}|{_PICTURE_PART}){{0,30}}+"
_CLAUSE_END = r" {0,200}+(?:[\p{STerm},;)，、\r\n]|\Z)"

_ONLY_PICTURES = regex.compile(_RUN)
_TONE_OR_STYLE = regex.compile(r"[\p{EMod}\ufe0e\ufe0f ]")
_SHORT_LABEL = regex.compile(r"(?:^|[\p{STerm},;\n])\W*\w+(?: \w+)?[:：] *\Z")
_OPENS_SENTENCE = regex.compile(r"(?:^|[\p{STerm}\n]|^\w{1,3}\))[^\w:：]*\Z")
_AFTER_A_WORD = regex.compile(r"[\w)%] ?\Z")
_SAYS_NO = regex.compile(r"(?i)no(?:ne|t|pe)?|never|don['’]?ts?|do not|\w+n['’]t|cannot|avoid")
# These say no only as a label. In "Missing a dose is fine" they begin the statement.
_VERDICT = regex.compile(
    r"(?i)wrong|incorrect|invalid|false|myths?|bad|errors?|fail\w*|cons|mistakes?|missing|unsupported|unavailable"
)


def _name(pictures: str, language: str | None) -> str:
    """By Unicode's CLDR. In a language that the library lacks, the voice gets the emoji."""
    import emoji  # slow to load, and seldom needed

    if (code := language_code(language)) not in emoji.LANGUAGES:
        return pictures
    each = regex.findall(r"\X", _TONE_OR_STYLE.sub("", pictures))
    names = [emoji.demojize(one, delimiters=("", ""), language=code).replace("_", " ") for one in each]
    if len(names) > 1 and len(set(names)) == 1:
        return f"{len(names)} {names[0]}"
    return ", ".join(names[:_MOST_NAMES])


def is_emoji(text: str) -> bool:
    return bool(_ONLY_PICTURES.fullmatch(text))


def is_tick_or_cross(text: str) -> bool:
    return text.rstrip("\ufe0f") in tuple(_TICKS + _CROSSES)


def of_short_code(code: str) -> str | None:
    """The 🎉 that GitHub and Slack show for :tada:."""
    import emoji

    found = emoji.emojize(code, language="alias")
    return found if found != code else None


def value_of(text: str, language: str | None, *, may_be_icon: bool = False) -> str:
    """What is heard of a value that is only emoji, and otherwise nothing."""
    pictures = text.strip()
    if not is_emoji(pictures) or (may_be_icon and not _GRADE.match(pictures)):
        return ""
    words = words_in(language)
    return words.yes if pictures[0] in _TICKS else words.no if pictures[0] in _CROSSES else _name(pictures, language)


def _labelled(match: Match, language: str | None) -> str:
    """Vegan: ✅"""
    is_plain_value = _SHORT_LABEL.search(preceding(match)) and match[0][0] not in _FLOURISHES
    value = value_of(match[0], language, may_be_icon=not is_plain_value)
    return set_apart(value + "," * bool(match["next_label"]), match) if value else word_gap(match, language)


def _refusal(match: Match, language: str | None) -> str:
    word, earlier = match["word"] or "", preceding(match)
    language = language or language_by_script(word)
    no = words_in(language).no if match[0][0] in f"{_CROSSES}×" else _name(match[0][0], language)
    is_labelled = _VERDICT.fullmatch(earlier.strip()) or (_VERDICT.fullmatch(word) and not match["next_word"])
    if is_labelled or _SAYS_NO.fullmatch(word) or word.casefold() == no or _SAYS_NO.fullmatch(earlier.strip()):
        return word_gap(match, language)
    if _OPENS_SENTENCE.search(earlier):
        return set_apart(f"{no.capitalize()}:" if word else no.capitalize() if earlier.strip() else no, match)
    if _AFTER_A_WORD.search(earlier) and not word:
        return f": {no}"
    return set_apart(f"{no}," if word else no, match)


def _rating(match: Match, language: str | None) -> str:
    full = sum(map(match[0].count, _STARS))
    count = f"{full}.5" if "½" in match[0] else str(full)
    most = full + match[0].count("½") + match[0].count("☆")
    if "☆" in match[0]:
        count += f" out of {most}" if is_english(language) else f"/{most}"
    return set_apart(f"{count} {words_in(language).stars}", match)


def _trend(match: Match, language: str | None) -> str:
    up, down = ("up", "down") if is_english(language) else ("↑", "↓")
    return set_apart(up if match[0][0] in _UP else down, match) + " "


_SIGN = Rule(
    _FIRST,
    Pattern(
        r"(?<=[\d\u20e3] ?)[➕➖✖✕➗🟰]\ufe0f?(?= ?\d)|[➖💲](?=\d)|🔟|💯(?=%| percent)"
        r"|(?<=\w ?)[🆚➡]\ufe0f?(?= ?[\w\p{Sc}])|[🅰🅱🅾🆎]\ufe0f?|🆓(?= [^Ff])"
    ),
    lambda match, _: _SIGNS[match[0][0]],
)
_RATING = Rule(_FIRST, Pattern(rf"(?:(?:{_STAR}){{2,10}}+½?☆{{0,9}}+|{_STAR}½?☆{{1,9}}+){AND_NEXT}"), _rating)
_STARS_OF_NUMBER = Rule(
    _FIRST,
    Pattern(rf"(?<=\b[0-5](?:[.,]\d)? ?){_STAR}(?! ?(?i:star)){AND_NEXT}"),
    lambda match, language: set_apart(words_in(language).stars, match),
)
_LOVE = Rule(
    _FIRST,
    Pattern(rf"(?<=\b(?i:({'|'.join(_LOVES)})) ?)[❤♥]\ufe0f?+(?:s\b)?+(?= ?\w)"),
    lambda match, _: set_apart(_LOVES.get(match[1].lower(), "love"), match),
)
_TREND = Rule(_FIRST, Pattern(rf"[{_UP}{_DOWN}]\ufe0f?(?= ?(?:\p{{Sc}}\d|[\d.,]{{1,9}} ?%))"), _trend)
# An emoji is a noun where the words on both sides leave a place for one. In "the 📦 parcel" there is none.
_DETERMINER = r"(?i:the|an?|my|your|our|some|with|without|press|tap|click|hit|select)"
_LINKING_WORD = r"(?:is|are|was|means|from|to|or|and|vs)"
_OTHER_LEAD = r"(?i:contains?|needs?|wants?|likes?|turn|no|of|for)"
_AFTER_A_NOUN = (
    r" (?:icon|button|emoji|symbol|sign|mark|key|tab|to|or|and|but|by|if|in|on|at|for|when|before|after|is|are|was|"
    r"today|tonight|tomorrow|allowed)\b"
)
_THING = rf"(?![{_FLOURISHES}{_FACES}]){_RUN}"
_NOUN = Rule(
    _FIRST,
    Pattern(
        rf"(?<=\b{_DETERMINER} ){_RUN}(?={_CLAUSE_END}|{_AFTER_A_NOUN})"
        rf"|(?<=\b{_LINKING_WORD} ){_THING}(?=[.,?]|{_AFTER_A_NOUN})"
        rf"|(?<=\b{_OTHER_LEAD} |🚫){_THING}(?={_AFTER_A_NOUN})"
        rf"|(?<!\p{{So}} ?){_RUN}(?= (?:=|means) |(?: out of |/)(?:\d|five|ten))"
        rf"|(?<=\b(?:in|to|from|\d) ){_FLAG}(?={_CLAUSE_END})|(?<!\p{{L}} ?){_FLAG}(?=:| \p{{Sc}}?\d)"
    ),
    lambda match, language: set_apart(_name(match[0], language), match),
)
_NEXT_LABEL = r"(?<next_label> \w{1,20}(?: \w{1,20})?:)"
_LABELLED = rf"(?<=[\w)] ?[:：=?？] {{0,20}}|\w [-–—→] ){_RUN}(?={_CLAUSE_END}| ?[(|/]|{_NEXT_LABEL})"
_WITH_A_FOOTNOTE = rf"(?<=^ ?)[{_TICKS}]\ufe0f?+(?=[*†])"
_VALUE = Rule(_FIRST, Pattern(f"{_LABELLED}|{_WITH_A_FOOTNOTE}"), _labelled)
# In "Tests ✅ lint ❌" the cross must not seem to be about both.
_TICK_BEFORE_A_CROSS = Rule(
    _FIRST,
    Pattern(rf"(?<=\w ?)[{_TICKS}]\ufe0f?+,?+(?= \w[\w ]{{0,30}}[{_CROSSES}])"),
    lambda _, language: f": {words_in(language).yes},",
)
_REFUSAL = Rule(
    _FIRST,
    Pattern(
        rf"(?:[{_CROSSES}]|(?<![^\n])(?:[👎➖{_BANS}](?=[\p{{EMod}}\ufe0f]? \w)|×(?= [\p{{Lu}}\p{{Lo}}])))"
        rf"[{_CROSSES}\p{{EMod}}\ufe0f]{{0,9}}+"
        r"""(?=(?:(?:\u200d.\ufe0f?)? ?(?:[-–—] )?["'¿¡\p{Pi}\p{Sc}]?(?<word>(?i:do not)|[\w'’]{1,12}+)"""
        r"(?<next_word> \p{L})?)?)"
    ),
    _refusal,
)
DECORATION = Rule(
    _FIRST,
    Pattern(rf"(?:{_PICTURE}|{_PICTURE_PART})(?:(?![{_CROSSES}]){_PICTURE}|{_PICTURE_PART}){{0,100}}{AND_NEXT}"),
    word_gap,
)
RULES = (_SIGN, _RATING, _STARS_OF_NUMBER, _LOVE, _TREND, _NOUN, _VALUE, _TICK_BEFORE_A_CROSS, _REFUSAL, DECORATION)
