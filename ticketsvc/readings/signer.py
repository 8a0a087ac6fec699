"""Turns a link's id into the token in its URL, and back."""

import hashlib
import hmac
from collections.abc import Sequence

from itsdangerous import Signer

from ticketsvc.store.readings import no_such_reading

_SALT = "ticketsvc.link.1"


class LinkSigner:
    def __init__(self, secret: str, old_secrets: Sequence[str]) -> None:
        self._signers = [
            Signer(each, _SALT, key_derivation="hmac", digest_method=hashlib.sha256) for each in (secret, *old_secrets)
        ]

    def sign(self, link_id: str) -> str:
        return self._signers[0].sign(link_id).decode()

    def read(self, token: str) -> str:
        """Takes only the very token that we gave. `Signer.unsign` would take other spellings of its signature."""
        link_id = token.partition(".")[0]
        if not any(hmac.compare_digest(signer.sign(link_id), token.encode()) for signer in self._signers):
            raise no_such_reading()
        return link_id
