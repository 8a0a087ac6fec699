"""Leaves out what is around an article and no part of it: menus, share buttons, advertisements and the like.

A block's tag and names only raise a suspicion, since a whole page may sit in a <form> or a "sidebar-layout". Its
sentences are held until it ends, and what it turned out to contain decides. In doubt, it is read.
"""

from collections import Counter
from collections.abc import Mapping
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import regex

from ticketsvc.text.html import elements
from ticketsvc.text.html.tags import Tag
from ticketsvc.text.sentences import Outbox
from ticketsvc.text.source import Pattern


class _Suspicion(Enum):
    """From the weakest to the strongest."""

    POSSIBLE = auto()
    FOOTER = auto()
    FORM = auto()
    LIKELY = auto()
    SURE = auto()
    COMMENTS = auto()


_BY_WORD = {
    **dict.fromkeys(
        ("nav", "navigation", "menu", "sidebar", "promo", "cta", "sponsor", "widget", "recommended", "trending",
         "popular", "subscription"),
        _Suspicion.POSSIBLE,
    ),
    "footer": _Suspicion.FOOTER,
    "newsletter": _Suspicion.FORM,
    **dict.fromkeys(
        ("share", "shares", "sharing", "social", "related", "tags", "cookie", "cookies", "consent", "subscribe",
         "signup", "toc", "pagination", "pager", "comments"),
        _Suspicion.LIKELY,
    ),
    **dict.fromkeys(
        ("ad", "ads", "advert", "advertisement", "adsbygoogle", "adslot", "breadcrumb", "breadcrumbs", "sharedaddy",
         "addtoany", "addthis", "sharethis", "relatedposts", "yarpp", "outbrain", "taboola", "navbar", "navbox",
         "catlinks", "printfooter", "onetrust", "cookieconsent"),
        _Suspicion.SURE,
    ),
}  # fmt: skip
# These say what shape a thing has. Any other word may change the subject, as in "market-share" or "related-work".
_SHAPES = {
    "area", "article", "block", "bottom", "box", "card", "container", "content", "entry", "inline", "inner", "label",
    "left", "list", "media", "module", "news", "panel", "placeholder", "post", "reading", "right", "section", "site",
    "slot", "sticky", "story", "this", "top", "unit", "wrap", "wrapper",
}  # fmt: skip
# These settle what "share" or "cookie" means.
_FITTINGS = {
    "articles", "banner", "bar", "btn", "button", "buttons", "form", "icons", "links", "notice", "popup", "posts",
    "stories", "tools",
}  # fmt: skip
# As in "has-ads" and "tag-social".
_ABOUT_ANOTHER_THING = {"no", "has", "with", "without", "free", "before", "after", "tag", "category"}
_BY_NAME = {
    **dict.fromkeys(
        ("table-of-contents", "read-next", "read-more-wrap", "more-stories", "button-wrapper"), _Suspicion.LIKELY
    ),
    **dict.fromkeys(("site-header", "site-footer", "widget-area", "post-navigation", "nav-links"), _Suspicion.SURE),
    **dict.fromkeys(("comments-area", "comment-list", "commentlist", "comment-respond"), _Suspicion.COMMENTS),
}
_BY_TAG = {
    "header": _Suspicion.POSSIBLE,
    "footer": _Suspicion.FOOTER,
    **dict.fromkeys(("form", "aside", "complementary"), _Suspicion.FORM),
    **dict.fromkeys(("nav", "navigation", "search", "banner", "contentinfo", "menubar", "doc-toc"), _Suspicion.SURE),
}
_SUSPECT_TAGS = {"aside", "div", "footer", "form", "header", "li", "nav", "ol", "p", "search", "section", "table", "ul"}
_SECTIONS = ("article", "aside", "main", "section")
_QUOTATIONS = ("blockquote", "figure")
_NOTICE = regex.compile(r"(?i)admonition|warning|caution|danger|callout|\b(?:foot|end|side)?notes?\b")
_BODY_CLASSES = {"entry-content", "post-content", "article-body"}
_FIELD_TYPES = {"", "text", "email", "search", "password", "tel"}
_NAME_WORD = regex.compile(r"\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})")
_COPYRIGHT = "©"
_STOP = regex.compile(r"\p{STerm}(?!\w)|。")

# In letters outside links, labels and headings.
_LABEL = 12
_INVITATION = 60
_BLURB = 500
_ARTICLE = 1500
_EXCERPT_PER_LINK_LETTER = 4

# What follows the opening tag of a block that only announces an advertisement, as many have with no name to say so.
AD_LABEL = Pattern(
    r"(?i:(?:[\s-]|<(?:span|small|em|i|b|strong)>){0,40}+(?:advertisement|(?:article|story) continues below"
    r"(?: (?:this )?(?:ad|advertisement))?|advertisement\W{1,3}scroll to continue|anzeige|werbung|publicité|"
    r"publicidade?|pubblicità|advertentie|reklama|реклама|[广廣]告|広告|スポンサーリンク|광고)"
    r"(?:[\s-]|</(?:span|small|em|i|b|strong)>){0,40}+(?=</(?:p|div)>))"
)


class _Suspect(NamedTuple):
    suspicion: _Suspicion
    tag: Tag
    depth: int
    first_sentence: int
    seen_before: Counter[str]


class Furniture:
    """Is told of a page's elements and text. `inside` counts the open elements by name."""

    def __init__(self, outbox: Outbox) -> None:
        self._outbox = outbox
        self._suspects: list[_Suspect] = []
        # Running totals, of which each suspect's share is the growth since it opened.
        self._seen = Counter[str]()
        # What the block under way has had so far.
        self._has_prose = self._has_link_after_prose = False

    def opened(self, tag: Tag, depth: int | None, inside: Mapping[str, int]) -> None:
        """`depth` is given for a block that begins and ends sentences, as only such a one can be left out."""
        if tag.name in elements.BLOCKS:
            self._has_prose = self._has_link_after_prose = False
        self._has_link_after_prose |= self._has_prose and tag.name == "a"
        if self._suspects and (thing := _thing(tag)):
            self._seen[thing] += 1
        if depth is not None and (suspicion := _suspicion_of(tag, inside)):
            self._suspects.append(_Suspect(suspicion, tag, depth, self._outbox.count, self._seen.copy()))
        self._release()

    def text(self, text: str, inside: Mapping[str, int]) -> None:
        if not self._suspects or inside["label"]:
            return
        letters = sum(map(str.isalnum, text))
        if inside["h1"] and not inside["a"]:
            self._seen["article"] += letters
        is_heading = any(inside[name] for name in elements.HEADINGS)
        kind = "linked" if inside["a"] else "heading" if is_heading else "prose"
        self._seen[kind] += letters
        if kind == "prose":
            self._has_prose |= letters > 0
            self._seen["sentence with a link"] += bool(self._has_link_after_prose and _STOP.search(text))
        self._seen[_COPYRIGHT] += _COPYRIGHT in text
        self._release()

    def closed(self, depth: int) -> None:
        """The block's last sentence must have ended."""
        if self._suspects and self._suspects[-1].depth == depth:
            suspect = self._suspects.pop()
            if not self._is_article(suspect) and _is_furniture(suspect, self._seen - suspect.seen_before):
                self._outbox.retract(suspect.first_sentence)
            self._release()

    def end(self) -> None:
        """A block that was never closed may have swallowed the article."""
        self._suspects.clear()
        self._release()

    def _release(self) -> None:
        """A stream need not wait for the end of a block that is known to be read."""
        while self._suspects and self._is_article(self._suspects[0]):
            del self._suspects[0]
        self._outbox.held_from = self._suspects[0].first_sentence if self._suspects else None

    def _is_article(self, suspect: _Suspect) -> bool:
        is_long = self._seen["prose"] - suspect.seen_before["prose"] > _ARTICLE
        has_article = self._seen["article"] > suspect.seen_before["article"]
        return has_article or (is_long and suspect.suspicion is not _Suspicion.COMMENTS)


def _is_furniture(suspect: _Suspect, seen: Counter[str]) -> bool:
    prose, excerpts = seen["prose"], _EXCERPT_PER_LINK_LETTER * seen["linked"]
    match suspect.suspicion:
        case _Suspicion.COMMENTS:
            return True
        case _Suspicion.SURE:
            return prose <= _BLURB + excerpts
        case _Suspicion.LIKELY if suspect.tag.name == "p":
            return seen["link"] > 0 and prose <= _LABEL
        case _Suspicion.LIKELY if seen["field"] or seen["button"]:
            return prose <= _BLURB
        case _Suspicion.LIKELY if seen["sentence with a link"]:
            return False
        case _Suspicion.LIKELY:
            return seen["link"] > 0 and prose <= _INVITATION + excerpts * (seen["link"] > 1 or seen["title"] > 0)
        case _Suspicion.FORM if seen["field"]:
            return prose <= _BLURB
        case _Suspicion.FOOTER if seen[_COPYRIGHT]:
            return prose <= _BLURB
    if suspect.tag.name == "header" and seen["title"]:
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


def _suspicion_of(tag: Tag, inside: Mapping[str, int]) -> _Suspicion | None:
    if tag.name not in _SUSPECT_TAGS or not (tag.attributes or tag.name in _BY_TAG) or elements.is_asked_for(tag):
        return None
    # A section's id is made from its heading, which may be about anything.
    has_own_id = tag.name in ("div", "aside", "ul", "p") and "sect" not in tag.get("class")
    other_names = tag.get("id") if has_own_id else "", tag.get("aria-label"), tag.get("itemtype").rpartition("/")[2]
    suspicion = _by_names(tag.name, tag.get("role"), tag.get("class"), *other_names)
    if not suspicion or any(inside[name] for name in _QUOTATIONS):
        return None
    is_of_page = inside["body"] and not any(inside[name] for name in _SECTIONS)
    return _Suspicion.SURE if tag.name == "footer" and is_of_page else suspicion


@lru_cache(maxsize=1024)
def _by_names(tag_name: str, role: str, classes: str, *other_names: str) -> _Suspicion | None:
    names = [*classes.split(), *other_names]
    if _NOTICE.search(f"{role} {classes}") or not _BODY_CLASSES.isdisjoint(names):
        return None
    return _strongest(_BY_TAG.get(tag_name), _BY_TAG.get(role), *map(_by_name, names))


def _by_name(name: str) -> _Suspicion | None:
    words = {word.lower() for word in _NAME_WORD.findall(name)}
    suspicion = _strongest(*map(_BY_WORD.get, words))
    if name in _BY_NAME or not suspicion:
        return _BY_NAME.get(name)
    if words & _ABOUT_ANOTHER_THING:
        return _Suspicion.POSSIBLE
    is_plain = suspicion is _Suspicion.SURE or len(words & (_BY_WORD.keys() | _FITTINGS)) > 1
    # Two letters are a site's or a plugin's prefix.
    if any(len(word) > 2 for word in words.difference(_BY_WORD, _SHAPES, _FITTINGS)):
        return _Suspicion.LIKELY if is_plain else _Suspicion.POSSIBLE
    return _Suspicion.SURE if is_plain else suspicion


def _strongest(*suspicions: _Suspicion | None) -> _Suspicion | None:
    return max(filter(None, suspicions), key=lambda suspicion: suspicion.value, default=None)
