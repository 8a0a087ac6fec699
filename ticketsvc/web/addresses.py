"""Where a request came from, and the address that it reached us at."""

import functools
import ipaddress
import re
from urllib.parse import quote

from starlette.requests import HTTPConnection

from ticketsvc.access import proxies
from ticketsvc.access.claims import Claims
from ticketsvc.config.settings import Settings
from ticketsvc.errors import Code, Refusal, invalid
from ticketsvc.protocol.origins import normal_origin

_HOST = re.compile(r"(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::[0-9]{1,5})?", re.ASCII)
_LOOPBACK_HOST = re.compile(r"(?:https?://)?(?:localhost|127\.[0-9.]+|0\.0\.0\.0|\[::1\])(?![\w.-])", re.IGNORECASE)
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto")
_MOST_HOPS = 16
_PORT = re.compile(r"^(?:\[(.*)\]|([0-9.]+))(?::[0-9]+)?$")  # some proxies write 192.0.2.1:5001, or [2001:db8::1]:5001


def client_address(connection: HTTPConnection) -> str:
    client = connection.scope.get("client")
    return _network_of(client[0]) if client else ""


def listener_address(connection: HTTPConnection, public_url: str | None) -> str | None:
    """Whose LISTENER_DAILY_CHARS a request spends, or None if that can't be known.

    Behind a private proxy that is not in TRUSTED_PROXIES, everyone would be one listener, and the budget would stop the
    whole site. There the listener is the one that the proxy reports.
    """
    peer = connection.client.host if connection.client else ""
    if peer and not proxies.is_private(peer):
        return _network_of(peer)
    listener = _reported(connection, "x-forwarded-for")
    if not listener and (real_ip := _reported(connection, "x-real-ip")):
        # Such a proxy passes on a client's own X-Forwarded-For, which must not spend the budget of whom it names.
        listener = f"X-Real-IP {real_ip}"
    if not listener and _is_local_program(connection, peer, public_url):
        return peer
    if listener != _network_of(peer):  # for a trusted proxy, the peer is already the one that it reports
        proxies.warn_once()
    return listener


def _reported(connection: HTTPConnection, header: str) -> str | None:
    """The last public address in a header. A client can only put others before the one that a proxy adds."""
    hops = ",".join(connection.headers.getlist(header)).split(",")[-_MOST_HOPS:]
    addresses = list(filter(proxies.parse_address, (_PORT.sub(r"\1\2", hop.strip()) for hop in hops)))
    public = (each for each in reversed(addresses) if not proxies.is_private(each))
    return _network_of(next(public, addresses[0])) if addresses else None


def _is_local_program(connection: HTTPConnection, peer: str, public_url: str | None) -> bool:
    """Any other private peer may be a gateway or a balancer.

    A proxy on loopback may add no header. It then shows by nginx's HTTP/1.0, or by links that lead to another host.
    """
    headers, is_http_1_0 = connection.headers, connection.scope.get("http_version") == "1.0"
    has_proxy_sign = is_http_1_0 or any(name in headers for name in _PROXY_HEADERS)
    has_local_links = _LOOPBACK_HOST.match(public_url or headers.get("host", "localhost"))
    return proxies.is_loopback(peer) and bool(has_local_links) and not has_proxy_sign


@functools.lru_cache(maxsize=4_096)
def _network_of(host: str) -> str:
    """One IPv6 user has a whole /64."""
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))


def base_url(connection: HTTPConnection, settings: Settings, prefix: str | None = None) -> str:
    """Anyone may send X-Forwarded-Proto, since it changes nothing but the reply to its sender."""
    if settings.public_url:
        return settings.public_url
    host = connection.headers.get("host", "")
    if not _HOST.fullmatch(host):
        raise invalid("The Host header is missing or malformed.")
    scheme = connection.headers.get("x-forwarded-proto") or connection.scope["scheme"]
    prefix = connection.scope.get("root_path", "") if prefix is None else prefix
    return f"{'https' if scheme.lower().startswith(('https', 'wss')) else 'http'}://{host}{quote(prefix.rstrip('/'))}"


def origin_of(url: str) -> str:
    return normal_origin("/".join(url.split("/")[:3]))


def check_origin(claims: Claims, connection: HTTPConnection, settings: Settings) -> None:
    """The playground's own origin need not be listed in ALLOWED_ORIGINS."""
    if claims.ticket_id is None:
        return
    origin = connection.headers.get("origin", "").lower()
    if claims.origin not in (None, origin):
        raise Refusal(Code.FORBIDDEN, "This ticket is for pages of another origin.")
    if settings.allowed_origins and origin not in settings.allowed_origins:
        is_playground = settings.playground != "off" and origin == origin_of(base_url(connection, settings))
        if not is_playground:
            raise Refusal(Code.FORBIDDEN, "This page's origin is not one that the service allows.")
