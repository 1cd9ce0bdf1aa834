"""The table's web server. It listens on loopback, and obeys only its own page."""

import mimetypes
import socket
import sys
import threading
import webbrowser
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ConfigDict
from starlette.middleware.trustedhost import TrustedHostMiddleware

from euchre_app.pages.page import POLICY
from euchre_app.pages.review import review_page
from euchre_app.web.choices import COOKIE, COOKIE_SECONDS, Choices
from euchre_app.web.game import GameInProgress, Setup
from euchre_env._support.text import encodable
from euchre_env.errors import EuchreError
from euchre_evaluation.coach.review import review

HOST = "127.0.0.1"
MAX_BODY_BYTES = 16_384
# The system's own table can be wrong, and a browser then refuses the file.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
_POLICY, _NO_FRAMES = "Content-Security-Policy", "frame-ancestors 'none'"
_HEADERS = {
    _POLICY: f"default-src 'self'; {_NO_FRAMES}",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Change(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    version: int  # of the state that the page was showing


class Action(Change):
    action: str


class NewGame(Change, Choices):
    pass


class _OutOfDateError(EuchreError):
    """Two tabs, or a double click."""


def create_app(sitting: GameInProgress) -> FastAPI:
    app = FastAPI(openapi_url=None)
    lock = threading.Lock()

    @contextmanager
    def at(version: int | None) -> Iterator[None]:
        with lock:
            if version not in (None, sitting.version):
                raise _OutOfDateError("the game has moved on")
            yield

    def apply(change: Change, work: Callable[[], None]) -> dict[str, Any]:
        with at(change.version):
            work()
            return sitting.state()

    @app.get("/api/state")
    def state(request: Request) -> dict[str, Any]:
        with lock:
            sitting.recall(Choices.from_cookie(request.cookies.get(COOKIE)))
            return sitting.state()

    @app.get("/api/hint")
    def hint(version: int | None = None) -> dict[str, Any]:
        with at(version):
            return sitting.hint()

    @app.get("/api/costliest")
    def costliest(version: int | None = None) -> dict[str, Any]:
        with at(version):
            return {"decision": sitting.costliest_move()}

    @app.get("/api/review")
    def review_of_game() -> Response:
        with lock:
            record = sitting.finished_hands()
        page = review_page([review(record)], [record.own_seat])
        return HTMLResponse(page, headers={_POLICY: f"{POLICY}; {_NO_FRAMES}"})

    @app.post("/api/game")
    def new_game(body: NewGame, request: Request, response: Response) -> dict[str, Any]:
        started = apply(body, lambda: sitting.new_game(body))
        remembered = Choices.from_cookie(request.cookies.get(COOKIE)).then(body)
        response.set_cookie(
            COOKIE, remembered.to_cookie(), COOKIE_SECONDS, httponly=True, samesite="strict"
        )
        return started

    @app.post("/api/act")
    def act(body: Action) -> dict[str, Any]:
        return apply(body, lambda: sitting.act(body.action))

    @app.post("/api/advance")
    def advance(body: Change) -> dict[str, Any]:
        return apply(body, sitting.advance)

    @app.post("/api/next")
    def next_hand(body: Change) -> dict[str, Any]:
        return apply(body, sitting.next_hand)

    app.add_exception_handler(EuchreError, _explain)
    app.add_exception_handler(RequestValidationError, _explain)
    app.middleware("http")(_guard)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"])
    for ending, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, ending)
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": encodable(message)}, status)


def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        return _refusal(422, f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}")
    return _refusal(409 if isinstance(error, _OutOfDateError) else 400, str(error))


async def _guard(request: Request, handle: Callable[[Request], Awaitable[Response]]) -> Response:
    headers = request.headers
    own_origin = f"http://{headers.get('host')}"
    foreign = headers.get("origin", own_origin) != own_origin
    foreign |= headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    if foreign and request.url.path.startswith("/api/"):
        return _refusal(403, "only the table's own page may ask this")
    if request.method == "POST":
        if headers.get("content-type", "").partition(";")[0] != "application/json":
            return _refusal(415, "send JSON")
        length = headers.get("content-length", "")
        if not length.isdecimal() or int(length) > MAX_BODY_BYTES or "transfer-encoding" in headers:
            return _refusal(413, f"send a body of a stated length, at most {MAX_BODY_BYTES} bytes")
    response = await handle(request)
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def serve(setup: Setup, port: int, open_browser: bool = True) -> None:
    """Run the table until Ctrl-C."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise EuchreError(f"cannot listen on port {port}: {error.strerror}; try --port") from None
    # Without this, each small reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with listener, closing(GameInProgress(setup)) as sitting:
        address = f"http://{HOST}:{listener.getsockname()[1]}/"
        print(f"The table is at {address} (Ctrl-C to leave)", file=sys.stderr, flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        uvicorn.Server(uvicorn.Config(create_app(sitting), log_level="warning")).run([listener])
