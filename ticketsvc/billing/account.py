"""The spending of one session or request."""

import asyncio
import contextlib

from ticketsvc.access import proxies
from ticketsvc.access.claims import Claims
from ticketsvc.access.pseudonyms import pseudonym
from ticketsvc.billing.meter import Meter
from ticketsvc.errors import Refusal
from ticketsvc.store import ledger
from ticketsvc.store.budgets import Budget
from ticketsvc.store.database import WAIT_SECONDS, DatabaseOverloaded, DatabaseUnavailable, until_stored
from ticketsvc.store.ledger import Charge, Entry, Outcome, Payer, Saving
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

    def revise(self, entry: Entry, refund: int, charge: Charge) -> None:
        """Lowers a reserved entry by `refund`, to the charge. Any outcome but RESERVED settles it."""
        if self._stored_remaining is not None:
            self._stored_remaining += refund
        if charge.outcome is not Outcome.RESERVED:
            self.meter.metrics.characters.inc(charge.characters)
            self.meter.metrics.units.inc(charge.units or 0)
        self._write(entry, charge, is_refund=bool(refund))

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
        self.revise(entry, 0, Charge(characters, None, Outcome.UNMETERED))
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
            self._write(entry, Charge(), is_refund=True)
            raise
        except Refusal as refusal:
            self.meter.alerts.note_refusal(self.claims.app, refusal)
            if refusal.budget == "listener" and proxies.is_private(self._listener):  # perhaps a proxy with no headers
                proxies.warn_once()
            raise
        finally:
            self._turn.release()

    def _write(self, entry: Entry, charge: Charge, *, is_refund: bool) -> None:
        async def write() -> None:
            async with self._turn if is_refund else contextlib.nullcontext():
                await until_stored(lambda: self.meter.database.write(ledger.revise, entry, charge))

        self.meter.settling.spawn(write())
