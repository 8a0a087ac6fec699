"""This instance's copy of the app keys and revocations, so that checking a credential costs no query."""

import asyncio
import contextlib
import math
from collections.abc import Callable

from cachetools import TTLCache

from ticketsvc.access.claims import Claims
from ticketsvc.access.pseudonyms import pseudonym
from ticketsvc.errors import Code, Refusal
from ticketsvc.plumbing.paced import Paced
from ticketsvc.store import changes, credentials
from ticketsvc.store.changes import POLL_SECONDS, AppKey, Changes, Revocation
from ticketsvc.store.credentials import REVOCATION_SECONDS, Revocable
from ticketsvc.store.database import Database, DatabaseUnavailable

_NEWS_SECONDS = 5
"""Every instance knows of a revocation within this time."""


class Directory:
    def __init__(self, database: Database, secret: str) -> None:
        self.revision = 0
        self.on_change: Callable[[], None] = lambda: None
        self.on_erasure: Callable[[str], None] = lambda subjects_pseudonym: None
        self._secret = secret
        self._database = database
        self._keys: dict[str, AppKey] = {}
        self._pronunciations: dict[str, int] = {}
        self._revoked_keys: set[str] = set()
        self._revocations: TTLCache[tuple[str, str, str | None], Revocation] = TTLCache(math.inf, REVOCATION_SECONDS)
        self.refresh = Paced(self._read_changes, gap=0.02)

    def find_key(self, token: str) -> AppKey | None:
        return self._keys.get(credentials.key_digest(token))

    def pronunciations_revision(self, app: str) -> int:
        """It rises when the app's list changes, on any instance. 0 if the app has never had one."""
        return self._pronunciations.get(app, 0)

    def refusal_for(self, claims: Claims) -> Refusal | None:
        if claims.key_id in self._revoked_keys:
            return Refusal(Code.UNAUTHORIZED, "The app key has been revoked.")
        if claims.ticket_id and self._revocations:
            for kind, target in (
                (Revocable.TICKET, claims.ticket_id),
                (Revocable.SUBJECT, claims.subject),
                (Revocable.ERASURE, claims.subject and pseudonym(self._secret, claims.app, claims.subject)),
                (Revocable.APP, ""),
            ):
                revocation = self._revocations.get((claims.app, kind, target))
                if revocation and _covers(revocation, claims):
                    return Refusal(Code.UNAUTHORIZED, "The ticket has been revoked.")
        return None

    async def _read_changes(self) -> None:
        self._apply(await self._database.news(changes.since, self.revision))

    async def maintain(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            with contextlib.suppress(DatabaseUnavailable):
                await self.refresh()

    def _apply(self, news: Changes) -> None:
        if news.revision == self.revision:
            return
        self.revision = max(self.revision, news.revision)
        for app, revision in news.pronunciations.items():
            self._pronunciations[app] = max(revision, self.pronunciations_revision(app))
        for key in news.keys:
            self._keys[key.digest] = key
            if key.revoked_at is not None:
                self._revoked_keys.add(key.id)
        for revocation in news.revocations:
            scope = revocation.app, revocation.kind, revocation.target
            known = self._revocations.get(scope, revocation)
            self._revocations[scope] = revocation._replace(
                revoked_at=max(known.revoked_at, revocation.revoked_at),
                revision=max(known.revision, revocation.revision),
            )
            if revocation.kind == Revocable.ERASURE:
                self.on_erasure(revocation.target)
        self.on_change()


def _covers(revocation: Revocation, claims: Claims) -> bool:
    """Whether the ticket came before the revocation. Revisions say so where they can, since a clock can be set back."""
    if revocation.kind == Revocable.TICKET:
        return True
    seconds_after = claims.issued_at - revocation.revoked_at
    if claims.revision is None:
        return seconds_after <= 0
    # Another instance may have issued the ticket just after the revocation, before it had the news.
    return claims.revision < revocation.revision and not 0 < seconds_after < _NEWS_SECONDS
