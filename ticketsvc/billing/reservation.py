"""The characters set aside for one segment, which its pieces draw on."""

from ticketsvc.billing.account import Account
from ticketsvc.store.ledger import Charge, Entry


class Reservation:
    """A segment is affordable or refused as a whole, and has one row in the ledger for each voice that spoke it.

    Each of its characters is in one of three counts: not yet drawn by a piece, drawn, or billed. It is settled when
    only billed ones are left, and whatever leaves the counts is refunded.
    """

    def __init__(self, account: Account, voice: str, characters: int) -> None:
        self.account = account
        self.remaining = account.remaining
        """Of the tightest budget, once this was reserved."""
        self._voice = voice.partition("|")[0]
        self._undrawn, self._drawn, self._billed = characters, 0, 0
        self._charges: dict[str, Charge] = {}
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

    def charge(self, characters: int, units: int | None, voice: str | None = None) -> None:
        """For a drawn piece that was billed, or may have been. `voice` is who spoke, if not the first choice."""
        self._drawn -= characters
        self._billed += characters
        voice = voice or self._voice
        self._charges[voice] = self._charges.get(voice, Charge()).plus(characters, units)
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
        needed = self._undrawn + self._drawn + self._billed
        refund, self._held = self._held - needed, needed
        self.account.spent -= refund
        if needed == self._billed:
            self.account.settle(self._entry, refund, self._charges)
        elif refund:
            self.account.lower(self._entry, refund, needed)
