"""sottovoce ledger"""

import json
import sys
from dataclasses import asdict
from typing import Annotated

import typer
from rich.table import Table

from sottovoce.cli import options
from sottovoce.cli.terminal import console
from sottovoce.core.errors import InputError
from sottovoce.privacy.ledger import Ledger

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def show(context: typer.Context, as_json: options.AsJson = False) -> None:
    """Show what your searches have cost, cap it, or forget it."""
    if context.invoked_subcommand:
        return
    ledger = Ledger()
    totals, limit = ledger.totals(), ledger.cap
    spent = sum(total.epsilon or 0.0 for total in totals)
    if as_json:
        print(json.dumps({"spent": spent, "cap": limit, "totals": [asdict(total) for total in totals]}))
        return
    out = console()
    table = Table("Method", "Guarantee", "Searches", "Replayed", "Epsilon", box=None, pad_edge=False)
    for total in totals:
        cost = "unbounded" if total.epsilon is None else f"{total.epsilon:,.10g}"
        table.add_row(total.method, total.guarantee, f"{total.searches:,}", f"{total.replayed:,}", cost)
    out.print(table if totals else "No searches yet.")
    out.print(f"\nSpent: {spent:,.10g}. Cap: {'none' if limit is None else f'{limit:,.10g}'}.")
    if any(total.guarantee == "metric" for total in totals):
        out.print(
            "A metric epsilon is per unit of distance, so this sum tracks spending and is no guarantee."
        )
    if any(total.epsilon is None for total in totals):
        out.print("Searches with no guarantee are not in the sum.")
    out.print(f"Treat {ledger.path} as search history.", soft_wrap=True)


@app.command()
def cap(
    limit: Annotated[str, typer.Argument(metavar="EPSILON", help="A total, or none to lift the cap.")],
) -> None:
    """Refuse searches once their total cost would pass a limit."""
    try:
        value = None if limit.lower() == "none" else float(limit)
    except ValueError:
        raise InputError(f"The cap must be a number or none, not {limit!r}.") from None
    Ledger().set_cap(value)
    print("There is no cap." if value is None else f"The cap is {value:g}.", file=sys.stderr)


@app.command()
def forget(yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False) -> None:
    """Erase all draws and charges. Engines still know what they saw, and repeats will cost anew."""
    if not yes:
        typer.confirm("Erase the ledger? Engines still know what they saw.", abort=True, err=True)
    Ledger().forget()
    print("The ledger is empty.", file=sys.stderr)
