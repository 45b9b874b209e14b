"""The routes."""

import json
from functools import partial
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from sottovoce.client import Client
from sottovoce.core.errors import BudgetError, EngineError, InputError, SottovoceError
from sottovoce.search.query import query_words
from sottovoce.web.access import Access
from sottovoce.web.api import json_answer
from sottovoce.web.gate import Gate
from sottovoce.web.pages import Pages
from sottovoce.web.searches import KEPT, Search, Searches
from sottovoce.web.threads import run_guarded

MAX_REQUEST_BYTES = 200_000

# A spent budget is not 429, on which many callers try again.
_STATUSES = {InputError: 400, BudgetError: 403, EngineError: 502}
_QUICK_SECONDS = 0.4
_FOREIGN = "This request may have come from another site, so nothing was sent."
_FORGOTTEN = f"This answer is no longer kept: only the last {KEPT} are, for an hour. Nothing was sent."


def create_app(client: Client, access: Access, top: int) -> ASGIApp:
    site = _Site(client, access, top)
    routes = [
        Route("/", site.search, methods=["GET", "POST"]),
        Route("/search", site.search, methods=["GET", "POST"]),
        Route("/answer/{name}", site.answer),
        Route("/click", site.click, methods=["POST"]),
        Route("/opensearch.xml", site.description),
        Mount("/static", StaticFiles(packages=[("sottovoce.web", "static")])),
    ]
    return Gate(Starlette(routes=routes), access)


class _Site:
    def __init__(self, client: Client, access: Access, top: int) -> None:
        self._client, self._access, self._top = client, access, top
        self._setup = client.prepare()
        self._pages, self._searches = Pages(self._setup, access.form_key), Searches(client, top)

    async def search(self, request: Request) -> Response:
        if request.method == "HEAD":
            return HTMLResponse()
        fields = await _fields(request)
        wanted = self._access.is_wanted(request.headers, fields.get("key", ""))
        match fields.get("format") or "html":
            case "html":
                return await self._search_page(request, fields, wanted)
            case "json" if wanted:
                return await self._search_json(fields)
            case "json":
                return _json({"error": f"{_FOREIGN} A program should not pose as a browser."}, 403)
            case _:
                return _json({"error": "format must be html or json."}, 400)

    async def _search_json(self, fields: dict[str, str]) -> Response:
        try:
            return _json(await run_guarded(partial(json_answer, self._client, fields, self._top)))
        except SottovoceError as error:
            return _json({"error": str(error)}, _status(error))

    async def _search_page(self, request: Request, fields: dict[str, str], wanted: bool) -> Response:
        if not (query := fields.get("q", "").strip()):
            return await self._start_page()
        from_form = self._access.is_own_form(fields.get("key", ""))
        if not wanted:
            return await self._start_page(
                query, 403, notice=f"{_FOREIGN} Press Search if you want this search."
            )
        # A search from the address bar has not seen the page's warning.
        if self._setup.sends_query and not from_form:
            return await self._start_page(
                query, notice="Nothing was sent yet. Press Search to send this query."
            )
        try:
            query_words(query)
        except InputError as error:
            return await self._start_page(query, 400, error=str(error))
        search = self._searches.start(query, retry=from_form and "retry" in fields)
        # A browser must end up at an address that it can load again without a second search.
        if "text/html" in request.headers.get("accept", ""):
            return RedirectResponse(f"/answer/{search.name}", 303)
        await search.finished.wait()
        return await self._finished_page(search)

    async def answer(self, request: Request) -> Response:
        if not (search := self._searches.find(request.path_params["name"])):
            return await self._start_page("", 404, notice=_FORGOTTEN)
        if await search.finishes_within(_QUICK_SECONDS):
            return await self._finished_page(search)
        return StreamingResponse(self._pages.unfolding(search), media_type="text/html")

    async def click(self, request: Request) -> Response:
        fields = await _fields(request)
        if not self._access.is_own_form(fields.get("key", "")):
            return _json({"error": _FOREIGN}, 403)
        search = self._searches.find(fields.get("answer", ""))
        results = search.answer.results if search and search.answer else []
        if not (hit := {str(place): hit for place, hit in enumerate(results)}.get(fields.get("result", ""))):
            return _json({"error": "There is no such result."}, 404)
        try:
            await run_guarded(partial(self._client.record_click, hit))
        except SottovoceError as error:
            return _json({"error": str(error)}, _status(error))
        return Response(status_code=204)

    async def description(self, request: Request) -> Response:
        content = self._pages.render("opensearch.xml", home=str(request.base_url))
        return Response(content, media_type="application/opensearchdescription+xml")

    async def _start_page(self, query: str = "", status: int = 200, **message: str) -> Response:
        return HTMLResponse(await run_in_threadpool(self._pages.start, query, **message), status)

    async def _finished_page(self, search: Search) -> Response:
        content = await run_in_threadpool(self._pages.finished, search)
        return HTMLResponse(content, _status(search.error) if search.error else 200)


async def _fields(request: Request) -> dict[str, str]:
    body = bytearray()
    try:
        async for piece in request.stream():
            body += piece
            if len(body) > MAX_REQUEST_BYTES:
                raise HTTPException(413, "The request is too large. Shorten the query.")
    except ClientDisconnect:
        raise HTTPException(400) from None
    form = b"&".join([request.scope["query_string"], body]).decode(errors="replace")
    return dict(parse_qsl(form, keep_blank_values=True))


def _json(body: object, status: int = 200) -> Response:
    return Response(json.dumps(body), status, media_type="application/json")


def _status(error: SottovoceError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
