"""Shares each provider key's connections among instances.

An instance says what it holds and how many connections it has work for, and renews that every second.
It is granted only what nobody holds, and told to give up whatever is part of another's fair share.
Keys are known here only by a fingerprint.
"""

from collections import Counter
from typing import NamedTuple

from ticketsvc.store.drivers import Sql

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


def renew(sql: Sql, instance: str, holdings: dict[str, Holding], wanted: int, extra: int) -> Grant:
    """`wanted` connections have work waiting, and count against others. `extra` more are asked for now."""
    sql.change("DELETE FROM leases WHERE instance = ? OR expires_at < ?", instance, sql.now)
    limits = {key: holding.allowed for key, holding in holdings.items()}
    elsewhere: Counter[str] = Counter()
    wants = {instance: wanted}
    for key, other, held, allowed, other_wanted in sql.rows(
        "SELECT fingerprint, instance, held, allowed, wanted FROM leases"
    ):
        if key in holdings:
            limits[key] = min(limits[key], allowed)
            elsewhere[key] += held
            wants[other] = other_wanted

    shares = fair_shares(sum(limits.values()), wants, int(sql.now / _TURN_SECONDS))
    keep = sum(limits.values()) - sum(share for other, share in shares.items() if other != instance)
    ceilings = {key: max(0, limit - elsewhere[key]) for key, limit in limits.items()}
    slots = {key: holding.held for key, holding in holdings.items()}
    for _ in range(min(extra, keep - sum(slots.values()))):
        roomiest = max(slots, key=lambda key: ceilings[key] - slots[key])
        slots[roomiest] += slots[roomiest] < ceilings[roomiest]

    if wanted or any(slots.values()):
        for key, holding in holdings.items():
            row = (key, instance, slots[key], holding.allowed, wanted, sql.now + LEASE_SECONDS)
            sql.change("INSERT INTO leases VALUES (?, ?, ?, ?, ?, ?)", *row)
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
