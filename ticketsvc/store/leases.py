"""Shares each provider key's connections among instances.

An instance says what it holds and how many connections it has work for, and renews that every second.
It is granted only what nobody holds, and told to give up whatever is part of another's fair share.
Keys are known here only by a fingerprint.
"""

from collections import Counter
from typing import NamedTuple

from ticketsvc.store.batch import Batch, Later
from ticketsvc.store.database import Database

LEASE_SECONDS = 5
_TURN_SECONDS = 8


class Holding(NamedTuple):
    held: int
    allowed: int
    """The key's limit as this instance knows it, which may be one that it has learnt."""


class Grant(NamedTuple):
    slots: dict[str, int]
    """For each key, how many connections this instance may have open."""
    ceilings: dict[str, int]
    """For each key, how many it could have without another instance giving any up."""
    keep: int
    """How many it may keep in all."""
    elsewhere: dict[str, int]


class _Lease(NamedTuple):
    fingerprint: str
    instance: str
    held: int
    allowed: int
    wanted: int


async def renew(database: Database, instance: str, holdings: dict[str, Holding], wanted: int, extra: int) -> Grant:
    """`wanted` connections have work waiting, and count against others. `extra` more are asked for now.

    It first claims what it would get if it were alone, which takes one round trip and is usually right. If the others'
    leases, which come back with the answer, call for something else, it claims that instead.
    """

    def share_with(others: list[_Lease]) -> Grant:
        return _share(instance, holdings, wanted, extra, others, int(database.now() / _TURN_SECONDS))

    grant = share_with([])
    for _ in range(2):
        claimed, others = await database.write.urgently(_claim, instance, holdings, wanted, grant.slots)
        grant = share_with(others)
        if grant.slots == claimed:
            break
    return grant._replace(slots={key: min(slots, claimed[key]) for key, slots in grant.slots.items()})


def _claim(
    batch: Batch, instance: str, holdings: dict[str, Holding], wanted: int, slots: dict[str, int]
) -> Later[tuple[dict[str, int], list[_Lease]]]:
    """Answers the slots that it got, and the others' leases. It gets no new slots of a key that lacks room for them."""
    batch.change("DELETE FROM leases WHERE instance = ? OR expires_at < ?", instance, batch.now)
    if wanted or any(slots.values()):
        for key, holding in holdings.items():
            batch.change(
                "INSERT INTO leases SELECT :key, :instance,"
                " CASE WHEN coalesce(sum(held), 0) + :slots > :allowed OR sum(held) + :slots > min(allowed)"
                " THEN :held ELSE :slots END, :allowed, :wanted, :expires_at FROM leases WHERE fingerprint = :key",
                key=key,
                instance=instance,
                slots=slots[key],
                wanted=wanted,
                expires_at=batch.now + LEASE_SECONDS,
                **holding._asdict(),
            )
    rows = batch.rows(f"SELECT {', '.join(_Lease._fields)} FROM leases")

    def outcome() -> tuple[dict[str, int], list[_Lease]]:
        leases = [lease for lease in map(_Lease._make, rows()) if lease.fingerprint in holdings]
        claimed = dict.fromkeys(holdings, 0) | {own.fingerprint: own.held for own in leases if own.instance == instance}
        return claimed, [lease for lease in leases if lease.instance != instance]

    return outcome


def _share(
    instance: str, holdings: dict[str, Holding], wanted: int, extra: int, others: list[_Lease], turn: int
) -> Grant:
    limits = {key: holding.allowed for key, holding in holdings.items()}
    elsewhere: Counter[str] = Counter()
    wants = {instance: wanted}
    for lease in others:
        limits[lease.fingerprint] = min(limits[lease.fingerprint], lease.allowed)
        elsewhere[lease.fingerprint] += lease.held
        wants[lease.instance] = lease.wanted

    shares = fair_shares(sum(limits.values()), wants, turn)
    keep = sum(limits.values()) - sum(share for other, share in shares.items() if other != instance)
    ceilings = {key: max(0, limit - elsewhere[key]) for key, limit in limits.items()}
    slots = {key: holding.held for key, holding in holdings.items()}
    for _ in range(min(extra, keep - sum(slots.values()))):
        roomiest = max(slots, key=lambda key: ceilings[key] - slots[key])
        slots[roomiest] += slots[roomiest] < ceilings[roomiest]
    return Grant(slots, ceilings, keep, dict(elsewhere))


def fair_shares(total: int, wants: dict[str, int], turn: int) -> dict[str, int]:
    """Deals connections out one at a time. The first to be dealt changes each turn, so nobody starves."""
    order = sorted(wants)
    first = turn % len(order)
    order = order[first:] + order[:first]
    shares = dict.fromkeys(order, 0)
    while total and (order := [instance for instance in order if shares[instance] < wants[instance]]):
        for instance in order[:total]:
            shares[instance] += 1
        total -= min(total, len(order))
    return shares
