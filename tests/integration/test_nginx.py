"""The service behind a real nginx, with TLS and a path prefix, configured as docs/deployment.md says."""

import asyncio
import json
import ssl
from types import SimpleNamespace

import httpx
import pytest
import trustme

from tests.conftest import launcher
from tests.integration.calls import BODY, TEXT
from tests.integration.manual import adapted, code_block
from tests.support.processes import Process, free_port, need
from tests.support.readings import create, prose
from tests.support.relay import close_sockets, connect
from ticketsvc.builtin.pattern import pattern_audio
from ticketsvc.protocol.limits import TEST_VOICE

READ_TIMEOUT = 24  # as short as the relay's pings allow
MAIN_CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    include site.conf;
}
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    nginx, folder, port = need("nginx"), tmp_path_factory.mktemp("nginx"), free_port()
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    authority.configure_trust(tls)
    certificate = authority.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(folder / "fullchain.pem")
    certificate.private_key_pem.write_to_path(folder / "privkey.pem")
    lines = adapted(code_block("deployment.md", "Behind nginx", "ini"), {"example.com": f"127.0.0.1:{port}"})
    settings = dict(line.removeprefix("TICKETSVC_").split("=") for line in lines.splitlines())

    with launcher(folder) as start:
        service = start(PLAYGROUND="public", PLAYGROUND_VISITOR_CHARS=len(TEXT), **settings)
        local = {
            "listen 443": f"listen 127.0.0.1:{port}",
            "/etc/ssl/example.com": folder,
            "127.0.0.1:8000": f"127.0.0.1:{service.port}",
            "proxy_read_timeout 120s": f"proxy_read_timeout {READ_TIMEOUT}s",
        }
        (folder / "site.conf").write_text(adapted(code_block("deployment.md", "Behind nginx", "nginx"), local))
        (folder / "nginx.conf").write_text(MAIN_CONFIGURATION)
        with Process(folder, [nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"], port):
            yield SimpleNamespace(service=service, tls=tls, url=settings["PUBLIC_URL"])


def visitor(site, address="127.0.0.1", **headers):
    transport = httpx.HTTPTransport(verify=site.tls, local_address=address)
    return httpx.Client(base_url=site.url, transport=transport, headers=headers, timeout=30, trust_env=False)


def test_http_speech_arrives_whole_or_visibly_cut(site):
    body = BODY | {"format": "pcm", "normalize": False}  # by an HTTP lane
    with visitor(site, Authorization=f"Bearer {site.service.key}") as client:
        assert client.post("/v1/tts", json=body).content == pattern_audio(TEXT)
        site.service.provider.fail("http_cut")
        with pytest.raises(httpx.RemoteProtocolError):
            client.post("/v1/tts", json=body)


def test_the_playground_links_to_its_files_under_the_prefix(site):
    with visitor(site) as client:
        assert 'src="/tts/static/playground/main.js"' in client.get("/").text
        assert client.get("/static/playground/main.js").status_code == 200


def test_visitors_are_told_apart_by_their_real_addresses(site):
    numbers = iter(range(10))

    def speak(address, **headers):
        with visitor(site, address, Origin=site.url.removesuffix("/tts"), **headers) as client:
            ticket = client.post("/playground/tickets", json={"voice": TEST_VOICE}).json()["ticket"]
            body = BODY | {"text": f"Hello, no {next(numbers)}."}  # a repeat would be free
            return client.post("/v1/tts", json=body, headers={"Authorization": f"Bearer {ticket}"}).status_code

    assert speak("127.0.0.2") == 200
    assert speak("127.0.0.2", **{"X-Forwarded-For": "127.0.0.9"}) == 402
    assert speak("127.0.0.3") == 200


async def test_a_quiet_session_outlives_the_read_timeout(site):
    ticket = site.service.issue()
    assert ticket["url"] == f"{site.url.replace('https', 'wss')}/v1/tts/live"
    client = await (await connect(SimpleNamespace(live_url=ticket["url"]), ticket["ticket"], ssl=site.tls)).start()
    await client.read("ready")
    await asyncio.sleep(READ_TIMEOUT + 1)
    await (await client.say(TEXT)).finish()
    await close_sockets()
    assert (client.audio, client.close_code) == (pattern_audio(TEXT), 1000)


def test_a_long_reading_is_made_and_heard_through_it(site):
    fields, headers = {"voice": TEST_VOICE, "text": prose(3_000)}, {"Authorization": f"Bearer {site.service.key}"}
    with visitor(site) as client:
        assert client.post("/v1/readings", content=json.dumps(fields).ljust(2_000_000), headers=headers).is_success
        reply = client.get(create(site.service, text=prose(2))["audio_url"])
    assert (reply.status_code, reply.headers["Content-Type"]) == (200, "audio/mpeg")
