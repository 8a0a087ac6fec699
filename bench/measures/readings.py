"""What readings cost, how soon they start, and how many can listen."""

import asyncio
import contextlib
import itertools
import json
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import httptools

from bench.listener import utter
from bench.meters import Cost, cost_of
from bench.report import Figure, Row, Target, cost_rows, percentile
from bench.rig import APP, Rig, Server
from bench.rounds import alternate, repeat, timed
from bench.speech import INSTANT, REALISTIC, Timing, new_text, require, text_lasting
from tests.readings.s3 import S3Server
from ticketsvc.protocol.limits import TEST_VOICE
from ticketsvc.readings.mp3 import BYTES_PER_SECOND
from ticketsvc.store import clips, readings
from ticketsvc.store.schema import opened

_ARTICLE_CHARS = 12_000
_SENTENCE_CHARS = 60
_CLIP_BYTES = 32 * 1024
_PAGE = 50
_MIB = 1024 * 1024
_numbers = itertools.count()

Reading = dict[str, Any]


@dataclass
class Download:
    """What a player with no head start would make of an mp3."""

    asked_at: float
    size: int = 0
    first_audio_at: float = 0
    runs_out_at: float = 0
    silence: float = 0
    is_complete: bool = False

    @property
    def wait(self) -> float:
        return self.first_audio_at - self.asked_at

    def on_body(self, chunk: bytes) -> None:
        now = time.perf_counter()
        if not self.size:
            self.first_audio_at = self.runs_out_at = now
        self.size += len(chunk)
        self.silence += max(0, now - self.runs_out_at)
        self.runs_out_at = max(now, self.runs_out_at) + len(chunk) / BYTES_PER_SECOND

    def on_message_complete(self) -> None:
        self.is_complete = True


async def cost(rig: Rig) -> list[Row]:
    """An article has 12,000 characters, spoken at 16 a second by a provider with no delays. Its 500 readers ask for it
    at the same moment, each with `?download`. Another article's one reader reads its stream as fast as it comes, from a
    provider that takes 1.0 s to first audio and sends at four times playback pace, and leaves after 6 s."""
    provider = rig.provider(Timing())
    service, text = rig.ticketsvc(), _article(rig.size(_ARTICLE_CHARS, quick=300))
    readers = rig.size(500, quick=5)

    async def read() -> Download:
        return await _download(await _create(service, text=text), "download")

    [size] = {download.size for download in await repeat(read, each=1, at_once=readers)}
    minutes = sum(each["seconds"] for each in await _sentences(service, await _create(service, text=text))) / 60
    billed = await _billed(provider)

    provider = rig.provider(REALISTIC.scaled(rig.time_scale)._replace(seconds_per_char=REALISTIC.seconds_per_char))
    service = rig.ticketsvc()
    async with _listening(await _create(service, text=_article(_ARTICLE_CHARS))) as download:
        await _first_audio(download)
        await asyncio.sleep(6 * rig.time_scale)
    await asyncio.sleep(3 * rig.time_scale)
    return [
        Row(f"Characters billed for {readers} readers", Figure([billed]), target=Target(len(text))),
        Row("Characters billed for a reader who leaves", Figure([await _billed(provider)]), target=Target(699)),
        Row("Megabytes for a minute of audio", Figure([size / 1e6 / minutes]), target=Target(0.5)),
    ]


async def first_audio(rig: Rig) -> list[Row]:
    """From opening a connection to the first byte of audio. The stored reading is read once after a restart, and then
    again. A prepared one has only its start spoken. An open reading is fed a sentence through one instance and heard
    through another, on a provider with no delays; beside it is a session that is given a sentence as long."""
    rig.provider(Timing())
    url, rounds = f"sqlite:///{rig.folder() / 'shared.db'}", rig.size(20, quick=2)
    service, other = rig.ticketsvc(database_url=url), rig.ticketsvc(database_url=url)
    stored = await _create(service, text=_article(rig.size(_ARTICLE_CHARS, quick=300)))
    await _download(stored, "download")
    service.restart()
    again = [(await _download(stored)).wait for _ in range(rounds)]

    async def prepared() -> float:
        reading = await _create(service, text=_article(_ARTICLE_CHARS), prepare="start")
        while (await _sentences(service, reading))[2]["seconds"] is None:
            await asyncio.sleep(0.05)
        async with _listening(reading) as download:
            return await _first_audio(download) - download.asked_at

    async def fed() -> float:
        reading = await _create(other, open=True)
        async with _listening(reading, port=service.process.port) as download:
            await asyncio.sleep(0.2 + next(_numbers) % 7 / 100)  # out of step with the instance's polling
            fed_at, fields = time.perf_counter(), {"text": _article(_SENTENCE_CHARS), "done": True}
            await other.http.post(f"/v1/readings/{reading['id']}/text", other.key, fields)
            return await _first_audio(download) - fed_at

    async def in_a_session() -> float:
        return (await utter(service, new_text(_SENTENCE_CHARS))).wait

    preparations = await repeat(prepared, each=rounds)
    feeds, sessions = await alternate([fed, in_a_session], rounds, lambda case: case())
    return [
        Row("Stored reading, first audio", Figure(again, "ms"), target=Target(50)),
        Row("Prepared reading, first audio", Figure(preparations, "ms"), target=Target(50)),
        Row("Open reading, text to audio", Figure(feeds, "ms"), Figure(sessions, "ms", "session"), Target(250)),
    ]


async def crowd(rig: Rig) -> list[Row]:
    """1,000 people begin one of five stored articles within a second, and each reads the whole file as fast as it
    comes. Meanwhile one session after another asks for a new sentence, on a provider that answers at once. The
    listeners run on the same cores."""
    rig.provider(Timing())
    service, people = rig.ticketsvc(), rig.size(1_000, quick=20)
    articles = [await _create(service, text=_article(rig.size(_ARTICLE_CHARS, quick=300))) for _ in range(5)]
    sizes = [(await _download(article, "download")).size for article in articles]
    turns = itertools.cycle(zip(articles, sizes, strict=True))

    async def listen() -> Download:
        article, size = next(turns)
        download = await _download(article)
        require(download.size == size, "A listener got audio of another length.")
        return download

    async def speak() -> float:
        await asyncio.sleep(0.05)
        return (await utter(service, text_lasting(1))).wait

    alone = await repeat(speak, each=rig.size(20, quick=2))
    listening = asyncio.ensure_future(repeat(listen, each=1, at_once=people, spread_seconds=rig.time_scale))
    beside = [await speak()]
    while not listening.done():
        beside.append(await speak())
    downloads = await listening
    return [
        Row(
            f"Of {people:,} listeners, those with a gap",
            Figure([sum(each.silence > 0 for each in downloads)]),
            target=Target(0),
        ),
        Row("Their first audio, p95", Figure([percentile([each.wait for each in downloads], 95)], "ms")),
        Row("Live speech meanwhile, ticket to first audio", Figure(beside, "ms"), Figure(alone, "ms", "alone")),
    ]


async def size(rig: Rig) -> list[Row]:
    """A reading of 200,000 characters beside one of 12,000, for each 1,000 characters, on a provider with no delays and
    very short audio. Then a store that is full at 2,048 MB, so that every new sentence evicts, beside an empty one."""
    rig.provider(INSTANT)
    service, lengths = rig.ticketsvc(), rig.size((200_000, _ARTICLE_CHARS), quick=(3_000, 1_000))
    labels = (f"{lengths[0]:,}", f"{lengths[1]:,}")

    async def make(length: int) -> Cost:
        return await cost_of(service, _create(service, text=_article(length)), length // 1_000)

    async def speak(length: int) -> Cost:
        reading = await _create(service, text=_article(length))
        return await cost_of(service, _download(reading, "download"), length // 1_000)

    made = await alternate(lengths, rig.size(3, quick=1), make)
    spoken = await alternate(lengths, 1, speak, warm_up=False)
    longest = await _create(service, text=_article(lengths[0]))
    return [
        *cost_rows("to make a reading", made[0], made[1], labels, "ms"),
        *cost_rows("to speak and store it", spoken[0], spoken[1], labels, "ms"),
        Row("First listing of the longer", Figure([await timed(_sentences(service, longest))], "ms")),
        *await _full_store(rig),
    ]


async def list_pages(rig: Rig) -> list[Row]:
    """A page of 50 of an app's 100,000 readings, beside one of its 50 (SQLite). Those on the first page of every sort
    are ready articles of 200 sentences, and the rest have no sentences."""
    rig.provider(INSTANT)
    counts, services = (rig.size(100_000, quick=500), _PAGE), []
    for count in counts:
        url = f"sqlite:///{rig.folder() / 'list.db'}"
        services.append(service := rig.ticketsvc(database_url=url))
        text = _article(rig.size(_ARTICLE_CHARS, quick=300))
        await _download(await _create(service, text=text), "download")
        for name in range(_PAGE - 1):
            await _create(service, text=text, name=name)
        _add_older_readings(url, count - _PAGE)

    async def load(service: Server, query: str) -> None:
        page = await service.http.get(f"/v1/readings?{query}", service.key)
        require(page["readings"][0]["status"] == "ready", "The list begins with a reading that isn't ready.")

    async def compare(query: str) -> Row:
        long, short = await alternate(services, rig.size(9, quick=1), lambda service: timed(load(service, query)))
        return Row(f"`?{query}`", Figure(long, "ms", f"{counts[0]:,} readings"), Figure(short, "ms", f"{_PAGE}"))

    return [await compare(query) for query in ("sort=newest", "sort=plays", "sort=paid", "search=0")]


async def bucket(rig: Rig) -> list[Row]:
    """An article of 12,000 characters whose audio is in S3 (moto, on the same cores), beside one in SQLite. Each is
    read after a restart, so none of it is in memory."""
    rig.provider(Timing())
    s3 = rig.enter_context(S3Server(rig.folder()))
    s3.make_bucket(APP)
    with s3.in_environment():
        services = [rig.ticketsvc(AUDIO_STORE_URL=f"s3://{APP}"), rig.ticketsvc()]

    async def store_and_read(service: Server) -> tuple[float, float, float]:
        reading = await _create(service, text=_article(rig.size(_ARTICLE_CHARS, quick=300)))
        storing = await timed(_download(reading, "download"))
        service.restart()
        download = await _download(reading)
        return storing, download.wait, time.perf_counter() - download.asked_at

    in_s3, in_database = await alternate(services, rig.size(3, quick=1), store_and_read, warm_up=False)
    require(s3.clips(APP), "No audio reached the bucket.")
    return [
        Row(
            measure,
            Figure([each[index] for each in in_s3], "ms", "S3"),
            Figure([each[index] for each in in_database], "ms", "database"),
        )
        for index, measure in enumerate(("Speaking and storing it", "First audio", "Reading all of it"))
    ]


def _add_older_readings(url: str, count: int) -> None:
    """Copies of a row, with no version's sentences, that are behind it in every sort."""
    own = {"id": "printf('%032x', n)", "version": "n", "name": "NULL", "created_at": "n", "plays": "0", "paid": "0"}
    columns = (*readings.Reading._fields, "folded_title")
    with opened(url) as sql:
        sql.change("UPDATE readings SET plays = plays + 1, paid = paid + 1")
        sql.change(
            "WITH RECURSIVE series (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM series LIMIT ?)"
            f" INSERT INTO readings ({', '.join(columns)}) SELECT {', '.join(own.get(each, each) for each in columns)}"
            " FROM series, (SELECT * FROM readings LIMIT 1)",
            count,
        )


async def _full_store(rig: Rig) -> list[Row]:
    rig.provider(Timing())
    url, megabytes = f"sqlite:///{rig.folder() / 'full.db'}", rig.size(2_048, quick=4)
    _fill_store(url, megabytes)
    services = [rig.ticketsvc(database_url=url, AUDIO_STORE_MB=megabytes), rig.ticketsvc()]
    count = rig.size(40, quick=3)

    async def speak(service: Server) -> Cost:
        reading = await _create(service, text=_article(count * _SENTENCE_CHARS))
        return await cost_of(service, _download(reading, "download"), count)

    full, empty = await alternate(services, rig.size(5, quick=1), speak)
    with opened(url) as sql:
        require(sql.read(clips.totals).size <= megabytes * _MIB, "The store has outgrown AUDIO_STORE_MB.")
    return cost_rows("per new sentence", full, empty, ("full store", "empty"), "ms")


def _fill_store(url: str, megabytes: int) -> None:
    with opened(url) as sql:
        sql.change(
            "WITH RECURSIVE series (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM series LIMIT ?)"
            " INSERT INTO clips (key, size, digest, heard_at) SELECT lower(hex(randomblob(16))), ?, ?, n FROM series",
            *(megabytes * _MIB // _CLIP_BYTES, _CLIP_BYTES, APP),
        )
        sql.change("INSERT INTO clip_audio SELECT key, zeroblob(size) FROM clips")
        sql.change("UPDATE audio_total SET size = (SELECT sum(size) FROM clips)")


def _article(characters: int) -> str:
    sentence = "This is sentence {:07} of a text that goes on for a time. "
    return "".join(sentence.format(next(_numbers)) for _ in range(characters // _SENTENCE_CHARS))


async def _create(service: Server, **fields: Any) -> Reading:
    return dict(json.loads(await service.http.post("/v1/readings", service.key, {"voice": TEST_VOICE, **fields})))


async def _sentences(service: Server, reading: Reading) -> list[dict[str, Any]]:
    return list((await service.http.get(urlsplit(reading["url"]).path, ""))["sentences"])


async def _billed(provider: Server) -> int:
    return sum(bill["characters"] for bill in await provider.bills())


async def _first_audio(download: Download) -> float:
    async with asyncio.timeout(30):
        while not download.size:
            await asyncio.sleep(0.005)
    return download.first_audio_at


async def _download(reading: Reading, query: str = "") -> Download:
    download = Download(time.perf_counter())
    await _read(download, reading, query, None)
    return download


@contextlib.asynccontextmanager
async def _listening(reading: Reading, port: int | None = None) -> AsyncIterator[Download]:
    """Hangs up at the end of the block."""
    download = Download(time.perf_counter())
    async with asyncio.TaskGroup() as group:
        task = group.create_task(_read(download, reading, "", port))
        yield download
        task.cancel()


async def _read(download: Download, reading: Reading, query: str, port: int | None) -> None:
    url, parser = urlsplit(reading["audio_url"]), httptools.HttpResponseParser(download)
    reader, writer = await asyncio.open_connection(url.hostname, port or url.port)
    with contextlib.closing(writer):
        writer.write(f"GET {url.path}?{query} HTTP/1.1\r\nHost: {url.netloc}\r\n\r\n".encode())
        while not download.is_complete:
            require(data := await reader.read(256 * 1024), "A reading's audio was cut short.")
            parser.feed_data(data)
            require(parser.get_status_code() == 200, f"A reading's audio got {parser.get_status_code()}.")
