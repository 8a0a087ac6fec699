"""Budgets, the ledger and its totals, on both databases."""

import asyncio
import calendar
import datetime
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ticketsvc.errors import Refusal
from ticketsvc.store import budgets, changes, credentials, ledger, pruning, reports
from ticketsvc.store.budgets import Budget
from ticketsvc.store.credentials import Revocable
from ticketsvc.store.ledger import Charge, Entry, Outcome, Payer, Saving, Savings
from ticketsvc.store.periods import DayRange, Period, range_around

ADA = Payer("shop", "ada", "pseudonym")
DAILY = Budget("subject", Period.DAY, 100, ("ada", "shop"))
NOON, DAY = calendar.timegm((2027, 2, 27, 12, 0, 0)), 86_400
EVER = DayRange("2000-01-01", "3000-01-01")


def spend(sql, characters, when=NOON, limits=(DAILY,), payer=ADA, voice="kitta/voice"):
    entry = Entry.new(payer, "ticket", voice, characters, when)
    sql.write(ledger.reserve, entry, limits)
    return entry


def by_day(sql, subject="ada"):
    return [(day["characters"], day["units"]) for day in sql.read(reports.usage, "shop", subject, EVER)["days"]]


def test_a_refund_goes_to_the_day_of_its_reservation_and_only_once(sql):
    refunded, kept = spend(sql, 50), spend(sql, 50)
    spend(sql, 100, NOON + DAY)
    for _ in range(2):
        sql.write(ledger.revise, refunded, Charge())
        sql.write(ledger.revise, kept, Charge(45, None, Outcome.RESERVED))
        sql.write(ledger.revise, kept, Charge(40, 20))
        sql.write(ledger.revise, Entry.new(ADA, None, "never reserved", 30, NOON), Charge())
    assert by_day(sql) == by_day(sql, None) == [(40, 20), (100, 0)]
    with pytest.raises(Refusal, match="subject's daily budget of 100"):
        spend(sql, 1, NOON + DAY)


def test_a_refused_reservation_takes_from_no_budget(sql):
    with pytest.raises(Refusal, match="service's"):
        spend(sql, 50, limits=[DAILY, Budget("service", Period.DAY, 49, ("", ""))])
    assert (sql.value("SELECT count(*) FROM ledger"), sql.value("SELECT count(*) FROM daily_totals")) == (0, 0)


async def test_a_crowd_fills_a_monthly_budget_exactly_across_a_midnight(database):
    await database.write(budgets.set_for_app, "shop", Period.MONTH, 1_000)
    limits = [Budget("app", Period.MONTH, None, ("", "shop"))]
    entries = [Entry.new(ADA, None, "voice", 7, NOON + DAY * (n % 2)) for n in range(300)]
    left = await asyncio.gather(*(database.write(ledger.reserve, e, limits) for e in entries), return_exceptions=True)
    assert sorted(each for each in left if not isinstance(each, Refusal)) == list(range(6, 1_000, 7))


def test_a_refusal_names_the_budget_that_renews_last_and_a_short_month_renews_on_its_last_day(sql):
    limits = [DAILY, Budget("subject", Period.MONTH, 150, DAILY.scope, renews_on=31)]
    spend(sql, 40, NOON - 27 * DAY, limits)  # 31 January
    spend(sql, 100, NOON - DAY, limits)
    with pytest.raises(Refusal, match="monthly budget of 150") as refused:
        spend(sql, 11, NOON - DAY, limits)
    assert (refused.value.period, time.gmtime(refused.value.renews_at)[:4]) == ("month", (2027, 2, 28, 0))
    spend(sql, 100, NOON + DAY, limits)


@given(st.dates(datetime.date(2000, 1, 1), datetime.date(2200, 1, 1)), st.integers(1, 31))
def test_months_leave_no_day_out_and_share_none(date, renews_on):
    month = range_around(str(date), Period.MONTH, renews_on)
    after = datetime.date.fromisoformat(month.last) + datetime.timedelta(1)
    assert str(date) in month.each_day()
    assert range_around(str(after), Period.MONTH, renews_on).first == str(after)
    assert after.day == min(renews_on, calendar.monthrange(after.year, after.month)[1])


def test_units_are_reported_by_provider(sql):
    for voice, charge in ("kitta/a", Charge(10, 5)), ("piper/amy", Charge(30, 30)), ("fish/b", Charge().plus(8, None)):
        sql.write(ledger.revise, spend(sql, 40, voice=voice), charge)
    usage, [top] = sql.read(reports.usage, "shop", None, EVER), sql.read(reports.top_subjects, *EVER, None, 5)
    units = {"kitta": 5, "piper": 30, "fish": 0}
    assert (usage["characters"], usage["units_by_provider"], len(usage["days"])) == (48, units, 1)
    assert top == ("ada", "shop", 48, 35, 3, units)
    with pytest.raises(Refusal, match="52 left"):
        spend(sql, 53)


def test_savings_that_are_sent_twice_count_once(sql):
    (savings := Savings(NOON)).add(NOON, ADA, 10, Saving.CACHE)
    for _ in range(2):
        sql.write(ledger.add_savings, savings)
    assert (sql.read(reports.usage, "shop", "ada", EVER)["cached"], sql.read(reports.savings, EVER.first)["cache"]) == (
        1,
        10,
    )


def test_no_late_write_brings_an_erased_subject_back(sql):
    entries = [spend(sql, 10) for _ in range(5)]
    (savings := Savings(NOON)).add(NOON, ADA, 10, Saving.CACHE)
    sql.write(credentials.revoke, "shop", Revocable.SUBJECT, "ada")
    sql.write(credentials.erase, "shop", "ada", [ADA.pseudonym])
    assert [sql.write(ledger.erase_subject, "shop", "ada", 2) for _ in range(3)] == [False, False, True]

    sql.write(ledger.revise, entries[0], Charge(4, 4))
    sql.write(ledger.add_savings, savings)
    with pytest.raises(Refusal, match="erased"):
        spend(sql, 10)
    assert "ada" not in str([sql.rows(f"SELECT * FROM {table}") for table in ("ledger", "daily_totals", "revocations")])
    assert (by_day(sql, None), sql.read(reports.usage, "shop", None, EVER)["cached"]) == ([(44, 4)], 1)
    spend(sql, 100, payer=ADA._replace(revision=sql.read(changes.since, 0).revision))


def test_pruning_keeps_daily_totals_and_whatever_still_matters(sql):
    now = time.time()
    spend(sql, 10, now - 100 * DAY, payer=ADA._replace(listener="old"))
    recent = spend(sql, 20, now, payer=ADA._replace(listener="new"))
    for ticket, expires_at in ("old", now - DAY), ("live", now + 60):
        assert sql.write(credentials.spend_ticket, ticket, expires_at)
        sql.write(credentials.revoke, "shop", Revocable.TICKET, ticket)
    sql.change("UPDATE revocations SET revoked_at = ? WHERE target = 'old'", now - 2 * DAY)
    assert (sql.write(pruning.prune, 90), sql.write(pruning.prune, 90)) == (4, 0)
    assert (sql.rows("SELECT id FROM ledger"), by_day(sql)) == ([(recent.id,)], [(10, 0), (20, 0)])
    assert sql.rows("SELECT subject FROM daily_totals WHERE app = '' AND subject <> ''") == [("new",)]
    assert not sql.write(credentials.spend_ticket, "live", now + 60)
    assert [revocation.target for revocation in sql.read(changes.since, 0).revocations] == ["live"]
