"""Checks credentials, and keeps the list of open sessions and HTTP syntheses."""

import asyncio
import contextlib
import math
import time
from collections import Counter
from typing import Protocol

from cachetools import FIFOCache

from ticketsvc.access.admin_login import AdminLogin
from ticketsvc.access.claims import Claims
from ticketsvc.access.directory import Directory
from ticketsvc.access.revoker import Revoker
from ticketsvc.access.throttles import PerMinute, UnauthenticatedSockets
from ticketsvc.access.tickets import TicketSigner
from ticketsvc.config.settings import Settings
from ticketsvc.errors import Code, Refusal
from ticketsvc.plumbing.paced import Paced
from ticketsvc.store import budgets, credentials
from ticketsvc.store.batch import Batch, Later
from ticketsvc.store.changes import REVISION
from ticketsvc.store.credentials import KEY_PREFIX
from ticketsvc.store.database import Database, DatabaseUnavailable
from ticketsvc.telemetry import logs

_SWEEP_SECONDS = 0.05
_LONGEST_BACKLOG = 1
"""In seconds. Newcomers are turned away well before the database is too slow for those who are in."""
_ADMITTED_DESPITE_BACKLOG = 2
"""Of each app at a time, so that one app's flood doesn't shut the others out."""


class OpenSession(Protocol):
    """A WebSocket session, or an HTTP synthesis, which counts as one."""

    def abort(self, refusal: Refusal) -> None: ...

    def wind_up(self, refusal: Refusal) -> None:
        """Ends once what it has accepted is delivered."""


def restarting() -> Refusal:
    return Refusal(Code.RESTARTING, "The service is restarting. Reconnect with a new ticket.")


def _ticket_used() -> Refusal:
    return Refusal(Code.TICKET_USED, "The ticket has been used. Get a new one.")


class Gate:
    def __init__(self, settings: Settings, database: Database) -> None:
        self.signer = TicketSigner(settings.secret, settings.old_secrets)
        self.directory = Directory(database, settings.secret)
        self.directory.on_change = self._plan_sweep
        self.unauthenticated = UnauthenticatedSockets(
            settings.max_unauthenticated_per_address, max(settings.max_sessions, 10_000)
        )
        self.anonymous_tickets = PerMinute(settings.playground_tickets_per_minute)
        self.admin_login = AdminLogin(settings.admin_token)
        self.sessions: dict[OpenSession, Claims] = {}
        self.revoker = Revoker(settings, database, self.directory, self.sessions.values())
        self.try_database = Paced(self._try_database, gap=0.2)
        self._drain_ends_at = math.inf
        self._settings = settings
        self._database = database
        self._failed_logins = PerMinute(settings.failed_logins_per_minute)
        self._arrivals = PerMinute(60 * settings.max_sessions_per_subject)
        self._being_admitted: Counter[str] = Counter()
        self._recent_tickets: FIFOCache[str, None] = FIFOCache(20_000)
        self.sessions_by_subject: Counter[tuple[str, str | None]] = Counter()
        self._emptied = asyncio.Event()
        self._sweep: asyncio.TimerHandle | None = None

    @property
    def is_draining(self) -> bool:
        return self._drain_ends_at < math.inf

    @property
    def drain_seconds_left(self) -> float:
        return max(0, self._drain_ends_at - time.monotonic())

    async def identify(self, token: str | None, address: str, *, tickets: bool = True) -> Claims:
        """Spends nothing. Past the limit of failed logins a bad credential costs no query; a good one still works."""
        try:
            if not token:
                raise Refusal(Code.UNAUTHORIZED, "A credential is required, as a bearer token or in an auth event.")
            if token.startswith(KEY_PREFIX):
                claims = await self._identify_key(token, address)
            elif tickets:
                claims = self.signer.read(token, self._database.now())
            else:
                raise Refusal(Code.UNAUTHORIZED, f"This route needs an app key, which starts with {KEY_PREFIX}.")
            self._check_revocation(claims)
        except Refusal as refusal:
            if refusal.code is Code.UNAUTHORIZED:
                self._failed_logins.count(address, "Too many failed logins from this address, and this one failed too.")
            raise
        return claims

    async def admit(self, claims: Claims, session: OpenSession) -> int | None:
        """Spends the ticket, and returns what is left of its tightest daily or monthly budget.

        The caller must `leave`, whether or not this succeeds.
        """
        if claims.ticket_id in self._recent_tickets:  # a replay takes neither a place nor the database's lock
            raise _ticket_used()
        if self._being_admitted[claims.app] >= _ADMITTED_DESPITE_BACKLOG:
            self._database.write.check_backlog(_LONGEST_BACKLOG)
        self._take_place(claims, session)
        self._being_admitted[claims.app] += 1
        try:
            revision, remaining = await self._spend(claims)
        finally:
            self._being_admitted[claims.app] -= 1
        if revision > self.directory.revision:
            await self.directory.refresh()
        self._check_revocation(claims)
        if session in self.sessions:  # any later revocation covers it, whatever the clocks say
            self.sessions[session] = claims._replace(issued_at=0, revision=self.directory.revision)
        return remaining

    def leave(self, session: OpenSession) -> None:
        if claims := self.sessions.pop(session, None):
            subject = claims.app, claims.subject
            self.sessions_by_subject[subject] -= 1
            if not self.sessions_by_subject[subject]:
                del self.sessions_by_subject[subject]
            if self.is_draining and not self.sessions:
                self._emptied.set()

    async def drain(self, seconds: float) -> None:
        """Returns once everyone has left. A later call waits too, and may bring the end forward."""
        was_draining = self.is_draining
        self._drain_ends_at = min(self._drain_ends_at, time.monotonic() + seconds)
        if not was_draining:
            logs.info("draining", sessions=len(self.sessions))
            for session in list(self.sessions):
                session.wind_up(restarting())
        await self._wait_until_empty(self.drain_seconds_left)
        for session in list(self.sessions):
            session.abort(restarting())
        await self._wait_until_empty(1)

    async def _try_database(self) -> None:
        await self._database.write.urgently(credentials.try_writing)  # an instance that is merely busy is ready

    async def _spend(self, claims: Claims) -> tuple[int, int | None]:
        if claims.ticket_id is None:
            return await self._database.read(_admit, claims, self._settings)
        self._recent_tickets[claims.ticket_id] = None
        try:
            return await self._database.write(_admit, claims, self._settings)
        except (DatabaseUnavailable, asyncio.CancelledError):  # it may be unspent, and only the database can tell
            self._recent_tickets.pop(claims.ticket_id, None)
            raise

    async def _identify_key(self, token: str, address: str) -> Claims:
        key = self.directory.find_key(token)
        if key is None and not self._failed_logins.is_over(address):  # it may have been made a moment ago
            await self.directory.refresh()
            key = self.directory.find_key(token)
        if key is None:
            raise Refusal(Code.UNAUTHORIZED, "The app key is not known.")
        return Claims(key.app, key.id)

    def _check_revocation(self, claims: Claims) -> None:
        if refusal := self.directory.refusal_for(claims):
            raise refusal

    def _take_place(self, claims: Claims, session: OpenSession) -> None:
        if self.is_draining:
            raise restarting()
        # Anonymous visitors leave half of the places to apps.
        if len(self.sessions) >= self._settings.max_sessions / (2 if claims.is_anonymous else 1):
            raise Refusal(Code.BUSY, "The service has as many sessions as it can take. Try again shortly.")
        most = self._settings.max_sessions_per_subject
        if claims.subject and self.sessions_by_subject[claims.app, claims.subject] >= most:
            raise Refusal(Code.RATE_LIMITED, f"This subject has {most:,} sessions open already. Close one.")
        if claims.subject:  # each one leaves a spent ticket in the database
            self._arrivals.count((claims.app, claims.subject), "This subject opens sessions too fast. Wait a minute.")
        self.sessions_by_subject[claims.app, claims.subject] += 1
        self.sessions[session] = claims

    def _plan_sweep(self) -> None:
        """One pass over the sessions serves a whole burst of revocations."""
        self._sweep = self._sweep or asyncio.get_running_loop().call_later(_SWEEP_SECONDS, self._end_revoked)

    def _end_revoked(self) -> None:
        self._sweep = None
        for session, claims in list(self.sessions.items()):
            if refusal := self.directory.refusal_for(claims):
                session.abort(refusal)

    async def _wait_until_empty(self, seconds: float) -> None:
        if self.sessions:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._emptied.wait(), seconds)


def _admit(batch: Batch, claims: Claims, settings: Settings) -> Later[tuple[int, int | None]]:
    """Brings the latest revision along, so that a revocation on another instance holds from the moment it is made."""
    was_unspent = credentials.spend_ticket(batch, claims.ticket_id, claims.expires_at) if claims.ticket_id else None
    tightest = budgets.tightest(batch, claims.budgets(settings))
    revision = batch.value(f"SELECT {REVISION}")

    def outcome() -> tuple[int, int | None]:
        if was_unspent and not was_unspent():
            raise _ticket_used()
        allowance = tightest()
        return revision(), allowance.remaining if allowance else None

    return outcome
