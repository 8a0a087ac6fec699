"""One row for each segment that cost something, and the daily totals that budgets are checked against.

A reservation is added to the totals at once and taken off only by a refund, so one that a crash leaves behind counts
as spent. Totals are kept by provider, since units and prices differ. budgets.py says whose each total is.
"""

import secrets
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple, Self

from ticketsvc.errors import Code, Refusal
from ticketsvc.store import credentials
from ticketsvc.store.batch import ACCEPTED, Batch, Later, in_batches
from ticketsvc.store.budgets import AllowanceQuery, Budget
from ticketsvc.store.periods import DAY_SECONDS, day_of

FIGURES = ("characters", "units", "segments", "cached")

_ADDING_UP = "ON CONFLICT (subject, app, day, provider) DO UPDATE SET " + ", ".join(
    f"{figure} = daily_totals.{figure} + excluded.{figure}" for figure in FIGURES
)
_IS_OPEN = "id = :id AND outcome = 'reserved'"
_WAS_ERASED = "EXISTS (SELECT 1 FROM revocations WHERE kind = 'erasure' AND target = {} AND revision > {})"
_ROWS_IN_A_STATEMENT = 100


class Outcome(StrEnum):
    RESERVED = "reserved"  # under way, or left by a crash
    SPOKEN = "spoken"
    UNMETERED = "unmetered"  # billed, or perhaps billed, but the provider's figure never came


class Saving(StrEnum):
    """Why speech cost nothing."""

    CACHE = "cache"
    READING = "readings"


class Payer(NamedTuple):
    app: str
    subject: str | None = None
    pseudonym: str | None = None
    """The subject's, as an erasure would name it."""
    revision: int = 0
    """When the payer was let in. After a later erasure, nothing brings the subject's id back."""
    listener: str | None = None
    """The pseudonym of the address that followed a link."""


class Entry(NamedTuple):
    id: str
    reserved_at: float
    payer: Payer
    ticket: str | None
    voice: str
    """Its full name, PROVIDER/ID. A bare id in a row is from the time when Kitta AI was the only provider."""
    characters: int

    @classmethod
    def new(cls, payer: Payer, ticket: str | None, voice: str, characters: int, now: float) -> Self:
        return cls(_id_at(now) + secrets.token_hex(8), now, payer, ticket, voice, characters)


class Charge(NamedTuple):
    """What the provider has billed."""

    characters: int = 0
    units: int | None = None
    outcome: Outcome = Outcome.SPOKEN

    def plus(self, characters: int, units: int | None) -> "Charge":
        if units is None:
            return Charge(self.characters + characters, self.units, Outcome.UNMETERED)
        return Charge(self.characters + characters, (self.units or 0) + units, self.outcome)


class Savings:
    """Free speech, added up by day."""

    def __init__(self, now: float) -> None:
        self.write_id = credentials.new_write_id(now)
        self.hits: Counter[tuple[str, Payer]] = Counter()
        self.characters: defaultdict[tuple[str, str], Counter[Saving]] = defaultdict(Counter)

    def add(self, now: float, payer: Payer, characters: int, saving: Saving) -> None:
        self.characters[payer.app, day_of(now)][saving] += characters
        if saving is Saving.CACHE:
            self.hits[day_of(now), payer] += 1


def provider_of(voice: str) -> str:
    return voice.partition("/")[0]


def reserve(batch: Batch, entry: Entry, budgets: Iterable[Budget]) -> Later[int | None]:
    """Takes the entry from every budget or from none. Answers what is left of the tightest."""
    payer, query = entry.payer, AllowanceQuery(budgets, day_of(entry.reserved_at))
    allowances = query.add_to(batch)
    was_made = batch.change(
        "INSERT INTO ledger SELECT ?, ?, ?, ?, ?, ?, ?, NULL, 'reserved', FALSE"
        f" WHERE NOT {_WAS_ERASED.format('?', '?')}"
        f" AND NOT EXISTS (SELECT 1 FROM ({query.text}) AS allowances WHERE remaining < ?)",
        *(entry.id, entry.reserved_at, payer.app, payer.subject, entry.ticket, entry.voice, entry.characters),
        *(payer.pseudonym, payer.revision, *query.parameters, entry.characters),
    )
    _add_to_totals(batch, entry, Charge(entry.characters), segments=1)

    def outcome() -> int | None:
        if was_made():
            return min((each.remaining - entry.characters for each in allowances()), default=None)
        if too_low := [each for each in allowances() if each.remaining < entry.characters]:
            raise min(too_low, key=lambda each: (-each.renews_at, each.remaining)).refusal(entry.characters)
        raise Refusal(Code.UNAUTHORIZED, "The subject has been erased.")

    return outcome


def revise(batch: Batch, entry: Entry, charge: Charge) -> None:
    """Lowers a reservation to the charge, and settles it unless the outcome is RESERVED.

    One that comes to nothing leaves no row. Safe to repeat, and to call for a reservation that was never committed.
    """
    _add_to_totals(batch, entry, charge, segments=0 if charge.characters else -1, replacing=True)
    if charge.characters:
        batch.change(
            f"UPDATE ledger SET characters = :characters, units = :units, outcome = :outcome WHERE {_IS_OPEN}",
            id=entry.id,
            characters=charge.characters,
            units=charge.units,
            outcome=charge.outcome.value,
        )
    else:
        batch.change(f"DELETE FROM ledger WHERE {_IS_OPEN}", id=entry.id)


def add_savings(batch: Batch, savings: Savings) -> None:
    """Safe to repeat. A cache hit has no provider."""
    credentials.accept_once(batch, savings.write_id)
    hits: list[Sequence[object]] = [
        (subject, app, day, count, pseudonym, payer.revision)
        for (day, payer), count in savings.hits.items()
        for subject, app, pseudonym in (("", "", ""), ("", payer.app, ""), (payer.subject, payer.app, payer.pseudonym))
        if subject is not None
    ]
    for rows in in_batches(hits, _ROWS_IN_A_STATEMENT):
        batch.change(
            "INSERT INTO daily_totals SELECT column1, column2, column3, '', 0, 0, sum(column4), sum(column4)"
            f" FROM (VALUES {', '.join(['(?, ?, ?, ?, ?, ?)'] * len(rows))}) AS hits"
            f" WHERE {ACCEPTED} AND NOT {_WAS_ERASED.format('column5', 'column6')}"
            f" GROUP BY column1, column2, column3 {_ADDING_UP}",
            *(value for row in rows for value in row),
        )
    for (app, day), saved in savings.characters.items():
        batch.change(
            f"INSERT INTO daily_savings SELECT ?, ?, ?, ? WHERE {ACCEPTED} ON CONFLICT (app, day) DO UPDATE"
            " SET cache = daily_savings.cache + excluded.cache, readings = daily_savings.readings + excluded.readings",
            *(app, day, saved[Saving.CACHE], saved[Saving.READING]),
        )


def erase_subject(batch: Batch, app: str, subject: str, most: int) -> Later[bool]:
    """Takes the subject's id off that many rows, and deletes its totals after the last. Answers whether that is done.

    The rows stay, so the app's figures don't change and an open reservation is still settled.
    """
    own_rows, names = "FROM ledger WHERE app = :app AND subject = :subject", {"app": app, "subject": subject}
    batch.change(f"UPDATE ledger SET subject = NULL WHERE id IN (SELECT id {own_rows} LIMIT :most)", most=most, **names)
    has_more = batch.value(f"SELECT 1 {own_rows} LIMIT 1", **names)
    batch.change(
        f"DELETE FROM daily_totals WHERE subject = :subject AND app = :app AND NOT EXISTS (SELECT 1 {own_rows})",
        **names,
    )
    return lambda: not has_more()


def prune(batch: Batch, keep_days: int, most: int) -> Later[int]:
    """Deletes old rows, and listeners' totals once their day is over."""
    rows = batch.change(
        "DELETE FROM ledger WHERE id IN (SELECT id FROM ledger WHERE id < ? ORDER BY id LIMIT ?)",
        *(_id_at(max(0, batch.now - keep_days * DAY_SECONDS)), most),
    )
    listeners = batch.change(
        "DELETE FROM daily_totals WHERE (subject, app, day) IN"
        " (SELECT subject, app, day FROM daily_totals WHERE app = '' AND subject <> '' AND day < ? LIMIT ?)",
        *(day_of(batch.now - 3_600), most),
    )
    return lambda: rows() + listeners()


def _id_at(when: float) -> str:
    """Ids begin with the time, so rows are added at one end of the index and pruned from the other."""
    return f"{int(when * 1e6):018}"


def _add_to_totals(batch: Batch, entry: Entry, charge: Charge, *, segments: int, replacing: bool = False) -> None:
    """Does so only while the entry is an open reservation. `replacing` takes off what that holds.

    The subject comes from the entry's row, where an erasure may have taken it off.
    """
    payer = entry.payer
    scopes = "('', ''), ('', :app), (NULL, :app)" + (", (:listener, '')" if payer.listener else "")
    batch.change(
        "INSERT INTO daily_totals SELECT coalesce(column1, subject), column2, :day, :provider,"
        f" :characters{' - characters' if replacing else ''}, :units, :segments, 0"
        f" FROM ledger, (VALUES {scopes}) AS scopes"
        f" WHERE {_IS_OPEN} AND coalesce(column1, subject) IS NOT NULL {_ADDING_UP}",
        id=entry.id,
        app=payer.app,
        listener=payer.listener,
        day=day_of(entry.reserved_at),
        provider=provider_of(entry.voice),
        characters=charge.characters,
        units=charge.units or 0,
        segments=segments,
    )
