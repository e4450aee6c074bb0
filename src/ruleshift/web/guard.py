"""Who may talk to the server: only its own page, and programs on this machine."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port, so that a tunnel works. A site that points its own name at 127.0.0.1 sends that name.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
REPORT_POLICY = (
    "sandbox allow-scripts allow-downloads allow-modals; default-src 'none'; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
)
"""A run folder may be a stranger's, so its report gets an origin of its own, and no network."""


def refusal(status: int, reason: str) -> JSONResponse:
    return JSONResponse({"error": reason}, status)


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        app = _objection(scope["method"], Headers(scope=scope)) or self.app
        await app(scope, receive, send_with_headers)


def _objection(method: str, headers: Headers) -> JSONResponse | None:
    host = headers.get("host", "").lower()
    if not _OWN_HOST.fullmatch(host):
        return refusal(403, "this server answers only to 127.0.0.1 and localhost.")
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return refusal(403, "this server answers only to its own page.")
    # No browser lets another site send JSON without asking first.
    media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
    if method == "POST" and media_type != "application/json":
        return refusal(415, "send JSON, as application/json.")
    return None
