"""Page origins, spelt as browsers send them."""

import re

_ORIGIN = re.compile(r"([a-z][a-z0-9+.-]*)://([\w.-]+|\[[0-9a-f:]+\])(?::([0-9]{1,5}))?/?")
_DEFAULT_PORTS = {"http": "80", "https": "443"}

ORIGIN_RULE = "an origin such as https://example.com, with no path or wildcard"


def normal_origin(text: str) -> str:
    """Raises ValueError for anything but a scheme, a host and a port."""
    match = _ORIGIN.fullmatch(text.strip().lower())
    if not match:
        raise ValueError(ORIGIN_RULE)
    scheme, host, port = match.groups()
    if not host.isascii():
        raise ValueError("an origin with its host in the xn-- form that browsers send")
    return f"{scheme}://{host}" if port in (None, _DEFAULT_PORTS.get(scheme)) else f"{scheme}://{host}:{port}"
