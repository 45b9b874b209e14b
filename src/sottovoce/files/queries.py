"""Query files. Ids are printed and text never is, so no guess may take a query's words for an id."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from sottovoce.core.errors import InputError
from sottovoce.files.fields import Fields, Record, match_fields
from sottovoce.files.jsonl import json_records, looks_like_json
from sottovoce.files.lines import TextFile, open_text
from sottovoce.files.rows import Row
from sottovoce.files.streams import can_reread, source_name
from sottovoce.files.tables import (
    TABLE_SUFFIXES,
    Layout,
    filled,
    find_grid,
    find_header,
    one_column,
    table_records,
)
from sottovoce.files.trec import looks_like_trec, trec_records

QUERY_FIELDS: Fields = {
    "id": ("id", "qid", "queryid", "topicid", "questionid", "number", "num"),
    "text": ("text", "query", "querytext", "queries", "question", "title", "q"),
}
MAX_HELD_QUERIES = 2_000_000
MAX_HELD_CHARACTERS = 256_000_000
_NAMED_ID = re.compile(r"\S{1,200}( \d{1,20})?")
_GUESSED_ID = re.compile(r"(?=\S*\d)[\w.:/#-]{1,64}", re.ASCII)
_SERIAL = re.compile(r"(\D*)(\d{1,20})")
_ADD_HEADER = "Start the file with a header that names the columns id and text."


@dataclass(frozen=True, slots=True)
class Query:
    id: str
    text: str = field(repr=False)
    line: int


def read_queries(source: str | Path) -> Iterator[Query]:
    """Stream the queries of a file, a pipe or `-`. Those without an id are numbered from 1."""
    count = 0
    with open_text(source) as file:
        for count, (line, record) in enumerate(_records(file), 1):
            text, name = record.get("text"), record.get("id")
            if not text:
                raise file.fault(line, "no query text. Fill in the field text, or remove the entry.")
            if name is None or name.casefold() == text.casefold():
                name = str(count)
            if not _NAMED_ID.fullmatch(name):
                raise file.fault(line, "the id is empty or looks like text. Give a short id without spaces.")
            yield Query(name, text, line)
    if not count:
        raise InputError(f"{source_name(source)} holds no queries. Write one on each line.")


def checked_queries(source: str | Path, check: Callable[[Query], None]) -> tuple[int, Iterator[Query]]:
    """Check every query before any is used. Returns their count, and the queries from the start."""
    rereadable = can_reread(source)
    held: list[Query] = []
    count = characters = 0
    for query in read_queries(source):
        check(query)
        count += 1
        # What comes from a pipe stays in memory: a temporary file would put queries on disk.
        if not rereadable:
            held.append(query)
            characters += len(query.text)
            if count > MAX_HELD_QUERIES or characters > MAX_HELD_CHARACTERS:
                raise InputError(
                    f"{source_name(source)} holds over {MAX_HELD_QUERIES:,} queries or "
                    f"{MAX_HELD_CHARACTERS:,} characters, too much for a pipe. Give a file instead."
                )
    return count, read_queries(source) if rereadable else iter(held)


def _records(file: TextFile) -> Iterator[Record]:
    if looks_like_json(file):
        return json_records(file, QUERY_FIELDS)
    if looks_like_trec(file):
        return trec_records(file)
    is_table = file.suffix in TABLE_SUFFIXES
    header, grid = find_header(file, QUERY_FIELDS), find_grid(file)
    if header and (is_table or "id" in header.columns or _is_regular(header, grid)):
        return table_records(file, header)
    if grid and (layout := _guess_layout(file, *grid, is_table)):
        return _with_plausible_ids(file, layout)
    if is_table:
        return table_records(file, one_column(file))
    return ((line, {"text": text.strip()}) for line, text in file.lines if text.strip())


def _is_regular(header: Layout, grid: tuple[str, list[Row]] | None) -> bool:
    """Tells a table from plain lines that happen to start with `title, deed`."""
    rows = grid[1] if grid and grid[0] == header.separator else []
    return len(rows) > 1 and all(len(cells) == header.width for _, cells in rows)


def _guess_layout(file: TextFile, separator: str, rows: list[Row], is_table: bool) -> Layout | None:
    """The layout of a table with no header, or None if its lines are best kept whole."""
    first_line, width = rows[0][0], len(filled(rows[0][1]))
    firsts = [cells[0].strip() for _, cells in rows]
    rests = [separator.join(filled(cells[1:])) for _, cells in rows]
    # A tab is never part of a query. A comma may be, as in `covid19, symptoms` and `1,000 calories`.
    splits = separator == "\t" or (is_table and not any(re.match(r" |\d{3}\b", rest) for rest in rests))
    if _counts_up(firsts) and (splits or len(rows) > 1):
        id_column = 0
    elif _counts_up([rest.strip() for rest in rests]) and splits:
        id_column = 1
    elif splits and _are_ids(firsts, separator) and not _are_ids(rests, separator):
        id_column = 0
    elif separator == "\t" or (is_table and "id" in match_fields(rows[0][1], QUERY_FIELDS)):
        raise file.fault(first_line, f"cannot tell which column holds the query. {_ADD_HEADER}")
    else:
        return None
    if separator == "\t" and width > 2:
        raise file.fault(first_line, f"cannot tell which of {width} columns holds the query. {_ADD_HEADER}")
    return Layout(separator, first_line, 2, {"id": id_column, "text": 1 - id_column})


def _counts_up(cells: list[str]) -> bool:
    """Whether the cells run 1, 2, 3 or q0, q1, q2, and so can give nothing away."""
    serials = [match for cell in cells if (match := _SERIAL.fullmatch(cell)) and _GUESSED_ID.fullmatch(cell)]
    if len(serials) < len(cells) or len({serial[1] for serial in serials}) > 1:
        return False
    start = int(serials[0][2])
    return start <= 1 and all(int(serial[2]) == number for number, serial in enumerate(serials, start))


def _are_ids(cells: list[str], separator: str) -> bool:
    if not all(_GUESSED_ID.fullmatch(cell) for cell in cells):
        return False
    if separator == "\t" or all(cell.isdigit() for cell in cells):
        return True
    # `b12` and `h1n1` hold digits too, but only ids differ from each other in their digits alone.
    return len(set(cells)) > 1 and len({re.sub(r"\d+", "0", cell) for cell in cells}) == 1


def _with_plausible_ids(file: TextFile, layout: Layout) -> Iterator[Record]:
    """The layout was guessed from the first rows, so hold every later row to the guess."""
    for line, record in table_records(file, layout):
        if not _GUESSED_ID.fullmatch(record["id"]):
            raise file.fault(line, f"this row has no id, unlike those above. {_ADD_HEADER}")
        yield line, record
