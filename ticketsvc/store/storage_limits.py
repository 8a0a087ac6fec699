"""The bounds on what readings hold: text for each app and subject, and audio that is never evicted."""

from typing import NamedTuple

from ticketsvc.errors import Code, Refusal
from ticketsvc.store.batch import ACCEPTED, Batch, Later

_SUBJECTS_SHARE = 16
_OUTDATED = "outdated"
_OBJECTION = f"""CASE
    WHEN NOT ({{expected}}) THEN '{_OUTDATED}'
    WHEN :size > 0 AND :size + (SELECT coalesce(sum(size), 0) FROM text_totals WHERE app = :app) > :apps_room
        THEN 'app'
    WHEN :size > 0 AND :subject IS NOT NULL
        AND :size + (SELECT coalesce(sum(size), 0) FROM readings WHERE app = :app AND subject = :subject)
            > :subjects_room
        THEN 'subject'
    WHEN :kept_bytes > 0 AND :kept_bytes + (SELECT coalesce(sum(kept_bytes), 0) FROM text_totals WHERE app = :app)
            > 0.75 * (:audio_room - (SELECT coalesce(sum(kept_bytes), 0) FROM text_totals WHERE app <> :app))
        THEN 'audio'
    END"""


class StorageLimits(NamedTuple):
    """In bytes."""

    text: int
    """For each app."""
    audio: int
    """For all apps together."""


class Growth(NamedTuple):
    app: str
    subject: str | None
    size: int
    kept_bytes: int


def check(
    batch: Batch, growth: Growth, limits: StorageLimits, expected: str = "TRUE", /, **values: object
) -> Later[bool]:
    """Sets ACCEPTED. Answers False if the SQL condition `expected` fails, and raises a Refusal if there is no room."""
    rooms = {"app": limits.text, "subject": limits.text // _SUBJECTS_SHARE}
    objection = batch.decide(
        _OBJECTION.format(expected=expected),
        **growth._asdict(),
        apps_room=rooms["app"],
        subjects_room=rooms["subject"],
        audio_room=limits.audio,
        **values,
    )

    def outcome() -> bool:
        if (whose := objection()) in rooms:
            raise Refusal(
                Code.LIMIT_EXCEEDED,
                f"This {whose}'s readings would pass the {rooms[whose] // 1024:,} KiB of text that it may store. "
                "Delete some, give them a shorter ttl, or raise TICKETSVC_APP_TEXT_MB.",
            )
        if objection() == "audio":
            raise Refusal(
                Code.LIMIT_EXCEEDED,
                "There is no room to keep this reading's audio: an app may keep three quarters of what other apps "
                "leave of the audio store. Leave out keep, delete a kept reading, or raise TICKETSVC_AUDIO_STORE_MB.",
            )
        return objection() != _OUTDATED

    return outcome


def count(batch: Batch, growth: Growth) -> None:
    """Does nothing unless the batch is ACCEPTED."""
    batch.change(
        f"INSERT INTO text_totals (app, size, kept_bytes) SELECT ?, ?, ? WHERE {ACCEPTED} ON CONFLICT (app) DO UPDATE"
        " SET size = text_totals.size + excluded.size, kept_bytes = text_totals.kept_bytes + excluded.kept_bytes",
        *(growth.app, growth.size, growth.kept_bytes),
    )
