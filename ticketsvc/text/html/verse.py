"""Tells a poem or a letter from code, where both are set with their lines and spaces kept."""

import regex

from ticketsvc.text.html.tags import Tag
from ticketsvc.text.source import Pattern, Window

_VERSE = regex.compile(r"(?i)\b(?:verse|poem|poetry|lyrics?|stanza)\b")
_CODE = regex.compile(r"(?i)code|lang|highlight|hljs|brush|pretty|syntax|listing|screen|console|shell|terminal")
_PLAIN_TEXT = {"", "text", "txt", "plain", "plaintext", "email", "letter"}
# The first lines, with no tags but those of a poem.
_OPENING = Pattern(r"(?:[^<`~]|</?(?:br ?/?|em|i|b|strong)>){0,200}+")
# Tags, entities, and the signs that a letter has too: [Your Name], $5 and 10%.
_HARMLESS = regex.compile(r"<[^>]*>|&#?\w*;?|(?<!\w)\[\p{Lu}[\w '’]*(?:\]|\Z)|\$(?=\d)|(?<=\d)%")
_BEGINS_AS_PROSE = regex.compile(r"""\s*["'\p{Pi}¿¡]?(?:\p{Lu}[\p{Ll}'’]|[AIO] \p{Ll}|\p{Lo})""")
_SIGN_OF_CODE = regex.compile(
    r"[{}\[\]=_|\\/$#%@*+^>\t]|\w\(|\w\.\w\w|\s--?\w|\S {3,}\S|\p{Ll}\p{Lu}|\w: .*\n *\S+: |Error:|Traceback"
)
_LINES_OR_SENTENCE = regex.compile(r"[\n\p{STerm}]")
_WORD = regex.compile(r"\p{Lo}|\p{L}+")
_FEWEST_WORDS = 8


def is_in_pre(tag: Tag, window: Window, at: int) -> bool:
    """Whether the <pre> whose content begins at `at` is to be read."""
    names = tag.get("class")
    return bool(_VERSE.search(names)) or (not _CODE.search(names) and _reads_as_prose(window, at))


def is_in_fence(info: str, window: Window, at: int) -> bool:
    """The same for a fence of Markdown, which is code if it is labelled with a language."""
    label = info.strip().lower()
    return bool(_VERSE.fullmatch(label)) or (label in _PLAIN_TEXT and _reads_as_prose(window, at))


def _reads_as_prose(window: Window, at: int) -> bool:
    opening = window.match(_OPENING, at)
    assert opening
    text = _HARMLESS.sub("", opening[0].replace("<br", "\n<br"))
    is_long = bool(_LINES_OR_SENTENCE.search(text.strip())) and len(_WORD.findall(text)) >= _FEWEST_WORDS
    return is_long and bool(_BEGINS_AS_PROSE.match(text)) and not _SIGN_OF_CODE.search(text)
