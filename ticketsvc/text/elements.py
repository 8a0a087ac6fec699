"""What an element's tag says about how it is read."""

import regex

from ticketsvc.text.tags import Tag

VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr"}
CELLS = {"td", "th"}
BLOCKS = {
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "div", "dl",
    "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hgroup",
    "hr", "legend", "li", "main", "menu", "nav", "ol", "p", "pre", "section", "summary", "table", "tbody", "tfoot",
    "thead", "tr", "ul",
}  # fmt: skip
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
CODE = {"code", "kbd", "samp", "tt"}
# Their content is not markup, and runs to their end tag.
RAW_TEXT = {"script", "style", "textarea", "title", "iframe", "noembed", "noframes", "noscript", "xmp"}
_FALLBACK = {"audio", "video", "canvas", "object", "picture", "map", "svg"}
RUBY_NOTES = {"rp", "rt"}
_CONTROLS = {"button", "select", "datalist", "progress", "meter", "tts-speak"}
_SCREEN_READER_CLASSES = {
    "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "screen-reader-only", "screenreader-only",
    "show-for-sr", "a11y-hidden", "assistive-text", "element-invisible", "offscreen", "is-sr-only",
}  # fmt: skip
_NOTE_CLASSES = {
    "footnote-ref",
    "footnote-reference",
    "footnote-backref",
    "footnote-back",
    "mw-cite-backlink",
    "mw-editsection",
}
_NOTE_ROLES = {"doc-noteref", "doc-backlink", "doc-pagebreak"}
_NO_LENGTH = ("0", "0px", "0em", "0rem")
_FAR_OFF = regex.compile(r"-\d{4,}px|-\d{3,}r?em")
_CLIPPED_AWAY = regex.compile(r"rect\((?:[01](?:px)?[, ]*){4}\)|inset\((?:50|100)%\)")

# An opening tag on the left ends an open element on the right.
IMPLIED_ENDS = {
    **{name: {"p"} for name in BLOCKS},
    "li": {"li", "p"},
    "dt": {"dt", "dd", "p"},
    "dd": {"dt", "dd", "p"},
    "td": {*CELLS, "p"},
    "th": {*CELLS, "p"},
    "tr": {"tr", *CELLS, "p"},
    "tbody": {"thead", "tbody", "tr", *CELLS, "p"},
    "rt": {"rt", "rp"},
    "rp": {"rt", "rp"},
    "a": {"a"},
}


def style_of(tag: Tag) -> dict[str, str]:
    declarations = (declaration.partition(":") for declaration in tag.get("style").lower().split(";"))
    return {name.strip(): value.replace("!important", "").strip() for name, _, value in declarations}


def _display_of(tag: Tag) -> str:
    return style_of(tag).get("display", "") if "style" in tag.attributes else ""


def is_not_text(tag: Tag) -> bool:
    """Code listings, controls, and what a browser shows only in place of something else."""
    is_template = tag.name == "template" and not ({"shadowrootmode", "shadowroot"} & tag.attributes.keys())
    is_icon = any(name.startswith(("material-icons", "material-symbols")) for name in tag.classes)
    return is_template or is_icon or tag.name == "pre" or tag.name in _FALLBACK or _is_control(tag)


def _is_control(tag: Tag) -> bool:
    """A button that folds a panel is its heading, as a summary is."""
    return tag.name in _CONTROLS and not (
        tag.name == "button" and "aria-expanded" in tag.attributes and "aria-haspopup" not in tag.attributes
    )


def is_marked_hidden(tag: Tag) -> bool:
    is_closed = (tag.name == "dialog" and "open" not in tag.attributes) or "popover" in tag.attributes
    return is_closed or "hidden" in tag.attributes or "data-tts-skip" in tag.attributes


def is_styled_away(tag: Tag) -> bool:
    if "style" not in tag.attributes:
        return False
    style = style_of(tag)
    is_undrawn = style.get("display") == "none" or style.get("visibility") in ("hidden", "collapse")
    return is_undrawn or _is_cropped_to(_NO_LENGTH, style)


def is_styled_for_screen_readers(tag: Tag) -> bool:
    if "style" not in tag.attributes:
        return False
    style = style_of(tag)
    is_far_off = any(_FAR_OFF.fullmatch(style.get(name, "")) for name in ("left", "top", "text-indent"))
    is_clipped = any(_CLIPPED_AWAY.fullmatch(style.get(name, "")) for name in ("clip", "clip-path"))
    return is_far_off or is_clipped or _is_cropped_to(("1px",), style)


def _is_cropped_to(lengths: tuple[str, ...], style: dict[str, str]) -> bool:
    crops = any(style.get(name) in ("hidden", "clip") for name in ("overflow", "overflow-x", "overflow-y"))
    return crops and any(style.get(name) in lengths for name in ("height", "max-height", "width", "max-width"))


def is_note_mark(tag: Tag) -> bool:
    is_reference = tag.name == "sup" and "reference" in tag.classes
    roles = {tag.get("role"), f"doc-{tag.get('epub:type')}"}
    is_named = not _NOTE_ROLES.isdisjoint(roles) or "data-footnote-ref" in tag.attributes
    return is_reference or is_named or not _NOTE_CLASSES.isdisjoint(tag.classes)


def is_collapsed(tag: Tag) -> bool:
    """Only its summary shows."""
    return tag.name == "details" and "open" not in tag.attributes


def is_unspoken(tag: Tag) -> bool:
    return is_not_text(tag) or is_collapsed(tag) or is_marked_hidden(tag) or is_styled_away(tag) or is_note_mark(tag)


def is_for_eyes_only(tag: Tag) -> bool:
    return tag.get("aria-hidden").lower() == "true"


def is_for_one_audience(tag: Tag) -> bool:
    """For the eye only, or for screen readers only."""
    return (
        is_for_eyes_only(tag) or is_styled_for_screen_readers(tag) or not _SCREEN_READER_CLASSES.isdisjoint(tag.classes)
    )


def is_block(tag: Tag) -> bool:
    display = _display_of(tag)
    if display in ("block", "flex", "grid", "list-item", "table", "table-row"):
        return not is_floated(tag) or tag.name in BLOCKS
    return tag.name in BLOCKS and not display.startswith("inline")


def is_heading(tag: Tag) -> bool:
    return tag.name in _HEADINGS or tag.get("role") == "heading"


def is_floated(tag: Tag) -> bool:
    """As a drop cap is, which belongs to the word after it."""
    return style_of(tag).get("float", "none") != "none"


def is_inline_block(tag: Tag) -> bool:
    """Or something else that is no part of the word beside it, as an old price is not."""
    return tag.name in ("img", "del", "s", "strike") or _display_of(tag).startswith(("inline-", "table-cell"))


def formula_label(tag: Tag) -> str:
    """The words or the TeX that a formula is labelled with."""
    if tag.name in ("math", "mjx-container") or tag.get("role") == "math":
        return (tag.get("aria-label") or tag.get("alttext") or tag.get("alt")).strip()
    is_picture = tag.name == "img" and any(regex.search(r"\b(?:math|latex|tex)\b", name) for name in tag.classes)
    return tag.get("alt").strip() if is_picture else ""
