"""The server's routes. Each question under /api is one method of the Playroom.

A question is a POST of the method's form as JSON. An InputError, such as a slip in the rules
editor, is an ordinary answer: {"error": "..."} with status 200.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from importlib import resources
from typing import Any, TypeAlias, TypeVar

import pydantic
import pydantic_core
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response, StreamingResponse
from starlette.routing import Route

import ruleshift
from ruleshift.api.playroom import forms
from ruleshift.web.guard import REPORT_POLICY, Guard, refusal

MAX_BODY = 4_000_000
MAX_SEARCHES = 4
"""Further ones wait their turn, so that memory stays bounded and other requests have threads."""
_MEDIA_TYPES = {
    "html": "text/html",
    "css": "text/css",
    "js": "text/javascript",
    "svg": "image/svg+xml",
}
Form = TypeVar("Form", bound=pydantic.BaseModel)
Endpoint: TypeAlias = Callable[[Request], Awaitable[Response]]


def build_app(room: "ruleshift.Playroom") -> Starlette:
    searches = _Searches(room)
    questions: dict[str, Endpoint] = {
        "contents": _asking(forms.Form, lambda _: room.contents()),
        "setup": _asking(forms.Source, room.setup),
        "draft": _asking(forms.Source, room.draft),
        "opponents": _asking(forms.Source, room.opponents),
        "scene": _asking(forms.Line, room.scene),
        "reply": searches.reply,
        "analysis": searches.analysis,
        "save": _asking(forms.Scoresheet, room.save),
        "load": _asking(forms.Upload, room.load),
        "start-study": _asking(forms.StudyOrder, room.start_study),
        "stop-study": _asking(forms.Form, lambda _: room.stop_study()),
        "study": _asking(forms.Form, lambda _: room.study()),
    }

    def report(request: Request) -> Response:
        if not (page := room.report(request.path_params["number"])):
            raise HTTPException(404, "there is no such report.")
        policy = {"Content-Security-Policy": REPORT_POLICY}
        return FileResponse(page, media_type="text/html", headers=policy)

    routes = [Route(f"/api/{name}", ask, methods=["POST"]) for name, ask in questions.items()]
    return Starlette(
        routes=[*routes, Route("/reports/{number:int}", report), *_page_routes()],
        middleware=[Middleware(Guard)],
        exception_handlers={
            HTTPException: _refused,
            ruleshift.InputError: lambda _, error: _answer({"error": str(error)}),
            ClientDisconnect: lambda *_: refusal(400, "the request was cut short."),
        },
    )


def _page_routes() -> list[Route]:
    """A route for each file of the page, so that no part of an address is ever a path."""
    files = [*resources.files("ruleshift.web").joinpath("static").iterdir()]
    files += resources.files("ruleshift.drawing").iterdir()

    def route(name: str, content: bytes, media_type: str) -> Route:
        async def send(_: Request) -> Response:
            return Response(content, media_type=media_type)

        return Route("/" + name.removeprefix("index.html"), send)

    return [
        route(file.name, file.read_bytes(), media_type)
        for file in files
        if (media_type := _MEDIA_TYPES.get(file.name.rpartition(".")[2]))
    ]


def _asking(kind: type[Form], method: Callable[[Form], object]) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        return _answer(await run_in_threadpool(method, await _read(request, kind)))

    return endpoint


async def _read(request: Request, kind: type[Form]) -> Form:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY:
            raise HTTPException(413, f"a request may hold at most {MAX_BODY:,} bytes.")
    try:
        return kind.model_validate_json(body)
    except pydantic.ValidationError as errors:
        error = errors.errors()[0]
    where = ".".join(map(str, error["loc"])) or "the request"
    raise HTTPException(400, f"{where:.80}: {error['msg']}.")


def _json(value: object) -> str:
    return json.dumps(value, default=pydantic_core.to_jsonable_python, separators=(",", ":"))


def _answer(value: object) -> Response:
    return Response(_json(value), media_type="application/json")


def _refused(_: Request, error: Any) -> Response:
    return refusal(error.status_code, error.detail)


class _Searches:
    """The long questions. A search stops as soon as the page stops listening."""

    def __init__(self, room: "ruleshift.Playroom") -> None:
        self._room = room
        self._threads = ThreadPoolExecutor(MAX_SEARCHES)

    async def reply(self, request: Request) -> Response:
        turn, stop = await _read(request, forms.Turn), forms.Stop()
        loop = asyncio.get_running_loop()
        hung_up = asyncio.ensure_future(request.receive())
        hung_up.add_done_callback(lambda _: stop.set())
        try:
            return _answer(await loop.run_in_executor(self._threads, self._room.reply, turn, stop))
        finally:
            hung_up.cancel()

    async def analysis(self, request: Request) -> Response:
        """One line of JSON for each deeper look."""
        line = await _read(request, forms.Line)
        return StreamingResponse(self._insights(line), media_type="application/jsonl")

    async def _insights(self, line: forms.Line) -> AsyncIterator[str]:
        loop, stop = asyncio.get_running_loop(), forms.Stop()
        news: asyncio.Queue[object] = asyncio.Queue()

        def tell(item: object) -> None:
            loop.call_soon_threadsafe(news.put_nowait, item)

        def work() -> None:
            try:
                for insight in self._room.analyse(line, stop):
                    tell(insight)
            except ruleshift.InputError as error:
                tell({"error": str(error)})
            finally:
                tell(None)

        worker = loop.run_in_executor(self._threads, work)
        try:
            while item := await news.get():
                yield _json(item) + "\n"
            await worker
        finally:
            stop.set()
