"""A keep-alive HTTP client. httpx would cost more CPU than the servers that it is measuring."""

import asyncio
import json
import ssl
from typing import Any

import httptools


class _Reply:
    def __init__(self) -> None:
        self.chunks: list[bytes] = []
        self.is_complete = False

    def on_body(self, chunk: bytes) -> None:
        self.chunks.append(chunk)

    def on_message_complete(self) -> None:
        self.is_complete = True


class Http:
    def __init__(self, port: int, tls: ssl.SSLContext | None) -> None:
        self._port = port
        self._tls = tls
        self._spare: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    async def get(self, path: str, token: str) -> Any:
        return json.loads(await self._request("GET", path, token, b""))

    async def post(self, path: str, token: str, fields: dict[str, Any]) -> bytes:
        return await self._request("POST", path, token, json.dumps(fields).encode())

    def close(self) -> None:
        while self._spare:
            self._spare.pop()[1].close()

    async def _connection(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        while self._spare:
            reader, writer = self._spare.pop()
            if not reader.at_eof():
                return reader, writer
            writer.close()
        return await asyncio.open_connection("127.0.0.1", self._port, ssl=self._tls)

    async def _request(self, method: str, path: str, token: str, body: bytes) -> bytes:
        reader, writer = await self._connection()
        writer.write(
            f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1:{self._port}\r\nAuthorization: Bearer {token}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n".encode()
            + body
        )
        reply = _Reply()
        parser = httptools.HttpResponseParser(reply)
        while not reply.is_complete:
            if not (data := await reader.read(256 * 1024)):
                raise ConnectionError(f"The reply to {method} {path} was cut short.")
            parser.feed_data(data)
        self._spare.append((reader, writer))
        content = b"".join(reply.chunks)
        if parser.get_status_code() >= 300:
            raise ConnectionError(f"{method} {path} got {parser.get_status_code()}: {content[:200]!r}")
        return content
