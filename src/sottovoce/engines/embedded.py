"""The embedded engine: BM25 on a Tantivy index on disk."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import tantivy

from sottovoce.core.atomic import atomic_folder
from sottovoce.core.errors import InputError
from sottovoce.core.progress import track
from sottovoce.core.stored import MANIFEST, read_manifest, write_manifest
from sottovoce.core.types import Document, Hit, Probe
from sottovoce.engines.base import Engine
from sottovoce.engines.capabilities import Capabilities
from sottovoce.language.tokens import STOP_WORDS, tokenize

_FORMAT, _VERSION = "index", 1
_STORED = ("id", "title", "url", "text")
_WRITER_BYTES = 128_000_000
# Every search opens the index, so only files this small are checksummed; larger ones are checked by size.
_CHECKSUMMED_BYTES = 16_000_000


def _analyzer() -> tantivy.TextAnalyzer:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
    builder = builder.filter(tantivy.Filter.custom_stopword(sorted(STOP_WORDS)))
    return builder.filter(tantivy.Filter.remove_long(80)).filter(tantivy.Filter.stemmer("english")).build()


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("words", tokenizer_name="plain", index_option="freq")
    for name in _STORED:
        builder.add_bytes_field(name, stored=True)
    return builder.build()


def _signature(file: Path) -> list[int]:
    size = file.stat().st_size
    return [size, zlib.crc32(file.read_bytes()) if size <= _CHECKSUMMED_BYTES else 0]


def build_index(documents: Iterable[Document], folder: Path) -> int:
    """Index a stream of documents and return their number. An earlier index is replaced only on success."""
    _refuse_to_overwrite(folder)
    with atomic_folder(folder) as scratch:
        (scratch / "tantivy").mkdir()
        index = tantivy.Index(_schema(), str(scratch / "tantivy"))
        index.register_tokenizer("plain", _analyzer())
        # One thread keeps documents in their order, which decides ties.
        writer = index.writer(_WRITER_BYTES, 1)
        count = 0
        try:
            for document in track(documents, "Indexing documents"):
                entry = tantivy.Document()
                entry.add_text("words", " ".join(tokenize(document.content)))
                for name in _STORED:
                    entry.add_bytes(name, getattr(document, name).encode(errors="replace"))
                writer.add_document(entry)
                count += 1
            writer.commit()
        finally:
            writer.wait_merging_threads()
        files = {file.name: _signature(file) for file in (scratch / "tantivy").glob("[!.]*")}
        write_manifest(scratch, _FORMAT, _VERSION, documents=count, files=files)
    return count


def _refuse_to_overwrite(folder: Path) -> None:
    if not folder.exists():
        return
    if folder.is_dir():
        names = {entry.name for entry in folder.iterdir()} - {".DS_Store"}
        if not names or names == {MANIFEST, "tantivy"}:
            return
    raise InputError(f"{folder} already holds something other than an index. Choose a new or empty folder.")


class EmbeddedEngine(Engine):
    name = "a local index"
    capabilities = Capabilities(packing="plain", batched=True)

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        if not folder.is_dir():
            raise InputError(
                f"There is no index at {folder}. Make one with `sottovoce index SOURCE --out DIR`."
            )
        facts = read_manifest(folder, _FORMAT, _VERSION)
        if facts is None:
            raise InputError(
                f"{folder} is not an index, or its {MANIFEST} is damaged. Make one with `sottovoce index`."
            )
        with self._reporting_damage():
            for name, signature in facts["files"].items():
                if _signature(folder / "tantivy" / name) != signature:
                    raise ValueError(f"{name} has changed")
            index = tantivy.Index.open(str(folder / "tantivy"))
            index.config_reader("manual")
            self._schema, self._searcher = index.schema, index.searcher()
        self._analyzer = _analyzer()

    def __len__(self) -> int:
        return self._searcher.num_docs

    def fetch(self, probes: Sequence[Probe], depth: int) -> list[list[Hit]]:
        with self._reporting_damage():
            return [self._search(probe, depth) for probe in probes]

    def _search(self, probe: Probe, depth: int) -> list[Hit]:
        # Term queries bypass Tantivy's parser, so no word can act as an operator.
        clauses = [
            (tantivy.Occur.Should, tantivy.Query.term_query(self._schema, "words", term, "freq"))
            for term in self._analyzer.analyze(probe.text)
        ]
        hits = []
        for score, address in self._searcher.search(tantivy.Query.boolean_query(clauses), depth, False).hits:
            entry = self._searcher.doc(address)
            identifier, title, url, text = (entry[name][0].decode() for name in _STORED)
            hits.append(Hit(identifier, title, url, text, score))
        return hits

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            # Tantivy reports some damage as a Rust panic, which is no Exception.
            damaged = isinstance(error, ValueError | LookupError | AttributeError | FileNotFoundError)
            if not damaged and type(error).__name__ != "PanicException":
                raise
            raise InputError(
                f"The index at {self._folder} is damaged. Build it again with `sottovoce index`."
            ) from None
