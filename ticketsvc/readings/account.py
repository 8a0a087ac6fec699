"""Charges a reading's speech to its app and subject, and to the address that asked for it."""

from ticketsvc.access.claims import Claims
from ticketsvc.billing.account import Account
from ticketsvc.billing.meter import Meter
from ticketsvc.store.readings import Reading


class ReadingAccount(Account):
    def __init__(self, meter: Meter, reading: Reading, payer: str | None = None) -> None:
        claims = Claims(
            reading.app,
            None,
            subject=reading.subject,
            daily_chars=reading.daily_chars,
            monthly_chars=reading.monthly_chars,
            renews_on=reading.renews_on,
            cache=False,  # stored audio needs no second copy there, where it would outlive a deletion
        )
        super().__init__(meter, claims, None, listener=payer)
        self._lost = 0

    @property
    def cost(self) -> int:
        """All that the app was charged. `spent` leaves out the attempts that were lost and tried again."""
        return self.spent + self._lost

    async def count_loss(self, voice: str, characters: int) -> bool:
        if is_counted := await super().count_loss(voice, characters):
            self._lost += characters
        return is_counted
