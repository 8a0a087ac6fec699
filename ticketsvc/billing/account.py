"""The spending of one session or request."""

import asyncio
import contextlib
from collections.abc import Callable

from ticketsvc.access.claims import Claims
from ticketsvc.access.pseudonyms import pseudonym
from ticketsvc.billing.meter import Meter
from ticketsvc.errors import Refusal
from ticketsvc.store import ledger
from ticketsvc.store.batch import Batch
from ticketsvc.store.budgets import Budget
from ticketsvc.store.database import WAIT_SECONDS, DatabaseOverloaded, DatabaseUnavailable, until_stored
from ticketsvc.store.ledger import Charge, Entry, Payer, Saving
from ticketsvc.store.periods import Period, day_of


class Account:
    """A ticket has only one, so its own budget needs no database.

    Its reservations and refunds are written one at a time, in order. So a refund comes before the next reservation,
    and a client that keeps reserving and cancelling waits for the database instead of filling its queue.
    """

    __slots__ = ("_listener", "_payer", "_stored_remaining", "_turn", "claims", "meter", "spent")

    def __init__(self, meter: Meter, claims: Claims, remaining: int | None, listener: str | None = None) -> None:
        """`remaining` is of the daily and monthly budgets. `listener` is the address that followed a link."""
        self.meter = meter
        self.claims = claims
        self.spent = 0
        """Billed, or reserved and not yet refunded."""
        name = claims.subject and pseudonym(meter.settings.secret, claims.app, claims.subject)
        self._payer = Payer(claims.app, claims.subject, name, meter.directory.revision)
        self._listener = listener if meter.settings.listener_daily_chars is not None else None
        self._stored_remaining = remaining
        self._turn = asyncio.Lock()

    @property
    def pseudonym(self) -> str | None:
        """Names the app's subject, if there is one, as its erasure will."""
        return self._payer.pseudonym

    @property
    def left_on_ticket(self) -> int | None:
        return None if self.claims.max_chars is None else self.claims.max_chars - self.spent

    @property
    def remaining(self) -> int | None:
        """Of the tightest budget, as of the last reservation."""
        return min((left for left in (self.left_on_ticket, self._stored_remaining) if left is not None), default=None)

    def record_saving(self, characters: int, saving: Saving) -> None:
        if saving is Saving.CACHE:
            self.meter.metrics.cache_hits.inc()
        self.meter.record_saving(self._payer, characters, saving)

    async def reserve(self, voice: str, characters: int) -> Entry:
        """Takes the characters from the daily and monthly budgets. If this fails or is cancelled, it takes nothing."""
        settings, now = self.meter.settings, self.meter.database.now()
        payer, budgets = self._payer, self.claims.budgets(settings)
        if self._listener:  # a new pseudonym each day, so that nobody can be followed from one to the next
            listener = pseudonym(settings.secret, "", day_of(now), self._listener)
            payer = payer._replace(listener=listener)
            budgets.append(Budget("listener", Period.DAY, settings.listener_daily_chars, (listener, "")))
        entry = Entry.new(payer, self.claims.ticket_id, voice, characters, now)
        self._stored_remaining = await self._reserve(entry, budgets)
        return entry

    def lower(self, entry: Entry, refund: int, characters: int) -> None:
        """Lowers a reservation by `refund`, to `characters`."""
        self._note_refund(refund)
        self._write(lambda batch: ledger.lower(batch, entry, characters), in_turn=True)

    def settle(self, entry: Entry, refund: int, charges: dict[str, Charge]) -> None:
        """Ends a reservation with what each voice billed, which is `refund` less than it held."""
        self._note_refund(refund)
        for charge in charges.values():
            self.meter.metrics.characters.inc(charge.characters)
            self.meter.metrics.units.inc(charge.units or 0)
        self._write(lambda batch: ledger.settle(batch, entry, charges), in_turn=bool(refund))

    async def count_loss(self, voice: str, characters: int) -> bool:
        """Charges an attempt that was perhaps billed to the app and the service alone. False if they can't pay.

        The failure is the provider's, so it costs the ticket, the subject and the listener nothing.
        """
        claims, now = Claims(self.claims.app, None), self.meter.database.now()
        entry = Entry.new(Payer(claims.app), None, voice, characters, now)
        try:
            await self._reserve(entry, claims.budgets(self.meter.settings))
        except Refusal:
            return False
        self.settle(entry, 0, {voice: Charge().plus(characters, None)})
        return True

    async def _reserve(self, entry: Entry, budgets: list[Budget]) -> int | None:
        try:
            async with asyncio.timeout(WAIT_SECONDS):
                await self._turn.acquire()
        except TimeoutError:
            raise DatabaseUnavailable from None
        try:
            return await self.meter.database.write(ledger.reserve, entry, budgets)
        except DatabaseOverloaded:
            raise
        except (DatabaseUnavailable, asyncio.CancelledError):  # it may have been committed
            self._write(lambda batch: ledger.settle(batch, entry, {}), in_turn=True)
            raise
        except Refusal as refusal:
            self.meter.alerts.note_refusal(self.claims.app, refusal)
            raise
        finally:
            self._turn.release()

    def _note_refund(self, refund: int) -> None:
        if self._stored_remaining is not None:
            self._stored_remaining += refund

    def _write(self, plan: Callable[[Batch], None], *, in_turn: bool) -> None:
        async def write() -> None:
            async with self._turn if in_turn else contextlib.nullcontext():
                await until_stored(lambda: self.meter.database.write(plan))

        self.meter.settling.spawn(write())
