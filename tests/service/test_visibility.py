"""Logs and metrics say what happened, and never what is secret."""

import contextlib
import json
import logging
import os
import pty
import subprocess

from websockets.exceptions import InvalidStatus

from tests.support.processes import PROVIDER_KEY, SECRET, free_port, http
from tests.support.relay import connect, speak, until
from ticketsvc.protocol.limits import TEST_VOICE
from ticketsvc.telemetry import logs

TEXT = "canary words that somebody wanted spoken"


def lines(service, event):
    return [line for line in map(json.loads, service.log.splitlines()) if line["event"] == event]


async def test_a_session_and_a_failure_have_one_line_each(launch):
    service = launch()
    client = await speak(service, "Hello.", subject='a "quoted" name')
    await speak(service, "Too long.", max_chars=1)
    reply = service.request("POST", "/v1/tickets", json={"ttl": 0})
    await until(lambda: len(lines(service, "session")) == 2)
    good, bad = lines(service, "session")
    assert (good["request_id"], good["app"], good["subject"]) == (
        client.events[0]["request_id"],
        "shop",
        'a "quoted" name',
    )
    assert (good["outcome"], good["characters"], bad["outcome"]) == ("completed", 6, "quota_exceeded")
    [refused] = lines(service, "request_refused")
    assert (refused["request_id"], refused["outcome"]) == (reply.json()["requestId"], "invalid_request")


def test_a_terminal_gets_readable_lines(service):
    ours, theirs = pty.openpty()
    command = [*service.command[:-1], str(free_port())]
    with (
        subprocess.Popen(command, env=service.env, cwd=service.folder, stderr=theirs) as process,
        open(ours) as terminal,
    ):
        line = terminal.readline()
        process.kill()
    os.close(theirs)
    assert line.split()[1:4] == ["INFO", "listening", 'host="127.0.0.1"']


def test_a_bugs_line_has_its_place_and_not_its_message(caplog):
    try:
        int(TEXT)
    except ValueError as error:
        with caplog.at_level(logging.ERROR):
            logs.bug(error)
    assert "ValueError" in caplog.text
    assert "test_visibility.py" in caplog.text
    assert "canary" not in caplog.text


async def test_metrics_count_what_happened(launch):
    service = launch()
    for _ in range(2):
        await speak(service, "Ten chars.", subject="ada")
    await speak(service, "Too long.", max_chars=1)
    expected = {
        "tickets_total": 3,
        "characters_total": 10,
        "units_total": 5,
        "cache_hits_total": 1,
        'errors_total{code="quota_exceeded"}': 1,
        "first_audio_seconds_count": 2,
        "queue_wait_seconds_count": 1,
        "queue_depth": 0,
        "sessions": 0,
        'provider_connections{key="1",provider="kitta",state="idle"}': 1,
    }
    assert {name: service.metric(name) for name in expected} == expected
    assert service.request("GET", "/metrics").status_code == 401
    assert launch(beside=service, METRICS_TOKEN="").request("GET", "/metrics").status_code == 404


async def test_no_canary_gets_out(launch):
    service = launch(LOG_LEVEL="debug", PLAYGROUND="public")
    seen, secrets = [], [PROVIDER_KEY, SECRET, service.key[-48:], "canary", "builtin-fault", "quota_remaining"]

    def ticket(**claims):
        secrets.append(service.issue(subject="ada", **claims)["ticket"])
        return secrets[-1]

    def note(reply):
        seen.append(f"{reply.headers.raw} {reply.content}")

    for faults in [], ["fatal"], ["error"] * 4, ["cut_midway"], ["garbage"], ["warning"]:
        service.provider.fail(*faults)
        token = ticket(cache=False)
        seen.append((await (await connect(service, token, f"?token={token}")).speak(TEXT)).events)
    for fields in {"event": TEXT}, {"event": "start", "request": {"model_id": TEXT}}, {"event": "text", "text": [TEXT]}:
        client = await connect(service, ticket())
        await client.send(**fields)
        await client.read()
        seen.append(client.events)
    seen.append((await (await connect(service, ticket(text="Other."))).speak(TEXT)).events)
    for path in f"/{ticket()}", f"?key={service.key}":
        with contextlib.suppress(InvalidStatus):
            await connect(service, path=path, additional_headers={"Authorization": f"Bearer {ticket()}x"})

    body = {"text": TEXT, "reference_id": TEST_VOICE}
    for faults in [], ["http_500"], ["http_html"]:
        service.provider.fail(*faults)
        note(service.request("POST", f"/v1/tts?ticket={ticket()}", ticket(), json=body))
    for content in json.dumps({TEXT: 1}), json.dumps({"ttl": TEXT}), '{"text": "' + TEXT, json.dumps({service.key: 1}):
        note(service.request("POST", "/v1/tickets", content=content))
    note(service.request("POST", "/v1/tickets", PROVIDER_KEY))
    note(service.request("DELETE", f"/v1/tickets/{ticket()}"))
    for path in "/", f"/{ticket()}", f"/static/{ticket()}", "/playground/voices", "/v1/usage", "/readyz":
        note(http.get(service.url + path, headers={"Authorization": f"Bearer {service.key}"}))
    note(service.request("GET", "/metrics", "canary-metrics-token"))
    service.terminate()

    stored = b"".join(path.read_bytes() for path in service.folder.glob("ticketsvc.db*"))
    everything = repr(seen) + service.log + repr(stored) + service.cli("keys", "list") + service.cli("usage")
    assert len(lines(service, "session")) >= 10
    assert [secret for secret in secrets if secret in everything] == []
