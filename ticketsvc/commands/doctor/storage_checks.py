"""Tries the database, and the bucket that has readings' audio."""

import asyncio
import secrets
from collections.abc import Iterator

from ticketsvc.commands.doctor.findings import Finding, Verdict
from ticketsvc.config.environment import variable
from ticketsvc.config.settings import Settings
from ticketsvc.errors import SetupError
from ticketsvc.readings.bucket import Bucket, BucketUnavailable
from ticketsvc.store import clips, credentials, schema

_BUCKET_URL = variable("audio_store_url")


def try_storage(settings: Settings) -> Iterator[Finding]:
    stored_object = None
    try:
        with schema.opened(settings.database_url) as sql:
            sql.write(credentials.try_writing)
            active, stored_object = len(sql.read(credentials.active_keys)), sql.read(clips.any_object)
    except SetupError as error:
        yield Finding(
            Verdict.FAIL, "database", str(error), "Check the URL, and that this user may create tables there."
        )
    else:
        yield _judge_keys(active)
    if settings.audio_store_url:
        yield asyncio.run(_try_bucket(settings.audio_store_url, stored_object))
    elif stored_object:
        yield Finding(Verdict.FAIL, "bucket", "some readings' audio is in one, but none is set", f"Set {_BUCKET_URL}.")


def _judge_keys(active: int) -> Finding:
    if not active:
        advice = "Unless the service is embedded, make one: ticketsvc keys create APP"
        return Finding(Verdict.WARN, "database", "writable, but it holds no active app key", advice)
    return Finding(Verdict.OK, "database", f"writable; active app keys: {active}")


async def _try_bucket(url: str, stored_object: str | None) -> Finding:
    name, step = f"doctor-{secrets.token_hex(8)}", "put an object"
    try:
        bucket = Bucket(url)
        await bucket.put(name, b"ticketsvc")
        step = "delete an object"
        await bucket.delete([name])
        step = "get objects, or tell that one is missing"  # S3 tells that only to a key that may list the bucket
        await bucket.get(name)
        is_lost = stored_object and await bucket.get(stored_object) is None
    except SetupError as error:
        return Finding(Verdict.FAIL, "bucket", str(error))
    except BucketUnavailable as error:
        advice = (
            f"Check {_BUCKET_URL}, AWS_ENDPOINT_URL, AWS_REGION and the key, "
            "which must be able to get, put and delete objects, and to list the bucket."
        )
        return Finding(Verdict.FAIL, "bucket", f"can't {step} ({error.cause})", advice)
    if is_lost:
        advice = f"Check the prefix in {_BUCKET_URL}, or restore the audio. What is missing will be paid for again."
        return Finding(Verdict.WARN, "bucket", "it lacks audio that the database says is there", advice)
    return Finding(Verdict.OK, "bucket", "objects can be put, read and deleted")
