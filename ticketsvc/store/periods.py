"""Days and months, in UTC. A day is written as 2027-01-31, and a range of days includes both of its ends."""

import calendar
import datetime
import functools
from enum import StrEnum
from typing import NamedTuple

from ticketsvc.errors import invalid

DAY_SECONDS = 86_400
_EPOCH = datetime.date(1970, 1, 1)


class Period(StrEnum):
    DAY = "day"
    MONTH = "month"

    @property
    def adjective(self) -> str:
        return "daily" if self is Period.DAY else "monthly"


class DayRange(NamedTuple):
    first: str
    last: str

    def each_day(self) -> list[str]:
        first, last = map(datetime.date.fromisoformat, self)
        return [str(first + datetime.timedelta(days)) for days in range((last - first).days + 1)]

    @property
    def ends_at(self) -> int:
        return ((datetime.date.fromisoformat(self.last) - _EPOCH).days + 1) * DAY_SECONDS


def day_of(when: float) -> str:
    return _day(int(when // DAY_SECONDS))


def range_around(day: str, period: Period, renews_on: int = 1) -> DayRange:
    """The period that has that day. A month begins on `renews_on`, or on its last day if it is too short for that."""
    return DayRange(day, day) if period is Period.DAY else _month_around(day, renews_on)


def read_range(first: object, last: object, names: tuple[str, str]) -> DayRange:
    """As a user gave it, under those names. Either end may be left out."""
    days = DayRange(_read_day(first, names[0], datetime.date.min), _read_day(last, names[1], datetime.date.max))
    if days.first > days.last:
        raise invalid(f"{names[0]} is after {names[1]}.")
    return days


def _read_day(given: object, name: str, otherwise: datetime.date) -> str:
    try:
        return str(otherwise if given is None else datetime.date.fromisoformat(str(given).strip()))
    except ValueError:
        raise invalid(f"{name} must be a date such as 2027-01-31.") from None


@functools.lru_cache(maxsize=8)
def _day(number: int) -> str:
    return str(_EPOCH + datetime.timedelta(number))


@functools.lru_cache(maxsize=64)
def _month_around(day: str, renews_on: int) -> DayRange:
    def renewal(months: int) -> datetime.date:
        year, month = divmod(months, 12)
        return datetime.date(year, month + 1, min(renews_on, calendar.monthrange(year, month + 1)[1]))

    date = datetime.date.fromisoformat(day)
    months = date.year * 12 + date.month - 1
    if date < renewal(months):
        months -= 1
    return DayRange(str(renewal(months)), str(renewal(months + 1) - datetime.timedelta(1)))
