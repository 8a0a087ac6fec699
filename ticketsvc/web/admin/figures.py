"""What the admin page shows of the database. static/admin/types.d.ts has the same shapes."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from ticketsvc.config.settings import Settings
from ticketsvc.protocol.fields import Fields
from ticketsvc.readings.catalog import ListQuery, Summary
from ticketsvc.runtime import Runtime
from ticketsvc.store import credentials, ledger, reports
from ticketsvc.store.periods import Period

_LISTED_SUBJECTS = 50
_DAYS_OF_PRICES = 90


async def spending(runtime: Runtime, query: Fields) -> object:
    days, report = _days(runtime, int(query.choice("days", ("7", "30", "90")) or 30)), runtime.database.report
    spent = await report(reports.app_days, days[0], days[-1])
    service, *apps = await _budgets(runtime, days[-1])
    keys = await report(credentials.active_keys)
    return {
        "days": days,
        "spent": [{"day": each.day, "app": each.app, "characters": each.characters} for each in spent],
        "saved": await report(reports.savings, days[0]),
        "service": service,
        "apps": apps,
        "providers": _by_provider(runtime.settings, spent),
        "keys": [{"id": key.id, "app": key.app, "created_at": key.created_at} for key in keys],
        "currency": runtime.settings.currency,
    }


async def subjects(runtime: Runtime, query: Fields) -> object:
    days, settings = _days(runtime, int(query.choice("days", ("1", "7", "30")) or 1)), runtime.settings
    top = await runtime.database.report(reports.top_subjects, days[0], days[-1], None, _LISTED_SUBJECTS + 1)
    listed = [
        {
            "subject": it.subject,
            "app": it.app,
            "characters": it.characters,
            "cost": _cost(settings, it.units_by_provider),
        }
        for it in top[:_LISTED_SUBJECTS]
    ]
    return {"subjects": listed, "has_more": len(top) > len(listed), "currency": settings.currency}


async def readings(runtime: Runtime, query: Fields) -> object:
    """A reading counts characters and not units, so it is priced as its provider's other speech has been."""
    days, settings = _days(runtime, _DAYS_OF_PRICES), runtime.settings
    page = await runtime.readings.catalog.page(None, ListQuery.parse(query))
    providers = _by_provider(settings, await runtime.database.report(reports.app_days, days[0], days[-1]))
    prices = {
        it["name"]: it["cost"] / it["characters"] for it in providers if it["cost"] is not None and it["characters"]
    }

    def listed(summary: Summary) -> dict[str, Any]:
        reading = summary.reading
        price = prices.get(ledger.provider_of(settings.voice_names.from_stored(reading.voice)))
        return summary.as_fields() | {"app": reading.app, "cost": None if price is None else price * reading.paid}

    return {"readings": list(map(listed, page.readings)), "next": page.next, "currency": settings.currency}


async def _budgets(runtime: Runtime, day: str) -> list[dict[str, Any]]:
    """The service's, and then every app's, even one with no key that has been silent all month."""
    apps = [reports.SERVICE, *sorted(await runtime.database.report(reports.app_names))]
    budgets: dict[str, dict[str, Any]] = {app: {} for app in apps}
    for period in Period:
        for app, budget, spent in await runtime.alerts.standings(day, period):
            budgets.setdefault(app, {})[period.value] = {"budget": budget, "spent": spent}
    idle = {period.value: {"budget": None, "spent": 0} for period in Period}
    return [{"app": app, **idle, **periods} for app, periods in budgets.items()]


def _by_provider(settings: Settings, spent: list[reports.AppDay]) -> list[dict[str, Any]]:
    """Those that are listed, and then any that spoke before they were taken off the list."""
    listed = {name: provider for provider in settings.providers for name in provider.names}
    characters = Counter({provider.name: 0 for provider in settings.providers})
    units: Counter[str] = Counter()
    for day in spent:
        name = listed[day.provider].name if day.provider in listed else day.provider
        characters[name] += day.characters
        units[name] += day.units
    return [
        {
            "name": name,
            "unit": listed[name].unit if name in listed else "units",
            "price": settings.price_of(name),
            "characters": characters[name],
            "units": units[name],
            "cost": _cost(settings, {name: units[name]}),
        }
        for name in characters
    ]


def _cost(settings: Settings, units: Mapping[str, int]) -> float | None:
    """Of the units of those providers that have a price."""
    costs = [count * price / 1e6 for name, count in units.items() if (price := settings.price_of(name)) is not None]
    return sum(costs) if costs else None


def _days(runtime: Runtime, count: int) -> list[str]:
    """That many, ending today."""
    now = runtime.database.now()
    return [reports.day_before(now, days) for days in reversed(range(count))]
