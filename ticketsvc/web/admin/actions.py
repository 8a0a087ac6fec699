"""What the operator can do from the admin page. Each action is logged, and holds on every instance."""

import datetime

from ticketsvc.access.claims import read_subject
from ticketsvc.config import values
from ticketsvc.errors import SetupError, invalid
from ticketsvc.protocol.fields import Fields, required
from ticketsvc.runtime import Runtime
from ticketsvc.store import budgets, credentials, reports
from ticketsvc.store.batch import Batch
from ticketsvc.store.periods import DayRange, Period
from ticketsvc.store.readings import no_such_reading
from ticketsvc.telemetry import logs
from ticketsvc.web import tickets

_EVERY_DAY = DayRange(str(datetime.date.min), str(datetime.date.max))


async def set_budgets(runtime: Runtime, fields: Fields) -> object:
    app, wanted = _read_own_app(fields), {period: _read_budget(fields, period) for period in Period}

    def set_both(batch: Batch) -> None:
        for period, characters in wanted.items():
            budgets.set_for_app(batch, app, period, characters)

    await runtime.database.write(set_both)
    logs.info(
        "admin_action",
        action="set_budgets",
        app=app,
        daily_chars=wanted[Period.DAY],
        monthly_chars=wanted[Period.MONTH],
    )
    return {}


async def create_key(runtime: Runtime, fields: Fields) -> object:
    app = _read_own_app(fields)
    key = await runtime.database.write(credentials.create_key, app)
    logs.info("admin_action", action="create_key", app=app)
    return {"key": key}


async def revoke_key(runtime: Runtime, fields: Fields) -> object:
    key_id = required(fields.identifier("id"), "id")
    if await runtime.gate.revoker.revoke_key(key_id) is None:
        raise invalid("No key has that id.")
    logs.info("admin_action", action="revoke_key", id=key_id)
    return {}


async def revoke_subject(runtime: Runtime, fields: Fields) -> object:
    app, subject = required(fields.identifier("app"), "app"), required(read_subject(fields), "subject")
    ended = await runtime.gate.revoker.revoke_subject(app, subject)
    logs.info("admin_action", action="revoke_subject", app=app, subject=subject)
    return {**ended._asdict(), "apps": await _apps_of(runtime, subject)}


async def erase_subject(runtime: Runtime, fields: Fields) -> object:
    """The log is not told whom."""
    app, subject = required(fields.identifier("app"), "app"), required(read_subject(fields), "subject")
    apps = await _apps_of(runtime, subject)
    ended = await tickets.erase(runtime, app, subject)
    logs.info("admin_action", action="erase_subject", app=app)
    return {**ended._asdict(), "apps": apps}


async def delete_reading(runtime: Runtime, fields: Fields) -> object:
    app, reading_id = required(fields.identifier("app"), "app"), required(fields.identifier("id"), "id")
    if not await runtime.readings.delete(app, reading_id):
        raise no_such_reading()
    logs.info("admin_action", action="delete_reading", app=app, id=reading_id)
    return {}


async def _apps_of(runtime: Runtime, subject: str) -> list[str]:
    """Those in which it has spoken, so that a mistyped subject or a wrong app doesn't pass for a success."""
    usage = await runtime.database.report(reports.usage, None, subject, _EVERY_DAY)
    return sorted({day["app"] for day in usage["days"]})


def _read_budget(fields: Fields, period: Period) -> int | None:
    try:
        return values.budget(fields.values.get(f"{period.adjective}_chars"))
    except ValueError as error:
        raise invalid(f"The {period.adjective} budget must be {error}.") from None


def _read_own_app(fields: Fields) -> str:
    """The name of an app that can have keys and a budget, which the playground can't."""
    app = required(fields.string("app", 256), "app").strip()
    try:
        credentials.check_app_name(app)
    except SetupError as error:
        raise invalid(str(error)) from None
    return app
