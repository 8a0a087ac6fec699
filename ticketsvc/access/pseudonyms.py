"""Names for what must not be stored in the clear: an erased subject, and a listener's address."""

import functools
import hmac


@functools.lru_cache(maxsize=20_000)
def pseudonym(secret: str, *parts: str) -> str:
    """It is keyed, because ids and addresses are few enough to try them all."""
    return hmac.digest(secret.encode(), "\0".join(("pseudonym", *parts)).encode(), "sha256").hex()[:32]
