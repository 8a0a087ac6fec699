"""Reads HTML, a tag or a stretch of text at a time."""

from html import unescape

import regex

from ticketsvc.text.formulas import tex
from ticketsvc.text.html import elements, furniture, verse
from ticketsvc.text.html.article import ArticleFilter
from ticketsvc.text.html.page import Page
from ticketsvc.text.html.tags import TAG, Tag, parse_tag
from ticketsvc.text.reader import Reader
from ticketsvc.text.source import Pattern, Source
from ticketsvc.text.writer import Writer

ENTITY = Pattern(r"&#?[a-zA-Z\d]{1,32};?")

_TAG = Pattern(TAG)
_TEXT = regex.compile(r"[^<&$\\]{1,256}")
_COMMENT = Pattern(r"<!(?=--)")
_COMMENT_END = Pattern(r"--!?>")
_DECLARATION = Pattern(r"<[!?][a-zA-Z\[][^<>]{0,500}>")
_TEX_SCRIPT = Pattern(rf"([^<]|<(?!/?script)){{1,{tex.FORMULA_CHARS}}}+(?=</script)")
_RAW_TEXT_ENDS = {name: Pattern(rf"(?i:</{name})\s{{0,40}}>") for name in elements.RAW_TEXT}
_MAY_BE_CAPTIONED = {"aside", "div", "p", "section", "ul", "h2", "h3", "h4", "h5", "h6"}
_HAS_TAG = regex.compile(r"</|<[a-z]+[ >]")
_WHITE_SPACE = str.maketrans("\t\n\f\r", "    ")


class HtmlReader(Reader):
    def __init__(self, source: Source, writer: Writer) -> None:
        super().__init__(source, writer)
        self._page = Page(writer, ArticleFilter(writer.outbox))
        self._skipping_to: Pattern | None = None

    def step(self) -> None:
        source = self._source
        start = source.offset
        if self._skipping_to:
            if source.skip_to(self._skipping_to):
                self._skipping_to = None
        elif text := _TEXT.match(source.text, source.at):
            source.at = text.end()
            self._page.text(self._with_spaces(text[0]), start, source.offset)
        elif not (self._markup() or self._entity() or self._formula()):
            source.at += 1
            self._page.text(source.text[source.at - 1], start, source.offset)

    def end(self) -> None:
        self._page.end()
        super().end()

    def _with_spaces(self, text: str) -> str:
        return text if self._page.keeps_lines else text.translate(_WHITE_SPACE)

    def _markup(self) -> bool:
        source = self._source
        start = source.offset
        if not (match := source.match(_TAG, source.at)):
            if source.take(_COMMENT):
                self._skipping_to = _COMMENT_END
            return bool(self._skipping_to or source.take(_DECLARATION))
        tag = parse_tag(match[0])
        if tag.name in elements.RAW_TEXT and not tag.closes:
            if tag.get("type").startswith("math/tex") and (script := source.match(_TEX_SCRIPT, match.end())):
                self._page.formula_source(script[0], start, source.base + script.end())
            self._skipping_to = _RAW_TEXT_ENDS[tag.name]
        else:
            if tag.opens and (attribute := self._told_by_content(tag, match.end())):
                tag = tag._replace(attributes=tag.attributes | {attribute: ""})
            self._page.tag(tag, start, source.base + match.end())
        source.at = match.end()
        return True

    def _told_by_content(self, tag: Tag, content_at: int) -> str | None:
        """An attribute to give an element whose first words tell how to read it."""
        source = self._source
        if tag.name == "pre":
            return elements.VERSE if verse.is_in_pre(tag, source, content_at) else None
        if tag.name not in _MAY_BE_CAPTIONED or self._page.is_open("td") or self._page.is_open("li"):
            return None
        if words := source.match(furniture.TELLING_WORDS, content_at):
            return elements.SKIP if words["is_all"] else furniture.CAPTIONED
        return None

    def _entity(self) -> bool:
        start = self._source.offset
        if entity := self._source.take(ENTITY):
            self._page.text(self._with_spaces(unescape(entity[0])), start, self._source.offset)
        return bool(entity)

    def _formula(self) -> bool:
        """TeX that is left for a script to draw."""
        source = self._source
        if source.text[source.at] not in "$\\" or not self._page.is_in_prose:
            return False
        formula = tex.formula_at(source, source.at)
        if not formula or _HAS_TAG.search(formula["tex"]):
            return False
        self._page.formula(unescape(formula["tex"]), source.offset, source.base + formula.end())
        source.at = formula.end()
        return True
