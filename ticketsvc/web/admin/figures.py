"""What the admin page shows. static/admin/types.d.ts has the same shapes."""

from typing import Any

from ticketsvc.config.settings import Settings
from ticketsvc.protocol.fields import Fields
from ticketsvc.runtime import Runtime
from ticketsvc.scheduling.router import ProviderStatus
from ticketsvc.store import credentials, reports

_LISTED = 20
_LISTED_READINGS = 50


async def spending(runtime: Runtime, query: Fields) -> object:
    days, report = _days(runtime, query.choice("days", ("7", "30", "90")) or "30"), runtime.database.report
    service, *apps = await runtime.alerts.standings(days[-1])
    keys = await report(credentials.active_keys)
    return {
        "days": days,
        "spent": [each._asdict() for each in await report(reports.app_days, days[0], days[-1])],
        "saved": await report(reports.savings, days[0]),
        "service": service._asdict(),
        "apps": [each._asdict() for each in await report(reports.with_idle_apps, apps)],
        "keys": [{"id": key.id, "app": key.app, "created_at": key.created_at} for key in keys],
        "price": _price(runtime.settings),
    }


async def subjects(runtime: Runtime, query: Fields) -> object:
    days = _days(runtime, query.choice("days", ("1", "7", "30")) or "1")
    top = await runtime.database.report(reports.top_subjects, days[0], days[-1], None, _LISTED)
    return {"subjects": [each._asdict() for each in top], "price": _price(runtime.settings)}


async def readings(runtime: Runtime, query: Fields) -> object:
    wanted = (query.string("find", 200) or "").strip()
    if "\0" in wanted:  # PostgreSQL can't be asked for it, and no title has it
        return []
    return [each._asdict() for each in await runtime.database.report(reports.find_readings, wanted, _LISTED_READINGS)]


async def live(runtime: Runtime, query: Fields) -> object:
    """This instance's, from memory."""
    sessions = runtime.gate.sessions_by_subject.most_common(_LISTED)
    providers = runtime.router.status()
    return {
        "sessions": len(runtime.gate.guests),
        "audience": runtime.readings.listeners.recent,
        "queue": sum(each.queue for each in providers),
        "subjects": [{"app": app, "subject": subject, "sessions": count} for (app, subject), count in sessions],
        "lanes": _lanes(providers),
        "faults": _faults(providers),
    }


def _lanes(providers: list[ProviderStatus]) -> list[dict[str, Any]]:
    return [
        {
            "name": f"{each.name} {lanes.kind}, key {lanes.key}",
            "busy": lanes.busy,
            "open": lanes.open,
            "limit": lanes.limit,
        }
        for each in providers
        for lanes in each.lanes
    ]


def _faults(providers: list[ProviderStatus]) -> list[dict[str, Any]]:
    faults: list[dict[str, Any]] = [
        {"at": at, "route": f"{each.name} {lanes.kind}", "key": lanes.key, "detail": fault.detail, "code": fault.code}
        for each in providers
        for lanes in each.lanes
        for at, fault in lanes.recent_faults
    ]
    return sorted(faults, key=lambda fault: -fault["at"])[:_LISTED]


def _days(runtime: Runtime, count: str) -> list[str]:
    """That many, ending today."""
    now = runtime.database.now()
    return [reports.day_before(now, days) for days in reversed(range(int(count)))]


def _price(settings: Settings) -> object:
    price = settings.price_per_million_units
    return None if price is None else {"per_million_units": price, "currency": settings.currency}
