"""The commands and alerts that show and steer the spending."""

import csv
import io
import json
import re
import subprocess

import pytest
import yaml

from tests.integration.calls import tts
from tests.integration.manual import code_block
from tests.support.processes import TICKETSVC, Service, wait_until
from ticketsvc.commands.table import print_table
from ticketsvc.store import schema
from ticketsvc.telemetry.metrics import Metrics

FORMULAS = ["=1+1", " @SUM(A1)", "-2", "+cmd|' /c calc'!A0"]


@pytest.fixture
def history(tmp_path, provider, database_url):
    """Three days of totals, with no service running."""
    rows = [("", "shop", f"2026-03-0{day}", 100 * day) for day in (1, 2, 3)]
    rows += [("ada", "shop", "2026-03-01", 90), ("ada", "shop", "2026-03-02", 5), ("ada", "blog", "2026-03-02", 7)]
    rows += [('李, "Bo"', "shop", "2026-03-02", 60), *((formula, "shop", "2026-03-03", 1) for formula in FORMULAS)]
    with schema.opened(database_url) as sql:
        for row in rows:
            sql.change("INSERT INTO daily_totals VALUES (?, ?, ?, 'kitta', ?, 1, 1, 0)", *row)
    return Service(tmp_path, provider, DATABASE_URL=database_url)


def test_usage_by_range_by_subject_and_as_csv(history):
    ranged = json.loads(history.cli("usage", "--from", "2026-03-02", "--to", "2026-03-03", "--json"))
    assert (ranged["characters"], len(ranged["days"])) == (500, 2)
    top = json.loads(history.cli("usage", "--top", 2, "--to", "2026-03-02", "--json"))["subjects"]
    assert [(each["subject"], each["characters"]) for each in top] == [("ada", 95), ('李, "Bo"', 60)]
    assert history.cli("usage", "--top", "--app", "blog").splitlines()[1].split() == ["ada", "blog", "7", "1", "1"]
    subjects = [row["subject"] for row in csv.DictReader(io.StringIO(history.cli("usage", "--top", "--csv")))]
    assert sorted(subjects) == sorted(["ada", "ada", '李, "Bo"', *(f"'{formula}" for formula in FORMULAS)])
    days = list(csv.DictReader(io.StringIO(history.cli("usage", "--csv"))))
    assert [day["characters"] for day in days] == ["100", "200", "300"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["usage", "--from", "03/04/2026"], "--from must be a date"),
        (["usage", "--from", "2026-03-02", "--to", "2026-03-01"], "is after"),
        (["usage", "--top", "0"], "--top must be"),
        (["usage", "--subject", ""], "can't be empty"),
        (["apps", "set", "shop", "--daily-chars", "5k"], "--daily-chars must be"),
        (["apps", "set", "playground", "--daily-chars", "5"], "taken"),
    ],
)
def test_a_bad_command_says_why(service, words, cause):
    done = service.run(*words)
    assert (done.returncode, done.stdout, cause in done.stderr) == (1, "", True)


def test_a_report_of_nothing_says_why(service, tmp_path):
    assert "Did you mean shop?" in service.run("usage", "--app", "Shop").stderr
    assert "Check the folder" in Service(tmp_path, service.provider).run("usage").stderr


def test_a_reader_that_stops_early_gets_no_traceback(service):
    options = {"env": service.env, "cwd": service.folder, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*TICKETSVC, "usage"], **options) as command:
        command.stdout.close()
        assert command.stderr.read() == b""


def test_a_budget_is_set_with_no_new_key(service):
    assert service.run("apps", "set", "shop", "--daily-chars", "15").stderr == ""
    assert [tts(service, text=text).status_code for text in ("Ten chars.", "Ten again.")] == [200, 402]
    assert service.cli("apps", "list").splitlines()[1].split()[:5] == ["shop", "15", "10", "5", "1"]
    service.cli("apps", "set", "shop", "--daily-chars", "unlimited")
    assert tts(service, text="Ten again.").status_code == 200
    assert "Did you mean shop?" in service.run("apps", "set", "shopp", "--daily-chars", "1").stderr


def alerts(*services):
    for service in services:
        service.metric("budget_characters")  # a scrape checks the budgets
    lines = [json.loads(line) for service in services for line in service.log.splitlines() if "budget_low" in line]
    return sorted((line["app"], line["state"], line["remaining"]) for line in lines)


def test_each_alert_comes_once_across_instances(launch, database_url):
    first = launch(DATABASE_URL=database_url, DAILY_CHARS=120)
    second = launch(beside=first, DATABASE_URL=database_url, DAILY_CHARS=120)
    first.cli("apps", "set", "shop", "--daily-chars", 100)
    tts(first, text="a" * 79)
    assert alerts(first, second) == []
    tts(first, text="b")
    wait_until(lambda: "budget_low" in first.log + second.log)  # with no scrape
    assert alerts(first, second) == [("shop", "low", 20)]
    tts(second, text="c" * 20)
    expected = [("*", "low", 20), ("shop", "low", 20), ("shop", "spent", 0)]
    wait_until(lambda: alerts(first, second) == expected)
    assert [first.metric(f'budget_remaining_characters{{app="{app}"}}') for app in ("shop", "*")] == [0, 20]
    first.kill()
    assert alerts(first.start(), second) == expected


def test_the_example_rules_name_real_metrics():
    [group] = yaml.safe_load(code_block("monitoring.md", "Alerts", "yaml"))["groups"]
    named = {name for rule in group["rules"] for name in re.findall(r"(ticketsvc_\w+?)(?:_total)?\b", rule["expr"])}
    assert set() < named <= {metric.name for metric in Metrics().registry.collect()}


def test_an_error_is_counted_from_zero_so_that_a_rule_sees_its_first_burst():
    assert Metrics().registry.get_sample_value("ticketsvc_errors_total", {"code": "provider_unavailable"}) == 0


def test_a_low_budget_that_refuses_speech_is_spent(launch):
    service = launch(DAILY_CHARS=100)
    assert (tts(service, text="a" * 101).status_code, alerts(service)) == (402, [])
    assert [tts(service, text=text).status_code for text in ("b" * 96, "Too long.")] == [200, 402]
    wait_until(lambda: alerts(service) == [("*", "low", 4), ("*", "spent", 4)])


def test_a_table_escapes_what_a_terminal_would_obey_or_cannot_show(monkeypatch):
    monkeypatch.setattr("sys.stdout", output := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    print_table(["SUBJECT", "SPENT"], [["Zoë李\u202e", 1_000]])
    output.seek(0)
    assert output.read().splitlines()[1].split() == ["Zoë\\u674e\\u202e", "1,000"]
