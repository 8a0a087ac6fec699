"""The service as one object, to run alone or to mount in another app."""

import contextlib
from collections.abc import AsyncIterable, AsyncIterator, Sequence
from datetime import date
from typing import Any

from starlette.requests import HTTPConnection
from starlette.routing import BaseRoute, Mount

from ticketsvc.config.settings import Settings
from ticketsvc.errors import SetupError
from ticketsvc.protocol.fields import Fields
from ticketsvc.runtime import Runtime
from ticketsvc.store.credentials import check_app_name
from ticketsvc.web import link_privacy, readings, tickets
from ticketsvc.web.addresses import base_url
from ticketsvc.web.app import NOT_STARTED, App


class TicketService:
    def __init__(self, settings: Settings, *, app_name: str = "embedded") -> None:
        """`app_name` is the app that `issue()` and `read()` act for, in budgets, the ledger and revocations."""
        check_app_name(app_name)
        self.settings = settings
        self.app = App(settings, self.lifespan)
        self._app_name = app_name

    @contextlib.asynccontextmanager
    async def lifespan(self, app: object = None) -> AsyncIterator[None]:
        link_privacy.hide_in_uvicorns_log()
        try:
            async with Runtime.running(self.settings) as self.app.runtime:
                yield
        finally:
            self.app.runtime = None

    async def issue(self, request: HTTPConnection, **claims: Any) -> dict[str, Any]:
        """Takes the fields of `POST /v1/tickets` and returns its reply. Raises Refusal for a bad field."""
        return tickets.issue(self._runtime, Fields(claims), self._app_name, None, self._base(request))

    async def read(self, request: HTTPConnection, text: str | AsyncIterable[str], **fields: Any) -> dict[str, Any]:
        """Takes the fields of `POST /v1/readings` and returns its reply. Raises Refusal for a bad field.

        An async iterable makes an open reading, which is fed from it in the background.
        """
        runtime, base = self._runtime, self._base(request)
        if not isinstance(text, AsyncIterable):
            return await readings.create(runtime, Fields(fields | {"text": text}), self._app_name, base)
        return await readings.create(runtime, Fields(fields | {"open": True}), self._app_name, base, source=text)

    async def delete_reading(self, reading_id: str) -> None:
        await self._runtime.readings.delete(self._app_name, readings.checked_id(reading_id))

    async def revoke_ticket(self, ticket_id: str) -> None:
        await tickets.revoke_ticket_id(self._runtime, self._app_name, ticket_id)

    async def revoke_subject(self, subject: str | int) -> None:
        await tickets.revoke_subject_in(self._runtime, self._app_name, Fields({"subject": subject}))

    async def erase(self, subject: str | int) -> None:
        """Revokes the subject, deletes its readings and cached audio, and takes its id out of the database."""
        await tickets.erase(self._runtime, self._app_name, subject)

    async def usage(
        self, subject: str | int | None = None, *, from_: date | str | None = None, **fields: Any
    ) -> dict[str, Any]:
        """Takes the fields of `GET /v1/usage` and returns its reply. Raises Refusal for a bad field."""
        return await tickets.usage(self._runtime, self._app_name, Fields({"subject": subject, "from": from_} | fields))

    async def drain(self, seconds: float | None = None) -> None:
        """Takes no more sessions, and returns once those that are open have had their accepted segments.

        They get `seconds` for that, or DRAIN_SECONDS.
        """
        await self._runtime.drain(seconds)

    @property
    def _runtime(self) -> Runtime:
        if self.app.runtime is None:
            raise RuntimeError(NOT_STARTED)
        return self.app.runtime

    def _base(self, request: HTTPConnection) -> str:
        return self.settings.public_url or base_url(request, self.settings, self._prefix(request))

    def _prefix(self, request: HTTPConnection) -> str:
        scope = request.scope
        path = self._find_mount(getattr(scope.get("router"), "routes", ()))
        if path is None:
            raise SetupError("Can't tell where tts.app is served. Mount it in this app, or set TICKETSVC_PUBLIC_URL.")
        return str(scope.get("app_root_path", scope.get("root_path", ""))).rstrip("/") + path

    def _find_mount(self, routes: Sequence[BaseRoute]) -> str | None:
        if routes is self.app.routes:
            return ""
        for route in routes:
            if isinstance(route, Mount) and "{" not in route.path:
                below = self._find_mount(route.routes)
                if below is not None:
                    return route.path + below
        return None
