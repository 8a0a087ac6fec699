"""The notation of MathML elements."""

from collections.abc import Callable

from ticketsvc.text.formulas import notation
from ticketsvc.text.html.tags import Tag

_ACCENTS = {"^": "hat", "ˆ": "hat", "¯": "bar", "‾": "bar", "ˉ": "bar", "~": "tilde", "˙": "dot", "\u20d7": "vector"}


def _below(base: str, below: str) -> str:
    return (" limit" if base.strip(" \u2061") == "lim" else base) + notation.index(below)


def _both(base: str, below: str, above: str) -> str:
    return _below(base, below) + notation.power(above)


def _accented(base: str, accent: str) -> str:
    return f"{base} {_ACCENTS.get(accent.strip(), accent)} "


# By an element's name and its number of children.
_LAYOUTS: dict[tuple[str, int], Callable[..., str]] = {
    ("mfrac", 2): notation.fraction,
    ("mroot", 2): notation.root,
    ("msup", 2): lambda base, above: base + notation.power(above),
    ("msub", 2): _below,
    ("munder", 2): _below,
    ("mover", 2): _accented,
    ("msubsup", 3): _both,
    ("munderover", 3): _both,
}
UNSPOKEN = {"annotation", "annotation-xml", "mphantom"}
ELEMENTS = {
    *(name for name, _ in _LAYOUTS),
    *UNSPOKEN,
    *("math", "semantics", "mrow", "mi", "mn", "mo", "mtext", "msqrt", "mstyle", "mspace", "mtable", "mtr", "mtd"),
}


def to_notation(tag: Tag, children: list[str]) -> str:
    """`children` are in notation already."""
    name = tag.name
    if name == "mfrac" and tag.get("linethickness") in ("0", "0px", "0pt", "0em"):
        return " choose ".join(children)
    if layout := _LAYOUTS.get((name, len(children))):
        return layout(*children)
    content = " ".join(children)
    if name == "msqrt":
        return notation.root(content)
    if name == "mfenced":
        return f"({', '.join(children)})"
    return "; ".join(children) if name == "mtable" else content
