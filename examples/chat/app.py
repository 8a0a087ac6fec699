"""A chat with a login, whose answers are spoken as they stream. ../README.md says how to run it."""

import asyncio
import os
import secrets
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated, Any

from fastapi import Body, Depends, FastAPI, HTTPException, Request
from fastapi.responses import StreamingResponse
from fastapi.staticfiles import StaticFiles
from starlette.middleware.sessions import SessionMiddleware

from ticketsvc import Settings, TicketService

PASSWORD = os.environ["CHAT_PASSWORD"]
VOICE = "00a1b221-6137-4b73-ad62-b0cbce134167"

tts = TicketService(Settings.from_env())
app = FastAPI(lifespan=tts.lifespan)
app.add_middleware(SessionMiddleware, secret_key=secrets.token_hex(), same_site="strict")
app.mount("/tts", tts.app)


def current_user(request: Request) -> str:
    if "user" not in request.session:
        raise HTTPException(401, "Log in first.")
    return str(request.session["user"])


User = Annotated[str, Depends(current_user)]


@app.post("/login", status_code=204)
async def login(
    request: Request, name: Annotated[str, Body(pattern=r"^[\w .@-]{1,40}$")], password: Annotated[str, Body()]
) -> None:
    if not secrets.compare_digest(password.encode(), PASSWORD.encode()):
        raise HTTPException(401, "Wrong password.")
    request.session["user"] = name


@app.post("/logout", status_code=204)
async def logout(request: Request, user: User) -> None:
    request.session.clear()
    await tts.revoke_subject(user)


@app.post("/tts-ticket")
async def ticket(request: Request, user: User) -> dict[str, Any]:
    return await tts.issue(request, subject=user, voices=[VOICE], max_chars=2_000)


@app.post("/chat")
async def chat(user: User, question: Annotated[str, Body(embed=True, max_length=500)]) -> StreamingResponse:
    return StreamingResponse(answer(user, question), media_type="text/plain")


async def answer(user: str, question: str) -> AsyncIterator[str]:
    """Yield your language model's tokens here."""
    for (
        word
    ) in f"Hello, {user}. You asked: {question} I only echo, but I began to speak before I had finished.".split():
        yield f"{word} "
        await asyncio.sleep(0.15)


app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
