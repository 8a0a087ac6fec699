"""Whose LISTENER_DAILY_CHARS a request spends behind a real nginx that is not in TRUSTED_PROXIES."""

import contextlib
import itertools
from urllib.parse import urlsplit

import pytest
from starlette.requests import HTTPConnection

from tests.conftest import launcher
from tests.integration.test_nginx import MAIN_CONFIGURATION
from tests.support.processes import Process, free_port, http, need
from tests.support.readings import SENTENCE_CHARS, create, prose
from ticketsvc.web.addresses import listener_address

FORWARDING = "proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;"
PROXIES = {
    "bare": "",
    "http-1.1": "proxy_http_version 1.1;",
    "host-only": "proxy_http_version 1.1; proxy_set_header Host tts.example;",
    "scheme-only": "proxy_http_version 1.1; proxy_set_header X-Forwarded-Proto $scheme;",
    "gateway": "proxy_http_version 1.1; proxy_set_header X-Forwarded-For unknown;",
    "replacing": "proxy_set_header X-Forwarded-For $remote_addr;",
    "appending": FORWARDING,
    "with-port": "proxy_set_header X-Forwarded-For $remote_addr:5001;",
    "real-ip": "proxy_set_header X-Real-IP $remote_addr;",
}
_addresses = (f"198.51.100.{number}" for number in itertools.count(1))


@contextlib.contextmanager
def site_on(folder, **settings):
    """Each proxy has a path. All is on loopback, so nginx takes a visitor's public address from the header Visitor."""
    nginx, port = need("nginx"), free_port()
    with launcher(folder) as start:
        service = start(LISTENER_DAILY_CHARS=SENTENCE_CHARS, **settings)
        places = [f"location /{name}/ {{ proxy_pass {service.url}/; {own} }}" for name, own in PROXIES.items()]
        inner = f'proxy_pass http://127.0.0.1:{port}/appending/; proxy_set_header Visitor "";'
        (folder / "site.conf").write_text(
            f"server {{ listen 127.0.0.1:{port}; set_real_ip_from 127.0.0.1; real_ip_header Visitor;"
            f"{' '.join(places)} location /two-deep/ {{ {inner} {FORWARDING} }} }}"
        )
        (folder / "nginx.conf").write_text(MAIN_CONFIGURATION)

        def listen(proxy, visitor, forged=None):
            """The status for a sentence that was never spoken."""
            path = urlsplit(create(service, text=prose(1))["audio_url"]).path
            headers = {"Visitor": visitor} | ({"X-Forwarded-For": forged, "X-Real-IP": forged} if forged else {})
            return http.get(f"http://127.0.0.1:{port}/{proxy}{path}", headers=headers).status_code

        with Process(folder, [nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"], port):
            yield listen
        assert service.log.count("untrusted_proxy") == 1


@pytest.fixture(scope="module")
def listen(tmp_path_factory):
    with site_on(tmp_path_factory.mktemp("nginx")) as listen:
        yield listen


@pytest.mark.parametrize("proxy", ["bare", "host-only", "scheme-only", "gateway"])
def test_a_proxy_that_reports_no_address_is_not_one_listener(listen, proxy):
    assert [listen(proxy, next(_addresses)) for _ in range(2)] == [200, 200]


def test_a_public_url_shows_a_proxy_that_leaves_no_other_sign(tmp_path):
    with site_on(tmp_path, PUBLIC_URL="https://tts.example") as listen:
        assert [listen("http-1.1", next(_addresses)) for _ in range(2)] == [200, 200]


@pytest.mark.parametrize("proxy", ["replacing", "appending", "with-port", "real-ip", "two-deep"])
def test_each_visitor_has_a_budget_that_no_other_can_spend(listen, proxy):
    greedy, forger, other = itertools.islice(_addresses, 3)
    assert [listen(proxy, greedy) for _ in range(2)] == [200, 402]
    assert [listen(proxy, forger, forged=other), listen(proxy, other)] == [200, 200]


@pytest.mark.parametrize("proxy", ["replacing", "appending", "two-deep"])
def test_a_visitor_cannot_choose_another_budget(listen, proxy):
    visitor, forgeries = next(_addresses), [None, next(_addresses), "127.0.0.1", "10.0.0.7", "unknown"]
    assert [listen(proxy, visitor, forged) for forged in forgeries] == [200, 402, 402, 402, 402]


@pytest.mark.parametrize(
    ("peer", "forwarded", "listener"),
    [
        ("198.51.100.7", "192.0.2.1", "198.51.100.7"),
        ("2001:db8::1", None, "2001:db8::/64"),
        ("10.0.0.2", None, None),
        ("127.0.0.1", None, "127.0.0.1"),
        ("10.0.0.2", "10.0.0.2", "10.0.0.2"),
        ("10.0.0.2", "10.0.0.2, 198.51.100.7", "198.51.100.7"),
        ("::ffff:10.0.0.2", "192.0.2.1, 198.51.100.7:5001, 172.16.0.9:80", "198.51.100.7"),
        ("10.0.0.2", "[2001:db8::1]:5001", "2001:db8::/64"),
        (None, None, None),
    ],
)
def test_who_the_listener_is_for_other_peers(peer, forwarded, listener):
    headers = [(b"x-forwarded-for", forwarded.encode())] if forwarded else []
    connection = HTTPConnection({"type": "http", "client": peer and (peer, 1), "headers": headers})
    assert listener_address(connection, None) == listener
