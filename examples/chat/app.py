"""A chat with a login and plans, whose answers are spoken as they are written. ../README.md says how to run it."""

import asyncio
import logging
import os
import re
import secrets
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated, Any

from cachetools import TTLCache
from fastapi import Body, Cookie, Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import StreamingResponse
from fastapi.staticfiles import StaticFiles

from ticketsvc import Refusal, Settings, TicketService

PASSWORD = os.environ["CHAT_PASSWORD"]
VOICE = "00a1b221-6137-4b73-ad62-b0cbce134167"
LOGIN_SECONDS = 8 * 3600
LONGEST_SILENCE = 600
MONTHLY_CHARS = {"free": 1_200, "pro": 100_000}

tts = TicketService(Settings.from_env())
app = FastAPI(lifespan=tts.lifespan)
app.mount("/tts", tts.app)

# Kept on the server, so that a copy of the cookie is worthless after logging out.
logins: TTLCache[str, str] = TTLCache(maxsize=10_000, ttl=LOGIN_SECONDS)
Login = Annotated[str, Cookie()]


async def current_user(login: Login = "") -> str:
    user = logins.get(login)
    if user is None:
        raise HTTPException(401, "Your login has expired. Log in again.")
    return user


User = Annotated[str, Depends(current_user)]


def plan_of(user: str) -> str:
    """Ask your billing system here."""
    return "pro" if user == "Pat" else "free"


def budget_of(user: str) -> dict[str, Any]:
    """Every reading and ticket carries it, so a change of plan counts from the next one."""
    return {"subject": user, "monthly_chars": MONTHLY_CHARS[plan_of(user)]}


@app.post("/login", status_code=204)
async def log_in(
    request: Request,
    response: Response,
    name: Annotated[str, Body(min_length=1, max_length=40)],
    password: Annotated[str, Body()],
) -> None:
    if not secrets.compare_digest(password.encode(), PASSWORD.encode()):
        raise HTTPException(403, "Wrong password.")
    if not name.strip() or not name.isprintable():
        raise HTTPException(400, "Type a name.")
    login = secrets.token_urlsafe()
    logins[login] = name.strip()
    response.set_cookie("login", login, httponly=True, samesite="strict", secure=request.url.scheme == "https")


@app.get("/me")
async def me(user: User) -> dict[str, str]:
    return {"name": user, "plan": plan_of(user)}


@app.post("/tts-ticket")
async def ticket(request: Request, user: User) -> dict[str, Any]:
    """Lets the page ask what is left. It is too small to say anything with."""
    return await tts.issue(request, max_chars=1, **budget_of(user))


@app.post("/logout", status_code=204)
async def log_out(response: Response, login: Login = "") -> None:
    response.delete_cookie("login")
    if user := logins.pop(login, None):
        await tts.revoke_subject(user)  # ends the links to their answers


@app.post("/chat")
async def chat(
    request: Request, user: User, question: Annotated[str, Body(embed=True, max_length=500)]
) -> StreamingResponse:
    """Streams the answer's text, and names in a header the link at which it can be heard."""
    to_speak: asyncio.Queue[str | None] = asyncio.Queue()

    async def spoken() -> AsyncIterator[str]:
        # The limit is for a page that hangs up before written() has begun.
        while (token := await asyncio.wait_for(to_speak.get(), LONGEST_SILENCE)) is not None:
            yield token

    async def written() -> AsyncIterator[str]:
        """A page that hangs up ends this, and with it the model and the reading."""
        try:
            async for token in answer(user, question):
                to_speak.put_nowait(token)
                yield token
        finally:
            to_speak.put_nowait(None)

    headers = {}
    try:
        reading = await tts.read(request, spoken(), markup="markdown", voice=VOICE, **budget_of(user))
        headers["X-Reading-Url"] = reading["url"]
    except Refusal as refusal:  # the answer is still worth writing
        logging.warning("An answer will not be spoken: %s", refusal.message)
    return StreamingResponse(written(), media_type="text/plain", headers=headers)


async def answer(user: str, question: str) -> AsyncIterator[str]:
    """Yield your language model's tokens here."""
    echo = f"Hello, {user}. You asked: {question}\n\n- I only **echo**.\n- I began to speak before I had finished."
    for token in re.findall(r"\S+\s*", echo):
        yield token
        await asyncio.sleep(0.15)


app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
