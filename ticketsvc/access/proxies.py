"""Recognises a proxy in front of the service that is not in TRUSTED_PROXIES."""

import functools
import ipaddress

from ticketsvc.telemetry import logs

_PRIVATE_RANGES = "10.0.0.0/8", "100.64.0.0/10", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"
_PRIVATE_NETWORKS = [ipaddress.ip_network(each) for each in _PRIVATE_RANGES]


@functools.lru_cache(maxsize=4_096)
def is_private(host: str) -> bool:
    address = parse_address(host)
    if address is None:
        return False
    return address.is_loopback or address.is_link_local or any(address in network for network in _PRIVATE_NETWORKS)


def is_loopback(host: str) -> bool:
    address = parse_address(host)
    return address is not None and address.is_loopback


@functools.cache
def warn_once() -> None:
    advice = "There seems to be a private proxy. Have it send X-Forwarded-For, and add it to TRUSTED_PROXIES."
    logs.warning("untrusted_proxy", advice=advice)


@functools.lru_cache(maxsize=4_096)
def parse_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
