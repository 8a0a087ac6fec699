"""The S3 bucket of AUDIO_STORE_URL."""

import asyncio
import contextlib
import os
import re
from collections.abc import AsyncIterator, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING

import certifi

from ticketsvc.errors import Code, Refusal, SetupError, missing_extra
from ticketsvc.plumbing.paced import Paced
from ticketsvc.telemetry import logs

if TYPE_CHECKING:
    from obstore.store import ClientConfig

_WAIT_SECONDS = 5
_PROBE = "probe"


class BucketUnavailable(Refusal):
    def __init__(self, state: str = "is unavailable. Try again shortly", *, cause: str = "") -> None:
        """`cause` is one word for the operator, such as AccessDenied."""
        super().__init__(Code.BUSY, f"The service's audio store (TICKETSVC_AUDIO_STORE_URL) {state}.")
        self.cause = cause


class Bucket:
    """Each call ends within a few seconds, or raises BucketUnavailable."""

    def __init__(self, url: str) -> None:
        try:
            from obstore.store import S3Store
        except ImportError:
            raise missing_extra("s3") from None
        endpoints = (os.environ.get(name, "") for name in ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"))
        options: ClientConfig = {}
        if any(endpoint.startswith("http:") for endpoint in endpoints):
            # The client won't start without an authority to trust, even where it will use no TLS.
            options = {"allow_http": True, "root_certificate": certifi.contents()}
        try:
            self._store = S3Store.from_url(
                url,
                client_options=options,
                retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=_WAIT_SECONDS)},
            )
        except Exception as error:
            reason = str(error).partition("\n")[0]
            raise SetupError(f"Can't use TICKETSVC_AUDIO_STORE_URL with these AWS_ variables: {reason}") from None
        self._takes_uploads = False
        self._is_failing = False
        self._probe = Paced(self._try_upload, gap=1)

    async def check_uploads(self) -> None:
        """Call it before paying for audio. It costs requests only at first, and after an upload has failed."""
        if not self._takes_uploads:
            await self._probe()

    async def put(self, name: str, audio: bytes) -> None:
        try:
            async with self._request():
                await self._store.put_async(name, audio, use_multipart=False)
        except BucketUnavailable:
            self._takes_uploads = False
            raise
        self._takes_uploads = True

    async def get(self, name: str) -> bytes | None:
        """None only if the bucket is there, and says that the object is not."""
        async with self._request():
            try:
                return bytes(await (await self._store.get_async(name)).bytes_async())
            except FileNotFoundError as error:
                if "NoSuchKey" not in str(error):
                    raise
        return None

    async def delete(self, names: Sequence[str]) -> None:
        async with self._request():
            await self._store.delete_async(names)

    async def _try_upload(self) -> None:
        await self.put(_PROBE, b"")
        with contextlib.suppress(BucketUnavailable):
            await self.delete([_PROBE])

    @contextlib.asynccontextmanager
    async def _request(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(_WAIT_SECONDS):
                yield
        except Exception as error:
            code = re.search(r"<Code>(\w+)</Code>", str(error))  # the rest of S3's reply may name the key
            cause = code[1] if code else type(error).__name__
            if not self._is_failing:
                logs.warning("audio_store_failed", error=cause)
            self._is_failing = True
            raise BucketUnavailable(cause=cause) from None
        self._is_failing = False
