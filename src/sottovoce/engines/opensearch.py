"""OpenSearch and Elasticsearch: all the probes in one _msearch."""

import json
from collections.abc import Callable
from typing import Any

from sottovoce.core.errors import EngineError, InputError
from sottovoce.engines.addresses import engine_url
from sottovoce.engines.answers import error_code, expecting, listed, make_hit
from sottovoce.engines.capabilities import Capabilities
from sottovoce.engines.http import Endpoint
from sottovoce.engines.remote import CREDENTIALS, Outcome, RemoteEngine
from sottovoce.engines.settings import HttpSettings
from sottovoce.engines.throttle import RequestError

_CAPABILITIES = Capabilities(packing="plain", batched=True, concurrency=8)
_MENDS = {
    "index_not_found_exception": " Check the index's name.",
    "security_exception": " Check that this account may read the index.",
    "illegal_argument_exception": " Check that --depth is within the index's max_result_window.",
}


class OpenSearch(RemoteEngine):
    title = "OpenSearch"
    when_empty = "Check that the engine options text_field and title_field name fields of this index."

    def __init__(
        self,
        address: str,
        settings: HttpSettings,
        proxy: str | None,
        *,
        text_field: str = "text",
        title_field: str = "title",
        url_field: str = "url",
        fields: str | None = None,
    ) -> None:
        example = f"{self.title.lower()}:http://localhost:9200/INDEX"
        url = engine_url(address, example)
        # Without an index, the server would search every one that it has.
        if not (path := url.path.rstrip("/")):
            raise InputError(f"The engine's address names no index. Write it like {example}.")
        url = url.copy_with(path=f"{path}/_msearch")
        self._endpoint = Endpoint(
            url, settings, proxy, key_header=("Authorization", "ApiKey "), megabytes=128
        )
        super().__init__(f"{self.title} at {self._endpoint.place}{path}", settings.applied_to(_CAPABILITIES))
        self.exposes = (CREDENTIALS,) if self._endpoint.has_credentials else ()
        self._shown = (title_field, url_field, text_field)
        searched = fields.split(",") if fields else (title_field, text_field)
        self._searched = [name.strip() for name in searched if name.strip()]
        if not self._searched or not text_field:
            raise InputError("The engine options text_field and fields must each name a field.")

    def _outcomes(self, searches: list[str], depth: int, finished_one: Callable[[], None]) -> list[Outcome]:
        lines = "".join(f"{{}}\n{json.dumps(self._body(search, depth))}\n" for search in searches).encode()
        try:
            with self._endpoint.session() as session:
                answer = self._throttle.send(lambda: session.ask(lines=lines))
            with expecting(f"{self.title}'s"):
                items = listed(answer["responses"])
                if len(items) != len(searches):
                    raise RequestError(f"answered {len(items)} searches where {len(searches)} were sent.")
                return self._read(items, depth)
        except RequestError as error:
            raise EngineError(f"{self.name} {error}") from None

    def _body(self, search: str, depth: int) -> dict[str, object]:
        # `match` only analyses its text, so no word can act as an operator.
        matches = [{"match": {name: search}} for name in self._searched]
        return {
            "query": matches[0] if len(matches) == 1 else {"bool": {"should": matches}},
            "size": depth,
            "_source": [name for name in self._shown if name],
            "track_total_hits": False,
        }

    def _read(self, items: list[dict[str, Any]], depth: int) -> list[Outcome]:
        found = [[] if "error" in item else listed(item["hits"]["hits"])[:depth] for item in items]
        # Behind an alias or a pattern, two indexes may use the same id.
        several = len({entry.get("_index") for entries in found for entry in entries}) > 1
        outcomes = []
        for item, entries in zip(items, found, strict=True):
            outcome = Outcome(sent=True, answered="error" not in item)
            if not outcome.answered:
                code = _root_cause(item["error"])
                outcome.failure = f"refused with the error {code}.{_MENDS.get(code, '')}"
            elif item.get("timed_out") or item.get("_shards", {}).get("failed"):
                outcome.remarks.append("searched only part of its index, so results may be missing.")
            for entry in entries:
                identifier = f"{entry.get('_index')}/{entry['_id']}" if several else entry["_id"]
                title, url, text = (_field(entry.get("_source"), name) for name in self._shown)
                outcome.hits.append(make_hit(identifier, title, url, text, entry.get("_score")))
            outcomes.append(outcome)
        if any(found) and not any(hit.text for outcome in outcomes for hit in outcome.hits):
            outcomes[0].remarks.append("returned hits without text. Set the engine option text_field.")
        return outcomes


class Elasticsearch(OpenSearch):
    title = "Elasticsearch"


def _root_cause(error: Any) -> str:
    return error_code(
        (error.get("root_cause") or [error])[0].get("type") if isinstance(error, dict) else None
    )


def _field(source: object, name: str) -> object:
    """A field by its dotted name, whether the document nests it or not."""
    if isinstance(source, list):
        return [_field(each, name) for each in source]
    if not isinstance(source, dict):
        return None
    if name in source:
        return source[name]
    outer, _, inner = name.partition(".")
    return _field(source.get(outer), inner)
