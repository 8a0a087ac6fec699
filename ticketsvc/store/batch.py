"""Statements that are sent together, and the answers that they will have.

No lock is held while a packet crosses the network, so a write can't read, decide in Python and then write. Its
statements decide for themselves, and are committed in the round trip that sends them. A function of the store adds its
statements to a batch, and returns a function that makes sense of their answers:

    def rename(batch: Batch, old: str, new: str) -> Later[None]:
        is_taken = batch.refuse_if("EXISTS (SELECT 1 FROM apps WHERE name = :new)", new=new)
        batch.change(f"UPDATE apps SET name = :new WHERE name = :old AND {ACCEPTED}", old=old, new=new)

        def outcome() -> None:
            if is_taken():
                raise invalid("That name is taken.")

        return outcome

Writes take turns under one lock, so each statement sees what those before it did, and nothing else changes meanwhile.
A statement takes either `?` or `:name` parameters, and the same text must suit SQLite and PostgreSQL.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from typing import Any, TypeVar

T = TypeVar("T")
U = TypeVar("U")
Row = tuple[Any, ...]
Parameters = Sequence[Any] | Mapping[str, Any]
Later = Callable[[], T]
"""To be called once the batch has been answered."""

ACCEPTED = "current_setting('ticketsvc.objection') = ''"
"""An SQL condition: the batch's latest `decide` or `refuse_if` had no objection."""


class Statement:
    __slots__ = ("changed", "parameters", "rows", "text")
    rows: list[Row]
    changed: int

    def __init__(self, text: str, parameters: Parameters) -> None:
        self.text = text
        self.parameters = parameters

    @property
    def size(self) -> int:
        """Roughly, in bytes."""
        values = self.parameters.values() if isinstance(self.parameters, Mapping) else self.parameters
        return len(self.text) + 20 * len(values) + sum([len(value) for value in values if type(value) is bytes])


class Batch:
    def __init__(self, now: float) -> None:
        self.now = now
        """By the database's clock, when the batch was made."""
        self.statements: list[Statement] = []

    def rows(self, text: str, /, *values: Any, **named: Any) -> Later[list[Row]]:
        statement = self._add(text, named or values)
        return lambda: statement.rows

    def value(self, text: str, /, *values: Any, **named: Any) -> Later[Any]:
        """The first column of the first row, or None."""
        statement = self._add(text, named or values)
        return lambda: statement.rows[0][0] if statement.rows else None

    def change(self, text: str, /, *values: Any, **named: Any) -> Later[int]:
        """How many rows changed."""
        statement = self._add(text, named or values)
        return lambda: statement.changed

    def decide(self, objection: str, /, *values: Any, **named: Any) -> Later[str]:
        """Sets ACCEPTED by an SQL expression that gives a word for what is wrong, or NULL. Answers that word, or ""."""
        return self.value(
            f"SELECT set_config('ticketsvc.objection', coalesce({objection}, ''), TRUE)", *values, **named
        )

    def refuse_if(self, condition: str, /, *values: Any, **named: Any) -> Later[bool]:
        """Sets ACCEPTED to the opposite of an SQL condition. Answers whether that held."""
        objection = self.decide(f"CASE WHEN {condition} THEN 'refused' END", *values, **named)
        return lambda: bool(objection())

    def _add(self, text: str, parameters: Parameters) -> Statement:
        self.statements.append(statement := Statement(text, parameters))
        return statement


def both(first: Later[T], second: Later[U]) -> Later[tuple[T, U]]:
    return lambda: (first(), second())


def placeholders(values: Sized) -> str:
    return ", ".join("?" * len(values))


def in_batches(values: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (values[start : start + size] for start in range(0, len(values), size))
