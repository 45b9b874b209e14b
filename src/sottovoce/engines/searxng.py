"""SearXNG, and its ancestor searx."""

import re

from sottovoce.engines.addresses import engine_url
from sottovoce.engines.answers import as_text, expecting, listed, make_hit
from sottovoce.engines.capabilities import Capabilities
from sottovoce.engines.http import Endpoint, Session
from sottovoce.engines.remote import Page
from sottovoce.engines.settings import HttpSettings
from sottovoce.engines.web_api import WebEngine

# SearXNG states no limits of its own: the lengths are the tightest among the large engines behind it.
_CAPABILITIES = Capabilities(
    packing="or",
    has_syntax=True,
    max_characters=400,
    max_words=32,
    page_size=20,
    max_pages=10,
    depth=20,
    concurrency=20,
)
_ADVICE = {
    403: "Its JSON output is probably off: add json to search.formats in its settings.yml.",
    429: "Its limiter is on: put this machine on its pass list, or run an instance of your own.",
}
_MOST_HITS_A_PAGE = 500


class SearXNG(WebEngine):
    when_empty = "Check that its engines are on. If they know no OR, set the engine option packing to split."

    def __init__(
        self,
        address: str,
        settings: HttpSettings,
        proxy: str | None,
        *,
        language: str | None = None,
        categories: str | None = None,
        engines: str | None = None,
    ) -> None:
        url = engine_url(address, "searxng:http://localhost:8080")
        url = url.copy_with(path=url.path.rstrip("/").removesuffix("/search") + "/search")
        endpoint = Endpoint(url, settings, proxy, advice=_ADVICE)
        super().__init__("SearXNG", endpoint, settings.applied_to(_CAPABILITIES))
        self.exposes += ("The engines behind SearXNG see the probes too.",)
        chosen = {"language": language, "categories": categories, "engines": engines}
        self._chosen = {name: value for name, value in chosen.items() if value}

    def _page(self, session: Session, search: str, number: int, size: int) -> Page:
        answer = session.ask({"q": search, "format": "json", "pageno": number + 1, **self._chosen})
        with expecting("SearXNG's"):
            # A page's size cannot be chosen, and hits beyond `size` cost nothing more, so they are kept.
            hits = [
                make_hit(None, entry.get("title"), entry.get("url"), entry.get("content"), entry.get("score"))
                for entry in listed(answer["results"])[:_MOST_HITS_A_PAGE]
            ]
            silent = [
                re.sub(r"[^\w .-]", "", as_text(name))[:40]
                for name, *_ in answer.get("unresponsive_engines") or ()
            ]
        return Page(hits, True, [f"got no answer from {name}, so results may be missing." for name in silent])
