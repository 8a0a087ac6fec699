"""What the operator can do from the admin page. Each action is logged, and holds on every instance."""

from ticketsvc.access.claims import read_subject
from ticketsvc.config import values
from ticketsvc.errors import SetupError, invalid
from ticketsvc.protocol.fields import Fields, required
from ticketsvc.runtime import Runtime
from ticketsvc.store import budgets, credentials
from ticketsvc.store.periods import Period
from ticketsvc.store.readings import no_such_reading
from ticketsvc.telemetry import logs


async def set_budget(runtime: Runtime, fields: Fields) -> object:
    app = _read_own_app(fields)
    try:
        budget = values.budget(fields.values.get("daily_chars"))
    except ValueError as error:
        raise invalid(f"A budget must be {error}.") from None
    await runtime.database.write(budgets.set_for_app, app, Period.DAY, budget)
    logs.info("admin_action", action="set_budget", app=app, daily_chars=budget)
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
    await runtime.gate.revoker.revoke_subject(app, subject)
    logs.info("admin_action", action="revoke_subject", app=app, subject=subject)
    return {}


async def revoke_reading(runtime: Runtime, fields: Fields) -> object:
    app, reading_id = required(fields.identifier("app"), "app"), required(fields.identifier("id"), "id")
    if not await runtime.readings.delete(app, reading_id):
        raise no_such_reading()
    logs.info("admin_action", action="revoke_reading", app=app, id=reading_id)
    return {}


def _read_own_app(fields: Fields) -> str:
    """The name of an app that can have keys and a budget, which the playground can't."""
    app = required(fields.string("app", 256), "app").strip()
    try:
        credentials.check_app_name(app)
    except SetupError as error:
        raise invalid(str(error)) from None
    return app
