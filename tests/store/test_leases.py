"""Sharing a key's connections among instances, on both databases."""

import asyncio

from ticketsvc.store import leases
from ticketsvc.store.leases import Holding


async def test_leases_never_exceed_a_key_and_move_to_where_they_are_wanted(database, sql):
    async def renew(instance, held, wanted, extra=0, allowed=4):
        grant = await leases.renew(database, instance, {"key": Holding(held, allowed)}, wanted, extra)
        assert sql.value("SELECT held FROM leases WHERE instance = ?", instance) == grant.slots["key"]
        return grant.slots["key"], grant.keep

    assert await renew("a", 0, 9, extra=9) == (4, 4)
    assert await renew("b", 0, 9, extra=9) == (0, 2)
    assert await renew("a", 4, 9) == (4, 2)
    assert await renew("a", 2, 9, extra=9) == (2, 2)
    assert await renew("b", 0, 9, extra=9) == (2, 2)
    assert await renew("b", 2, 0, allowed=3) == (2, 0)
    sql.change("UPDATE leases SET expires_at = 0 WHERE instance = 'b'")
    assert await renew("a", 2, 9, extra=9) == (4, 4)


async def test_instances_that_race_get_no_more_than_the_keys_allow(database):
    holdings = {"one": Holding(0, 3), "two": Holding(0, 2)}
    grants = await asyncio.gather(*(leases.renew(database, f"{n}", holdings, 2, 2) for n in range(8)))
    assert 0 < sum(grant.slots["one"] for grant in grants) <= 3
    assert sum(grant.slots["two"] for grant in grants) <= 2


def test_with_more_instances_than_connections_each_gets_a_turn():
    wants = dict.fromkeys("abcde", 5)
    turns = [leases.fair_shares(2, wants, turn) for turn in range(5)]
    assert {sum(shares.values()) for shares in turns} == {2}
    assert {sum(shares[instance] for shares in turns) for instance in wants} == {2}
