"""Checks that keep other web sites from using the table's server through the player's browser."""

from collections.abc import Awaitable, Callable
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from euchre_env.text import encodable

MAX_BODY_BYTES = 16_384
POLICY_HEADER = "Content-Security-Policy"
NO_FRAMES_POLICY = "frame-ancestors 'none'"
_DEFAULT_HEADERS = {
    POLICY_HEADER: f"default-src 'self'; {NO_FRAMES_POLICY}",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def error_response(status: HTTPStatus, message: str) -> Response:
    """Build the JSON response that the page shows as an error."""
    return JSONResponse({"error": encodable(message)}, status)


async def guard_request(
    request: Request, handle: Callable[[Request], Awaitable[Response]]
) -> Response:
    """Refuse cross-site and oversized requests, and add security headers to other responses."""
    if request.url.path.startswith("/api/") and _is_cross_origin(request):
        return error_response(HTTPStatus.FORBIDDEN, "only the table's own page may ask this")
    if request.method == "POST":
        # Another site's form can post text without asking the server first, but never JSON.
        media_type, _, _ = request.headers.get("content-type", "").partition(";")
        if media_type != "application/json":
            return error_response(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "send JSON")
        if not _has_small_body(request):
            message = f"send a body of a stated length, at most {MAX_BODY_BYTES} bytes"
            return error_response(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message)
    response = await handle(request)
    for name, value in _DEFAULT_HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _is_cross_origin(request: Request) -> bool:
    """Whether a browser says that another origin's page sent the request."""
    own_origin = f"http://{request.headers.get('host')}"
    origin = request.headers.get("origin", own_origin)
    fetch_site = request.headers.get("sec-fetch-site", "none")
    return origin != own_origin or fetch_site not in ("none", "same-origin")


def _has_small_body(request: Request) -> bool:
    if "transfer-encoding" in request.headers:  # A chunked body can exceed its stated length.
        return False
    length = request.headers.get("content-length", "")
    return length.isdecimal() and int(length) <= MAX_BODY_BYTES
