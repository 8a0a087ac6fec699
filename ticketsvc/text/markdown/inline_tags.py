"""Tells HTML in Markdown from words in angle brackets."""

import regex

from ticketsvc.text.formulas import mathml
from ticketsvc.text.html import elements
from ticketsvc.text.html.tags import Tag, parse_tag
from ticketsvc.text.source import Pattern

_FORMATTING = {
    "a", "abbr", "b", "big", "br", "cite", "del", "em", "font", "i", "img", "ins", "mark", "q", "s", "small", "source",
    "rp", "rt", "ruby", "span", "strike", "strong", "sub", "sup", "time", "u", "var", "wbr",
}  # fmt: skip
# Their content is spoken like that of the element on the right.
_STAND_INS = {
    **dict.fromkeys(("answer", "final_answer", "response", "final", "output", "picture", "rb"), "span"),
    **dict.fromkeys(("speak", "prosody", "emphasis", "say-as"), "span"),
    **dict.fromkeys(("audio", "iframe", "video"), "span"),
    "break": "img",
    "details": "div",
}
_BLOCKS = elements.BLOCKS - {"pre", "dialog"}
_KNOWN = {*_FORMATTING, *_STAND_INS, *_BLOCKS, *elements.CELLS, *elements.CODE, *mathml.ELEMENTS}
_OWN_NAME = regex.compile(r"</?[a-zA-Z][a-z][\w-]+[\s/>]")
_SWITCHES = {"open", "hidden", "markdown", "alt", "download"}
# Only a real block hides text in Markdown, so no attribute that could is kept.
_KEPT_ATTRIBUTES = ("href", "alttext", "start")
_AFTER_A_WORD = regex.compile(r"[\p{L},] \Z")
_AFTER_AN_ARTICLE = regex.compile(r"(?i)\b(?:an?|the|use|using) \Z")
_AS_A_NOUN = r"""[,.:;)?!"”'，。、]| \p{Ll}| ?(?:标签|標籤|元素|タグ|要素|태그|요소)"""
_CLOSED_IN_SENTENCE = r"(?:(?![.?!] |。)[^\r\n]){0,200}?</\g<name>>"
# A tag that is a word of its sentence, by what follows it: <div> is a box. A closing one may end an element instead.
AS_A_WORD = Pattern(
    rf"<(?!w?br>)(?<name>[a-z]\w{{0,12}})>(?={_AS_A_NOUN})(?!{_CLOSED_IN_SENTENCE})"
    rf"|(?<=\p{{L}} )</\w{{1,13}}>(?={_AS_A_NOUN})"
)


def markup_of(before: str, written: str, after: str) -> Tag | None:
    """The tag to act on, or None if it is to be read out."""
    if written[1] in "!?":
        return None
    tag = parse_tag(written)
    if _is_component(before, tag, written, after):
        return Tag("img", {})
    if not (tag.name in _KNOWN or (tag.name.startswith("think") and not tag.opens)):
        return None
    is_comparison = "=" not in written and not _SWITCHES.issuperset(tag.attributes)  # if a <b and c> d
    is_type = written[1].isupper() and not tag.attributes and tag.name != "br"  # List<U>
    if is_comparison or is_type or _is_mention(before, tag, after):
        return None
    kept = {name: tag.attributes[name] for name in _KEPT_ATTRIBUTES if name in tag.attributes}
    return tag._replace(name=_STAND_INS.get(tag.name, tag.name), attributes=kept)


def shortened(written: str) -> str:
    """A short tag that is read in the same way, or nothing if this one is to be read out."""
    tag = markup_of("", written, "")
    return f'<{tag.name} id="">' if tag and tag.opens else ""


def _is_component(before: str, tag: Tag, written: str, after: str) -> bool:
    """A tag that a site or a model made up, such as <Badge text="new"> or </result>, unless it is a word."""
    if tag.name in _KNOWN or not _OWN_NAME.match(written):
        return False
    if not tag.opens:
        return not _AFTER_A_WORD.search(before) and written.replace("/", "") not in before
    if "=" not in written:
        opens_line = not before.rpartition("\n")[2].strip()
        return opens_line and not tag.attributes and (after.isalnum() or after in "\r\n")
    # An empty one has no words of its own, so in the middle of a sentence it is a word.
    is_own = written[1].isupper() or "-" in tag.name
    return is_own and not (_AFTER_A_WORD if tag.closes else _AFTER_AN_ARTICLE).search(before)


def _is_mention(before: str, tag: Tag, after: str) -> bool:
    """Wrap it in a <div> first."""
    is_bare = not tag.attributes and (tag.opens or tag.name not in _KNOWN)
    lead = _AFTER_AN_ARTICLE if tag.name == "br" else _AFTER_A_WORD
    return is_bare and bool(lead.search(before)) and after in " .,;?!\r\n"
