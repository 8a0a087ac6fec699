"""What an element's tag says about how it is read."""

import regex

from ticketsvc.text.html.tags import Tag

VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr"}
CELLS = {"td", "th"}
HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
BLOCKS = {
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "div", "dl",
    "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "legend", "li", "main",
    "menu", "nav", "ol", "p", "pre", "search", "section", "summary", "table", "tbody", "tfoot", "thead", "tr", "ul",
    *HEADINGS,
}  # fmt: skip
_STRUCK = {"del", "s", "strike"}
_STRUCK_CLASSES = {"line-through", "strikethrough"}
SKIP = "data-tts-skip"
VERSE = "data-tts-verse"
WITHIN_WORDS = {"wbr", "mark", "u", "ins", "font"}
CODE = {"code", "kbd", "samp", "tt"}
# Their content is not markup, and runs to their end tag.
RAW_TEXT = {"script", "style", "textarea", "title", "iframe", "noembed", "noframes", "noscript", "xmp"}
_FALLBACK = {"audio", "video", "canvas", "object", "picture", "map", "svg"}
RUBY_NOTES = {"rp", "rt"}
_CONTROLS = {"button", "select", "datalist", "progress", "meter", "tts-speak", "tts-player"}
_SCREEN_READER_CLASSES = {
    "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "screen-reader-only", "screenreader-only",
    "show-for-sr", "a11y-hidden", "assistive-text", "element-invisible", "offscreen", "is-sr-only",
    "skip-link", "skip-to-content", "skip-nav", "mw-jump-link",
}  # fmt: skip
_NOTE_CLASS = regex.compile(r"footnote-(?:ref|reference|backref|back)|mw-cite-backlink|mw-editsection")
_NOTE_ROLES = {"doc-noteref", "doc-backlink", "doc-pagebreak"}
_ICON_FONTS = ("fa-", "bi-", "icon-", "lucide-")
_ICON_MEANINGS = {
    **dict.fromkeys(("yes", "included", "supported", "available", "check", "check-circle", "checkmark", "tick"), "✅"),
    **dict.fromkeys(("no", "not included", "not supported", "not available", "x", "xmark", "times", "cross"), "❌"),
}
_LIGATURE_MEANINGS = {"done": "✅", "check_circle": "✅", "close": "❌", "clear": "❌", "cancel": "❌"}
_SET_APART = regex.compile(r"(?:^| )(?:line|label|badge|inline-block|block)(?: |$)|credit|caption|byline")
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


def is_not_text(tag: Tag) -> bool:
    """Code listings, controls, and what a browser shows only in place of something else."""
    is_template = tag.name == "template" and not ({"shadowrootmode", "shadowroot"} & tag.attributes.keys())
    is_listing = tag.name == "pre" and VERSE not in tag.attributes
    return is_template or is_ligature(tag) or is_listing or tag.name in _FALLBACK or _is_control(tag)


def is_ligature(tag: Tag) -> bool:
    """Its font draws its text, such as "home", as an icon."""
    return any(name.startswith(("material-icons", "material-symbols")) for name in tag.classes)


def _is_control(tag: Tag) -> bool:
    """A button that folds a panel is its heading, as a summary is."""
    folds = tag.name == "button" and "aria-expanded" in tag.attributes and "aria-haspopup" not in tag.attributes
    return tag.name in _CONTROLS and not folds


def is_asked_for(tag: Tag) -> bool:
    """It is read, whatever it looks like."""
    return "data-tts-read" in tag.attributes and SKIP not in tag.attributes


def is_struck(tag: Tag) -> bool:
    return tag.name in _STRUCK or "line-through" in tag.get("style") or not _STRUCK_CLASSES.isdisjoint(tag.classes)


def keeps_lines(tag: Tag) -> bool:
    return tag.name == "pre" or tag.style.get("white-space", "").startswith("pre")


def is_task_box(tag: Tag) -> bool:
    """As rendered from Markdown. One that the reader can tick says nothing about the text."""
    return tag.get("type") == "checkbox" and "disabled" in tag.attributes


def emoji_of_icon(tag: Tag) -> str:
    """The tick or cross that an element draws, by its label or by the name that an icon font has for it."""
    names = (name.partition("-")[2] for name in tag.classes if name.startswith(_ICON_FONTS))
    labels = (label.strip().lower() for label in (tag.get("alt"), tag.get("aria-label"), *names))
    return next(filter(None, map(_ICON_MEANINGS.get, labels)), "")


def emoji_of_text(tag: Tag, text: str) -> str:
    """The same for the text of a ligature, or a label for screen readers."""
    if is_ligature(tag):
        return _LIGATURE_MEANINGS.get(text) or _ICON_MEANINGS.get(text, "")
    return "" if is_for_eyes_only(tag) else _ICON_MEANINGS.get(text.lower().rstrip(":"), "")


def spans_cells(cell: Tag) -> bool:
    return not {cell.get("colspan"), cell.get("rowspan")} <= {"", "1"}


def _is_styled_away(style: dict[str, str]) -> bool:
    is_undrawn = style.get("display") == "none" or style.get("visibility") in ("hidden", "collapse")
    return is_undrawn or _is_cropped_to(_NO_LENGTH, style)


def _is_styled_for_screen_readers(style: dict[str, str]) -> bool:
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
    return is_reference or is_named or any(map(_NOTE_CLASS.fullmatch, tag.classes))


def is_collapsed(tag: Tag) -> bool:
    """Only its summary shows."""
    return tag.name == "details" and "open" not in tag.attributes


def is_hidden(tag: Tag) -> bool:
    is_closed = (tag.name == "dialog" and "open" not in tag.attributes) or "popover" in tag.attributes
    is_styled_away = "style" in tag.attributes and _is_styled_away(tag.style)
    return (is_closed or is_styled_away or "hidden" in tag.attributes) and not is_asked_for(tag)


def is_unspoken(tag: Tag) -> bool:
    return is_not_text(tag) or is_collapsed(tag) or is_hidden(tag) or SKIP in tag.attributes or is_note_mark(tag)


def is_for_eyes_only(tag: Tag) -> bool:
    return tag.get("aria-hidden").lower() == "true"


def is_for_one_audience(tag: Tag) -> bool:
    """For the eye only, or for screen readers only."""
    is_styled_so = "style" in tag.attributes and _is_styled_for_screen_readers(tag.style)
    return is_styled_so or is_for_eyes_only(tag) or not _SCREEN_READER_CLASSES.isdisjoint(tag.classes)


def is_block(tag: Tag) -> bool:
    display = tag.style.get("display", "")
    if display in ("block", "flex", "grid", "list-item", "table", "table-row"):
        return not _is_floated(tag) or tag.name in BLOCKS
    return tag.name in BLOCKS and not display.startswith("inline")


def is_heading(tag: Tag) -> bool:
    return tag.name in HEADINGS or tag.get("role") == "heading"


def _is_floated(tag: Tag) -> bool:
    """As a drop cap is, which belongs to the word after it."""
    return tag.style.get("float", "none") != "none"


def is_inline_block(tag: Tag) -> bool:
    """Or something else that is no part of the word beside it, such as a picture or its credit."""
    is_named_so = "class" in tag.attributes and _SET_APART.search(tag.attributes["class"])
    is_styled_so = tag.style.get("display", "").startswith(("inline-", "table-cell"))
    return bool(tag.name == "img" or is_named_so or is_styled_so) and not _is_floated(tag)


def formula_label(tag: Tag) -> str:
    """The words or the TeX that a formula is labelled with."""
    if tag.name in ("math", "mjx-container") or tag.get("role") == "math":
        return (tag.get("aria-label") or tag.get("alttext") or tag.get("alt")).strip()
    is_picture = tag.name == "img" and any(regex.search(r"\b(?:math|latex|tex)\b", name) for name in tag.classes)
    return tag.get("alt").strip() if is_picture else ""
