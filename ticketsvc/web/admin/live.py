"""What the admin page shows of this instance, from memory. static/admin/types.d.ts has the same shapes."""

from typing import Any

from ticketsvc.protocol.fields import Fields
from ticketsvc.providers.provider import LaneStatus
from ticketsvc.runtime import Runtime
from ticketsvc.scheduling.router import ProviderStatus

_LISTED = 20


async def live(runtime: Runtime, query: Fields) -> object:
    sessions, providers = runtime.gate.sessions_by_subject, runtime.router.status()
    return {
        "sessions": sessions.total(),
        "listeners": runtime.readings.listeners.recent,
        "queue": sum(provider.queue for provider in providers),
        "subjects": [
            {"app": app, "subject": subject, "sessions": count}
            for (app, subject), count in sessions.most_common(_LISTED)
        ],
        "subject_count": len(sessions),
        "providers": [_provider(provider) for provider in providers],
        "faults": _faults(providers),
    }


def _provider(provider: ProviderStatus) -> dict[str, Any]:
    return {
        "name": provider.name,
        "outage": provider.outage,
        "stand_in": provider.stand_in,
        "lanes": [
            {"name": _name_of(lanes, provider), "busy": lanes.busy, "open": lanes.open, "limit": lanes.limit}
            for lanes in provider.lanes
        ],
    }


def _faults(providers: list[ProviderStatus]) -> list[dict[str, Any]]:
    faults: list[dict[str, Any]] = [
        {
            "at": at,
            "provider": provider.name,
            "lanes": _name_of(lanes, provider),
            "detail": fault.detail,
            "code": fault.code,
        }
        for provider in providers
        for lanes in provider.lanes
        for at, fault in lanes.recent_faults
    ]
    return sorted(faults, key=lambda fault: -fault["at"])[:_LISTED]


def _name_of(lanes: LaneStatus, provider: ProviderStatus) -> str:
    has_several_keys = any(other.key != lanes.key for other in provider.lanes)
    return lanes.kind.capitalize() + (f", key {lanes.key}" if has_several_keys else "")
