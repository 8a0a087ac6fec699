"""An app that makes readings in-process. uvicorn runs it."""

import asyncio

from fastapi import FastAPI, Request
from starlette.middleware.cors import CORSMiddleware

from ticketsvc import Settings, TicketService
from ticketsvc.protocol.limits import TEST_VOICE

tts = TicketService(Settings.from_env())
app = FastAPI(lifespan=tts.lifespan)
app.add_middleware(CORSMiddleware, allow_origins=["*"])
app.mount("/tts", tts.app)
closed = []
may_go_on = asyncio.Event()


async def play(steps):
    """The step "wait" lasts until POST /go, "hang" for ever, "fail" is an exception, and anything else a token."""
    try:
        for step in steps:
            if step == "fail":
                raise ConnectionError("canary-private-words")
            if step in ("wait", "hang"):
                await (may_go_on if step == "wait" else asyncio.Event()).wait()
            else:
                yield step
    finally:
        closed.append(steps)


@app.post("/read")
async def read(request: Request):
    text = await request.json()
    return await tts.read(request, text if isinstance(text, str) else play(text), voice=TEST_VOICE, subject=7)


@app.post("/go")
async def go_on():
    may_go_on.set()


@app.delete("/read/{reading_id}")
async def delete(reading_id: str):
    await tts.delete_reading(reading_id)


@app.get("/closed")
async def list_closed():
    return closed
