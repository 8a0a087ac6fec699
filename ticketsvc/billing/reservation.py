"""The characters set aside for one segment, which its pieces draw on."""

from ticketsvc.billing.account import Account
from ticketsvc.store.ledger import Charge, Entry, Outcome


class Reservation:
    """A segment is affordable or refused as a whole, and has one row in the ledger.

    Each of its characters is in one of three counts: not yet drawn by a piece, drawn, or billed. It is settled when
    only billed ones are left, and whatever leaves the counts is refunded.
    """

    def __init__(self, account: Account, voice: str, characters: int) -> None:
        self.account = account
        self.remaining = account.remaining
        """Of the tightest budget, once this was reserved."""
        self._voice = voice
        self._undrawn, self._drawn = characters, 0
        self._billed = Charge()
        self._entry: Entry | None = None
        self._held = 0

    async def open(self) -> None:
        """Raises a Refusal if a budget is too low. The first piece calls this before any other is begun."""
        if self._entry is None:
            account, characters = self.account, self._undrawn + self._drawn
            account.claims.check_spending(account.spent + characters)
            entry = await account.reserve(self._voice, characters)
            account.spent += characters
            self._entry, self._held, self.remaining = entry, characters, account.remaining

    def draw(self, characters: int) -> None:
        self._undrawn -= characters
        self._drawn += characters

    def charge(self, characters: int, units: int | None) -> None:
        """For a drawn piece that was billed, or may have been."""
        self._drawn -= characters
        self._billed = self._billed.plus(characters, units)
        self._update()

    def refund(self, characters: int) -> None:
        """For a drawn piece that cost nothing."""
        self._drawn -= characters
        self._update()

    def release(self, characters: int | None = None) -> None:
        """Gives back what no piece will draw: that many characters, or all that are left."""
        if self._undrawn:
            self._undrawn -= self._undrawn if characters is None else characters
            self._update()

    def _update(self) -> None:
        if self._entry is None:
            return
        needed = self._undrawn + self._drawn + self._billed.characters
        refund, self._held = self._held - needed, needed
        self.account.spent -= refund
        if needed == self._billed.characters:
            self.account.revise(self._entry, refund, self._billed)
        elif refund:
            self.account.revise(self._entry, refund, Charge(needed, None, Outcome.RESERVED))
