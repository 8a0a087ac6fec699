"""What it costs to read text into sentences. These run in the benchmark's own process."""

import time
import tracemalloc
from typing import NamedTuple

from bench.hostile import HOSTILE, hostile
from bench.report import Figure, Row, Target
from bench.rig import Rig
from ticketsvc.text.pronunciations import Entry, Pronunciations
from ticketsvc.text.script import INPUT_CHARS, INPUT_MARKS, Script, sentences_of

_ANSWER = (
    "## Tides\n\nThe **moon** pulls on the sea [1], so it rises twice a day. See [the chart](https://a.example/t).\n\n"
    "- A spring tide is about 20% higher.\n- The pull falls with $d^3$.\n\n```python\nprint(tide(now))\n```\n\n"
)
_ARTICLE = (
    '<h2>Tides</h2><p>The <em>moon</em> pulls on the sea<sup><a href="#n1">1</a></sup>, so it rises twice a day. '
    'See <a class="link" href="https://a.example/t">the chart</a> before you set out.</p>\n'
)
_PROSE = "The moon pulls on the sea, so it rises twice a day. Dr. Lee has watched it since 1990. "
# A name, a markup, a unit to repeat, and the characters in each fragment.
_USUAL = [
    ("Plain text, whole", "plain", _PROSE, INPUT_CHARS),
    ("Markdown, whole", "markdown", _ANSWER, INPUT_CHARS),
    ("Markdown, a character at a time", "markdown", _ANSWER, 1),
    ("HTML, whole", "html", _ARTICLE, INPUT_CHARS),
]
_LINEAR = Target(1.5, of_ratio=True)


class _Run(NamedTuple):
    seconds_per_char: float
    longest_step: float


def _read(markup: str, text: str, fragment_chars: int = INPUT_CHARS) -> _Run:
    script = Script(markup)
    began_at, longest_step = time.thread_time(), 0.0
    for at in range(0, len(text), fragment_chars):
        script.add(text[at : at + fragment_chars])
        if at + fragment_chars >= len(text):
            script.end()
        while script.has_work:
            step_began_at = time.thread_time()
            script.read()
            longest_step = max(longest_step, time.thread_time() - step_began_at)
    return _Run((time.thread_time() - began_at) / len(text), longest_step)


def _peak_bytes_per_char(markup: str, text: str) -> float:
    tracemalloc.start()
    try:
        _read(markup, text)
        return tracemalloc.get_traced_memory()[1] / len(text)
    finally:
        tracemalloc.stop()


def _growth(measure: str, large: float, small: float, size: int, unit: str) -> Row:
    return Row(measure, Figure([large], unit, f"of {size:,}"), Figure([small], unit, f"of {size // 10:,}"), _LINEAR)


async def usual(rig: Rig) -> list[Row]:
    """Prose, a model's answer and an article, repeated to the input limit of 500,000 characters, beside a tenth of
    that. Memory is Python's peak allocation while the Markdown is read, without the sentences."""
    size = rig.size(INPUT_CHARS, quick=5000)
    rows = []
    for name, markup, unit, fragment_chars in _USUAL:
        text = (unit * (size // len(unit) + 1))[:size]
        _read(markup, unit)
        large, small = (_read(markup, part, fragment_chars) for part in (text, text[: size // 10]))
        rows.append(_growth(f"{name}: CPU per character", large.seconds_per_char, small.seconds_per_char, size, "µs"))
    peaks = [_peak_bytes_per_char("markdown", _ANSWER * (chars // len(_ANSWER))) for chars in (size, size // 10)]
    return [*rows, _growth("Markdown, whole: bytes per character", *peaks, size, "")]


async def pronunciations(rig: Rig) -> list[Row]:
    """CPU to read a text and respell its sentences, with a list of 5,000 entries beside one of 5. Both have the same
    three that match, and many of the long list's begin with a word of the text."""
    text = _PROSE * rig.size(1000, quick=20)
    matching = [Entry("moon", "mune"), Entry("Dr. Lee", "Doctor Lee"), Entry("twice a day", "two times a day")]
    others = [Entry(f"{('Brand', 'the ', 'sea of ')[number % 3]}{number}", "brand") for number in range(4997)]

    async def seconds(entries: Pronunciations) -> float:
        began_at = time.thread_time()
        for sentence in await sentences_of(text, "plain"):
            entries.apply(sentence.text, None)
        return (time.thread_time() - began_at) / len(text)

    lists = Pronunciations(matching + others), Pronunciations(matching + others[:2])
    long, short = zip(*[[await seconds(each) for each in lists] for _ in range(5)], strict=True)
    beside = Figure(short, "µs", "5 entries")
    return [Row("CPU per character", Figure(long, "µs", "5,000 entries"), beside, _LINEAR)]


async def selectors(rig: Rig) -> list[Row]:
    """The time to read a page whose article has about 120,000 characters of text amid ten times as much markup, with
    `select` and `skip` beside without."""
    paragraph = _ARTICLE.replace("<p>", f'<p data-state="{"x" * 800}">')
    page = f'<nav><a href="/">Home</a></nav><main>{paragraph * rig.size(1300, quick=20)}</main>'

    async def seconds(select: str | None = None, skip: str | None = None) -> float:
        began_at = time.perf_counter()
        await sentences_of(page, "html", select=select, skip=skip, most_spoken=len(page))
        return time.perf_counter() - began_at

    selected, whole = zip(*[(await seconds("main", ".promo"), await seconds()) for _ in range(3)], strict=True)
    return [Row(f"A page of {len(page):,} characters", Figure(selected, "ms"), Figure(whole, "ms", "no selectors"))]


async def hostile_texts(rig: Rig) -> list[Row]:
    """Each text of bench/hostile.py, such as deep nesting and marks that never close, at 100,000 characters, which
    is the limit on marks, beside 10,000. A step is one call of `Script.read`, for which the event loop waits. The worst
    of each kind is shown."""
    size = rig.size(INPUT_MARKS, quick=20_000)
    names = list(HOSTILE)[: rig.size(len(HOSTILE), quick=2)]
    small = {name: min(_read(*hostile(name, size // 10)) for _ in range(2)) for name in names}
    large = {name: _read(*hostile(name, size)) for name in names}
    steepest = max(names, key=lambda name: large[name].seconds_per_char / small[name].seconds_per_char)
    dearest = max(names, key=lambda name: large[name].seconds_per_char)
    longest = max(names, key=lambda name: large[name].longest_step)
    return [
        *(
            _growth(f"{kind}, {name}", large[name].seconds_per_char, small[name].seconds_per_char, size, "µs")
            for kind, name in (("Most growth in CPU per character", steepest), ("Most CPU per character", dearest))
        ),
        Row(f"Longest step, {longest}", Figure([large[longest].longest_step], "ms")),
    ]
