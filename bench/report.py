"""Figures, targets and the Markdown table that shows them."""

import math
import statistics
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bench.meters import Cost

_PER_BASE_UNIT = {"s": 1, "ms": 1e3, "µs": 1e6, "KiB": 1 / 1024, "%": 100, "": 1}


def percentile(samples: Sequence[float], percent: int) -> float:
    """By nearest rank, so it is a value that was seen."""
    return sorted(samples)[math.ceil(len(samples) * percent / 100) - 1]


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


class Figure:
    """The median of some samples, which are in seconds, bytes or plain numbers."""

    def __init__(self, samples: Iterable[float], unit: str = "", label: str = "") -> None:
        self.samples = [sample * _PER_BASE_UNIT[unit] for sample in samples]
        self.median = statistics.median(self.samples)
        self.unit = unit
        self.label = label

    def __str__(self) -> str:
        low, high = _number(min(self.samples)), _number(max(self.samples))
        words = [self.label and f"{self.label}:", _number(self.median), self.unit, low != high and f"({low} to {high})"]
        return " ".join(word for word in words if word)


class Target(NamedTuple):
    limit: float
    is_floor: bool = False
    of_ratio: bool = False


class Row(NamedTuple):
    measure: str
    ours: Figure
    beside: Figure | None = None
    target: Target | None = None
    as_speed_up: bool = False
    """Shows the other figure over ours."""

    @property
    def ratio(self) -> float | None:
        if not (self.beside and self.beside.median and self.ours.median):
            return None
        return self.beside.median / self.ours.median if self.as_speed_up else self.ours.median / self.beside.median

    def cells(self) -> list[str]:
        times = "x sooner" if self.as_speed_up else "x"
        cells = [self.measure, str(self.ours), str(self.beside or ""), f"{self.ratio:.2f}{times}" if self.ratio else ""]
        if not (target := self.target):
            return [*cells, "", ""]
        value, unit = (self.ratio, times) if target.of_ratio else (self.ours.median, f" {self.ours.unit}".rstrip())
        is_met = value is not None and (value >= target.limit if target.is_floor else value <= target.limit)
        bound = "at least" if target.is_floor else "at most"
        return [*cells, f"{bound} {target.limit:g}{unit}", "met" if is_met else "**missed**"]


def cost_rows(what: str, ours: Sequence[Cost], theirs: Sequence[Cost], labels: tuple[str, str], unit: str) -> list[Row]:
    return [
        Row(
            f"{name} {what}",
            Figure((getattr(cost, field) for cost in ours), unit, labels[0]),
            Figure((getattr(cost, field) for cost in theirs), unit, labels[1]),
        )
        for name, field in (("CPU", "cpu"), ("Time", "elapsed"))
    ]


def table(rows: Iterable[Row]) -> str:
    heads = ["Measure", "ticketsvc", "Beside", "Ratio", "Target", "Result"]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (heads, ["---"] * len(heads), *map(Row.cells, rows)))
