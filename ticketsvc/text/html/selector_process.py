"""The program that selectors.py runs. It imports nothing of ours, so that it starts quickly."""

import sys

import msgpack
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

_MOST_BYTES = 1024**3
# The parser reopens unclosed tags in each paragraph, so a small page can become a huge one.
_MOST_GROWTH = 4


class SelectorError(Exception):
    """Its message is for the client."""


def _matches(page: LexborHTMLParser, field: str, selector: str) -> list[LexborNode]:
    try:
        return page.css(selector)
    except SelectolaxError:
        raise SelectorError(f"{field} is not a valid CSS selector. Part several with commas.") from None


def _outermost(nodes: list[LexborNode]) -> list[LexborNode]:
    """Each once, so that nothing is read twice. They come in the page's order."""
    covered: set[int] = set()
    outermost = []
    for node in nodes:
        if node.mem_id not in covered:
            outermost.append(node)
            covered.update(inner.mem_id for inner in node.traverse())
    return outermost


def _cut_down(html: str, select: str | None, skip: str | None) -> str:
    page = LexborHTMLParser(html, scripting=True)
    chosen = _matches(page, "select", select) if select else []
    skipped = _matches(page, "skip", skip) if skip else []
    if select and not chosen:
        raise SelectorError("select matches nothing in the text.")
    for mark, nodes in (("data-tts-read", chosen), ("data-tts-skip", skipped)):
        for node in nodes:
            node.attrs[mark] = ""
    if select:
        return "".join(f"<div>{node.html}</div>" for node in _outermost(chosen))
    # A fragment stays one, since its footer is not a page's.
    return (page.html if "<body" in html.lower() or not page.body else page.body.inner_html) or ""


def _answer(html: str, select: str | None, skip: str | None) -> dict[str, str]:
    try:
        cut_down = _cut_down(html, select, skip)
    except SelectorError as error:
        return {"invalid": str(error)}
    except (MemoryError, SelectolaxError):
        return {}
    return {"html": cut_down} if len(cut_down) <= _MOST_GROWTH * len(html) + 100_000 else {}


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, _MOST_BYTES))
    sys.stdout.buffer.write(msgpack.packb(_answer(*msgpack.unpackb(sys.stdin.buffer.read()))))
