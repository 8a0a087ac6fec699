"""Leaves out a page's furniture.

A suspect block's sentences are held until it ends, and what it turned out to contain decides. In doubt, it is read.
"""

from collections import Counter
from collections.abc import Mapping
from math import inf
from typing import NamedTuple

import regex

from ticketsvc.text.html import elements
from ticketsvc.text.html.furniture import Suspicion, suspicion_of
from ticketsvc.text.html.tags import Tag
from ticketsvc.text.sentences import Outbox

_FIELD_TYPES = {"", "text", "email", "search", "password", "tel"}
_COPYRIGHT = "©"
_STOP = regex.compile(r"\p{STerm}")

# In letters outside links, labels and headings.
_LABEL = 12
_INVITATION = 60
_BLURB = 500
_ARTICLE = 1500
_EXCERPT_PER_LINK_LETTER = 4
# Past this many letters, a link was left unclosed by mistake.
_LINK = 300
_MOST_PROSE = {Suspicion.UNNAMED: _LABEL, Suspicion.POSSIBLE: _LABEL, Suspicion.COMMENTS: inf}


class _Suspect(NamedTuple):
    suspicion: Suspicion
    tag: Tag
    depth: int
    first_sentence: int
    seen_before: Counter[str]


class ArticleFilter:
    """Is told of a page's elements and text. `inside` counts the open elements by name."""

    def __init__(self, outbox: Outbox) -> None:
        self._outbox = outbox
        self._suspects: list[_Suspect] = []
        # Running totals, of which each suspect's share is the growth since it opened.
        self._seen = Counter[str]()
        # What the block under way has had so far.
        self._has_prose = self._has_link_after_prose = False
        self._has_main = self._has_article_begun = False
        self._link_room = 0

    def opened(self, tag: Tag, depth: int | None, inside: Mapping[str, int]) -> None:
        """`depth` is given for a block that begins and ends sentences, as only such a one can be left out."""
        if tag.name in elements.BLOCKS:
            self._has_prose = self._has_link_after_prose = False
        elif tag.name == "a":
            self._has_link_after_prose |= self._has_prose
            self._link_room = 0 if "name" in tag.attributes and "href" not in tag.attributes else _LINK
        self._has_main |= tag.name == "main"
        if self._suspects and (thing := _thing(tag)):
            self._seen[thing] += 1
        if depth is not None and (suspicion := suspicion_of(tag, inside, is_in_margin=self._is_in_margin(inside))):
            self._suspects.append(_Suspect(suspicion, tag, depth, self._outbox.count, self._seen.copy()))
        self._release()

    def text(self, text: str, inside: Mapping[str, int]) -> None:
        if self._has_article_begun and not self._suspects:
            return
        letters = 0 if inside["label"] else sum(map(str.isalnum, text))
        linked = min(letters, self._link_room) if inside["a"] else 0
        self._link_room -= linked
        letters -= linked
        has_stop = not inside["a"] and _STOP.search(text)
        is_title = (inside["h1"] or inside["h2"]) and letters
        self._has_article_begun |= bool(is_title or (inside["p"] and has_stop))
        self._seen["linked"] += linked
        if inside["h1"]:
            self._seen["article"] += letters
        elif not any(map(inside.get, elements.HEADINGS)):
            self._seen["prose"] += letters
            self._seen["sentence with a link"] += bool(self._has_link_after_prose and has_stop)
            self._has_prose |= letters > 0
        self._seen[_COPYRIGHT] += _COPYRIGHT in text
        self._release()

    def closed(self, tag: Tag, depth: int) -> None:
        """The block's last sentence must have ended. A heading is judged together with the block after it."""
        while self._suspects and self._suspects[-1].depth >= depth and tag.name not in elements.HEADINGS:
            suspect = self._suspects.pop()
            if not self._is_read(suspect) and _is_furniture(suspect, self._seen - suspect.seen_before):
                self._outbox.retract(suspect.first_sentence)
            self._release()

    def end(self) -> None:
        """A block that was never closed may have swallowed the article."""
        self._suspects.clear()
        self._release()

    def _release(self) -> None:
        """A stream need not wait for the end of a block that is known to be read."""
        while self._suspects and self._is_read(self._suspects[0]):
            del self._suspects[0]
        self._outbox.held_from = self._suspects[0].first_sentence if self._suspects else None

    def _is_read(self, suspect: _Suspect) -> bool:
        """Whatever else it turns out to contain."""
        is_long = self._seen["prose"] - suspect.seen_before["prose"] > _MOST_PROSE.get(suspect.suspicion, _ARTICLE)
        return is_long or self._seen["article"] > suspect.seen_before["article"]

    def _is_in_margin(self, inside: Mapping[str, int]) -> bool:
        """Whether this is a whole page whose article has yet to begin, or is over."""
        is_outside = inside["body"] > 0 and not (inside["main"] or inside["article"])
        return is_outside and (self._has_main or not self._has_article_begun)


def _is_furniture(suspect: _Suspect, seen: Counter[str]) -> bool:
    prose, excerpts = seen["prose"], _EXCERPT_PER_LINK_LETTER * seen["linked"]
    match suspect.suspicion:
        case Suspicion.COMMENTS:
            return True
        case Suspicion.SURE:
            return prose <= _BLURB + excerpts
        case Suspicion.LIKELY if suspect.tag.name == "p":
            return seen["link"] > 0 and prose <= _LABEL
        case Suspicion.LIKELY if seen["field"] or seen["button"]:
            return prose <= _BLURB
        case Suspicion.LIKELY if seen["sentence with a link"]:
            return False
        case Suspicion.LIKELY:
            return seen["link"] > 0 and prose <= _INVITATION + excerpts * (seen["link"] > 1 or seen["title"] > 0)
        case Suspicion.FORM if seen["field"]:
            return prose <= _BLURB
        case Suspicion.FOOTER if seen[_COPYRIGHT]:
            return prose <= _BLURB
    if seen["title"] and (suspect.tag.name == "header" or suspect.suspicion is Suspicion.UNNAMED):
        return False
    return seen["link"] > 0 and seen["link"] + seen["title"] > 1 and prose <= min(_LABEL, seen["linked"] // 2)


def _thing(tag: Tag) -> str | None:
    """What an element counts as, inside a suspect."""
    is_body = tag.get("itemprop") == "articleBody" or tag.get("role") == "main" or tag.name == "main"
    if is_body or elements.is_asked_for(tag):
        return "article"
    if tag.name == "input" and tag.get("type").lower() in _FIELD_TYPES:
        return "field"
    return "title" if tag.name in elements.HEADINGS else {"a": "link", "button": "button"}.get(tag.name)
