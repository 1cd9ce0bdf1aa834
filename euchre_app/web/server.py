"""The browser table's web server. It listens on loopback, and serves the page and a JSON API."""

import mimetypes
import socket
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import Annotated, Any

import uvicorn
from fastapi import APIRouter, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ConfigDict
from starlette.middleware.trustedhost import TrustedHostMiddleware

from euchre_app.reports.pages import CONTENT_SECURITY_POLICY, report_page
from euchre_app.reports.review import review_page
from euchre_app.web.choices import COOKIE_NAME, COOKIE_SECONDS, MenuChoices
from euchre_app.web.game import GameInProgress, Setup
from euchre_app.web.security import NO_FRAMES_POLICY, POLICY_HEADER, error_response, guard_request
from euchre_env.errors import EuchreError
from euchre_evaluation.coach.reviews import review_games

HOST = "127.0.0.1"
# The operating system's table of media types can be wrong, and a browser then refuses the file.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}


class ChangeRequest(BaseModel):
    """The body of a request that changes the game."""

    model_config = ConfigDict(strict=True, extra="forbid")

    version: int  # The page was showing this version of the game.


class ActionRequest(ChangeRequest):
    """A request to make South's move."""

    action: str


class NewGameRequest(ChangeRequest, MenuChoices):
    """A request for a new game, with any changes from the menu."""


class _OutOfDateError(EuchreError):
    """The game has changed since the page drew it, as after a double click or in a second tab."""


def run_server(setup: Setup, port: int, open_browser: bool = True) -> None:
    """Run the table until Ctrl-C. Port 0 takes any free port."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise EuchreError(f"cannot listen on port {port}: {error.strerror}; try --port") from None
    # Without this, each small reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with listener, closing(GameInProgress(setup)) as game:
        _, bound_port = listener.getsockname()
        address = f"http://{HOST}:{bound_port}/"
        print(f"The table is at {address} (Ctrl-C to leave)", file=sys.stderr, flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        config = uvicorn.Config(create_app(game), log_level="warning")
        uvicorn.Server(config).run([listener])


def create_app(game: GameInProgress) -> FastAPI:
    """Build the web application for `game`, which the caller must close."""
    app = FastAPI(openapi_url=None)
    app.include_router(_api_routes(game))
    app.add_exception_handler(EuchreError, _explain_error)
    app.add_exception_handler(RequestValidationError, _explain_error)
    app.middleware("http")(guard_request)
    # Checking the host's name defeats DNS rebinding.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"])
    for ending, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, ending)
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


def _api_routes(game: GameInProgress) -> APIRouter:
    """Build the routes under `/api`. Each POST changes the game, and returns its new state."""
    api = APIRouter(prefix="/api")
    lock = threading.Lock()  # FastAPI runs the routes in a pool of threads.

    @contextmanager
    def locked_at(version: int | None) -> Iterator[None]:
        """Lock the game, and raise if it is no longer at `version`. None accepts any version."""
        with lock:
            if version is not None and version != game.version:
                raise _OutOfDateError("the game has moved on")
            yield

    @api.get("/state")
    def state(request: Request) -> dict[str, Any]:
        with lock:
            game.apply_remembered(_remembered_choices(request))
            return game.state()

    @api.get("/hint")
    def hint(version: int | None = None) -> dict[str, Any]:
        with locked_at(version):
            return game.hint()

    @api.get("/costliest")
    def costliest_move(version: int | None = None) -> dict[str, Any]:
        with locked_at(version):
            return {"decision": game.costliest_move()}

    @api.get("/rating")
    def rating(version: int | None = None) -> dict[str, Any]:
        with locked_at(version):
            return game.rating()

    @api.get("/review")
    def review_of_game(game_id: Annotated[int | None, Query(alias="game")] = None) -> Response:
        # A person reads this answer in a tab of its own, so even a refusal is a page.
        try:
            with lock:
                record = game.finished_hands(game_id)
        except EuchreError as error:
            page = report_page("No review", [f"{str(error).capitalize()}."])
            status = HTTPStatus.NOT_FOUND
        else:
            page = review_page(review_games([record]))
            status = HTTPStatus.OK
        policy = f"{CONTENT_SECURITY_POLICY}; {NO_FRAMES_POLICY}"
        return HTMLResponse(page, status, headers={POLICY_HEADER: policy})

    @api.post("/game")
    def new_game(body: NewGameRequest, request: Request, response: Response) -> dict[str, Any]:
        with locked_at(body.version):
            game.new_game(body)
            new_state = game.state()
        cookie = _remembered_choices(request).updated_with(body).to_cookie()
        response.set_cookie(COOKIE_NAME, cookie, COOKIE_SECONDS, httponly=True, samesite="strict")
        return new_state

    @api.post("/act")
    def act(body: ActionRequest) -> dict[str, Any]:
        with locked_at(body.version):
            game.act(body.action)
            return game.state()

    @api.post("/advance")
    def advance(body: ChangeRequest) -> dict[str, Any]:
        with locked_at(body.version):
            game.advance()
            return game.state()

    @api.post("/next")
    def next_hand(body: ChangeRequest) -> dict[str, Any]:
        with locked_at(body.version):
            game.next_hand()
            return game.state()

    return api


def _remembered_choices(request: Request) -> MenuChoices:
    return MenuChoices.from_cookie(request.cookies.get(COOKIE_NAME))


def _explain_error(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"]))
        return error_response(HTTPStatus.UNPROCESSABLE_ENTITY, f"{field}: {problem['msg']}")
    if isinstance(error, _OutOfDateError):
        return error_response(HTTPStatus.CONFLICT, str(error))
    return error_response(HTTPStatus.BAD_REQUEST, str(error))
