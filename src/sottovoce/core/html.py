"""Self-contained HTML reports. Every piece of text is escaped as it is added."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from sottovoce.core.atomic import write_text
from sottovoce.core.plots import render

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2127; }
main { margin: 2rem auto; max-width: 68rem; padding: 0 1rem; }
h1 { margin-bottom: .3rem; } h2 { margin-top: 2.5rem; } p, li, figcaption { max-width: 52rem; }
figure { margin: 1.5rem 0; } img { max-width: 100%; } figcaption, small { color: #59636e; font-size: .85rem; }
.scroll { overflow-x: auto; margin: 1rem 0; } table { border-collapse: collapse; font-size: .9rem; }
th, td { padding: .35rem .7rem; text-align: left; vertical-align: top; border-bottom: 1px solid #dfe3e8; }
th { border-bottom: 2px solid #1c2127; vertical-align: bottom; } tbody tr:hover { background: #f4f7fa; }
td { font-variant-numeric: tabular-nums; } td small { display: block; white-space: nowrap; }
.notice { background: #fff4d6; border-left: 4px solid #e69f00; padding: .6rem 1rem; }
summary { cursor: pointer; font-weight: 600; margin: .8rem 0; }
"""


class Report:
    def __init__(self, title: str) -> None:
        self._title = title
        self._parts = [f"<h1>{escape(title)}</h1>"]

    def heading(self, text: str) -> None:
        self._parts.append(f"<h2>{escape(text)}</h2>")

    def paragraph(self, text: str) -> None:
        self._parts.append(f"<p>{escape(text)}</p>")

    def notice(self, text: str) -> None:
        self._parts.append(f'<p class="notice">{escape(text)}</p>')

    def bullets(self, items: Iterable[str]) -> None:
        self._parts.append(f"<ul>{''.join(f'<li>{escape(item)}</li>' for item in items)}</ul>")

    def figure(self, figure: "Figure", caption: str) -> None:
        source = f"data:image/svg+xml;base64,{b64encode(render(figure, 'svg')).decode()}"
        text = escape(caption)
        self._parts.append(
            f'<figure><img alt="{text}" src="{source}"><figcaption>{text}</figcaption></figure>'
        )

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        """A cell is any value, or a pair of a value and a smaller line to go under it."""
        head = "".join(f'<th scope="col">{escape(heading)}</th>' for heading in headings)
        body = "\n".join(f"<tr>{''.join(f'<td>{_cell(cell)}</td>' for cell in row)}</tr>" for row in rows)
        self._parts.append(
            f'<div class="scroll"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'
        )

    @contextmanager
    def folded(self, summary: str) -> Iterator[None]:
        """What is added inside stays hidden until the reader opens it."""
        self._parts.append(f"<details><summary>{escape(summary)}</summary>")
        yield
        self._parts.append("</details>")

    def write(self, path: Path) -> None:
        write_text(
            path,
            '<!doctype html><html lang="en"><head><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
            f"<title>{escape(self._title)}</title><style>{_STYLE}</style></head><body><main>\n"
            + "\n".join(self._parts)
            + "\n</main></body></html>\n",
        )


def _cell(cell: object) -> str:
    if isinstance(cell, tuple):
        return f"{_cell(cell[0])}<small>{_cell(cell[1])}</small>"
    if cell is None:
        return "–"
    return f"{cell:.3f}" if isinstance(cell, float) else escape(str(cell))
