"""The signs that a block is furniture and no part of the article: a menu, share buttons, an advertisement and the like.

They only raise a suspicion, since a whole page may sit in a <form> or a "sidebar-layout". See article.py for the rest.
"""

from collections.abc import Mapping
from enum import Enum, auto
from functools import lru_cache

import regex

from ticketsvc.text.html import elements
from ticketsvc.text.html.tags import Tag
from ticketsvc.text.source import Pattern


class Suspicion(Enum):
    """From the weakest to the strongest."""

    UNNAMED = auto()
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
        Suspicion.POSSIBLE,
    ),
    "footer": Suspicion.FOOTER,
    "newsletter": Suspicion.FORM,
    **dict.fromkeys(
        ("share", "shares", "sharing", "social", "related", "tags", "cookie", "cookies", "consent", "subscribe",
         "signup", "toc", "pagination", "pager", "comments"),
        Suspicion.LIKELY,
    ),
    **dict.fromkeys(
        ("ad", "ads", "advert", "advertisement", "adsbygoogle", "adslot", "breadcrumb", "breadcrumbs", "sharedaddy",
         "addtoany", "addthis", "sharethis", "relatedposts", "yarpp", "outbrain", "taboola", "navbar", "navbox",
         "catlinks", "printfooter", "onetrust", "cookieconsent"),
        Suspicion.SURE,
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
        ("table-of-contents", "read-next", "read-more-wrap", "more-stories", "button-wrapper"), Suspicion.LIKELY
    ),
    **dict.fromkeys(("site-header", "site-footer", "widget-area", "post-navigation", "nav-links"), Suspicion.SURE),
    **dict.fromkeys(("comments-area", "comment-list", "commentlist", "comment-respond"), Suspicion.COMMENTS),
}
_BY_TAG = {
    "header": Suspicion.POSSIBLE,
    "footer": Suspicion.FOOTER,
    **dict.fromkeys(("form", "aside", "complementary"), Suspicion.FORM),
    **dict.fromkeys(("nav", "navigation", "search", "banner", "contentinfo", "menubar", "doc-toc"), Suspicion.SURE),
}
_SUSPECT_TAGS = {"aside", "div", "footer", "form", "header", "li", "nav", "ol", "p", "search", "section", "table", "ul"}
_SECTIONS = ("article", "aside", "main", "section")
_QUOTATIONS = ("blockquote", "figure")
_NOTICE = regex.compile(r"(?i)admonition|warning|caution|danger|callout|\b(?:foot|end|side)?notes?\b")
_BODY_CLASSES = {"entry-content", "post-content", "article-body"}
_NAME_WORD = regex.compile(r"\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})")

# Many blocks have no name to say what they are, but their first words do. The pattern follows the opening tag.
_INLINE_TAGS = r"(?:[\s-]|</?(?:a|span|small|em|i|b|strong)\b[^<>]{0,200}+>){0,60}+"
_LABELS = (
    r"advertisement(?:\W{1,3}scroll to continue)?|(?:article|story) continues below(?: (?:this )?(?:ad|advertisement))?"
    r"|anzeige|werbung|publicité|publicidade?|pubblicità|advertentie|reklama|реклама|[广廣]告|広告|スポンサーリンク|광고"
    r"|skip to (?:main )?content"
)
_CAPTIONS = (
    r"(?:related|popular|recent|more) (?:posts|articles|stories)|you (?:may|might) also (?:like|enjoy)|read next"
    r"|recommended for you|share this(?: \w{1,12})?|follow us|(?:subscribe to|sign up for|join|get) our newsletter"
    r"|関連記事|相关(?:文章|阅读)"
)
_LEAD_INS = r"(?:related|read (?:more|also|next)|also read):\s?(?:</\w{1,6}>\s?)?<a |home</a>\s{0,40}[›»>/]"
_SHARING_ADDRESS = r"/(?:intent/(?:tweet|post)|sharer|shareArticle|share-offsite|pin/create)\b"
_SHARING_LINK = rf"\s{{0,80}}+(?:<li[^<>]{{0,200}}+>\s{{0,80}}+)?<a [^<>]{{0,200}}?{_SHARING_ADDRESS}"
_HEADING = r"\s{0,80}+<h[2-6][^<>]{0,200}+>"
TELLING_WORDS = Pattern(
    rf"(?i:{_INLINE_TAGS}(?:(?<is_all>{_LABELS}){_INLINE_TAGS}</(?:p|div)>|{_LEAD_INS})"
    rf"|(?:{_HEADING})?{_INLINE_TAGS}(?:{_CAPTIONS})[\s:…!]{{0,40}}+</|{_SHARING_LINK})"
)
CAPTIONED = "data-tts-captioned"


def suspicion_of(tag: Tag, inside: Mapping[str, int], *, is_in_margin: bool) -> Suspicion | None:
    """The margin of a page is what comes before and after its article."""
    is_suspect = tag.name in _SUSPECT_TAGS or CAPTIONED in tag.attributes
    if not is_suspect or elements.is_asked_for(tag) or any(map(inside.get, _QUOTATIONS)):
        return None
    # A section's id is made from its heading, which may be about anything.
    has_own_id = tag.name in ("div", "aside", "ul", "p") and "sect" not in tag.get("class")
    other_names = tag.get("id") if has_own_id else "", tag.get("aria-label"), tag.get("itemtype").rpartition("/")[2]
    named = _by_names(tag.name, tag.get("role"), tag.get("class"), *other_names)
    if named and tag.name == "footer" and inside["body"] and not any(map(inside.get, _SECTIONS)):
        return Suspicion.SURE
    if CAPTIONED in tag.attributes:
        return _strongest(named, Suspicion.LIKELY)
    return named or (Suspicion.UNNAMED if is_in_margin and tag.name in ("div", "ul") else None)


@lru_cache(maxsize=1024)
def _by_names(tag_name: str, role: str, classes: str, *other_names: str) -> Suspicion | None:
    names = [*classes.split(), *other_names]
    if _NOTICE.search(f"{role} {classes}") or not _BODY_CLASSES.isdisjoint(names):
        return None
    return _strongest(_BY_TAG.get(tag_name), _BY_TAG.get(role), *map(_by_name, names))


def _by_name(name: str) -> Suspicion | None:
    words = {word.lower() for word in _NAME_WORD.findall(name)}
    suspicion = _strongest(*map(_BY_WORD.get, words))
    if name in _BY_NAME or not suspicion:
        return _BY_NAME.get(name)
    if words & _ABOUT_ANOTHER_THING:
        return Suspicion.POSSIBLE
    is_plain = suspicion is Suspicion.SURE or len(words & (_BY_WORD.keys() | _FITTINGS)) > 1
    # Two letters are a site's or a plugin's prefix.
    if any(len(word) > 2 for word in words.difference(_BY_WORD, _SHAPES, _FITTINGS)):
        return Suspicion.LIKELY if is_plain else Suspicion.POSSIBLE
    return Suspicion.SURE if is_plain else suspicion


def _strongest(*suspicions: Suspicion | None) -> Suspicion | None:
    return max(filter(None, suspicions), key=lambda suspicion: suspicion.value, default=None)
