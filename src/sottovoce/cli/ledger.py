"""sottovoce ledger"""

import json
import sys
from dataclasses import asdict
from typing import Annotated

import typer
from rich.table import Table

from sottovoce.cli import options
from sottovoce.cli.terminal import console, printable
from sottovoce.core.errors import InputError
from sottovoce.privacy.ledger import DEFAULT_DELTA_CAP, Account, Ledger

app = typer.Typer(rich_markup_mode=None)

Dataset = Annotated[
    str | None, typer.Option(metavar="NAME", help="A data set, as its schema names it, in place of searches.")
]


@app.callback(invoke_without_command=True)
def show(context: typer.Context, as_json: options.AsJson = False) -> None:
    """Show what your searches and data sets have cost, cap it, or forget it."""
    if context.invoked_subcommand:
        return
    ledger = Ledger()
    totals, limit, accounts = ledger.totals(), ledger.cap, ledger.accounts()
    spent = sum(total.epsilon or 0.0 for total in totals)
    if as_json:
        searches = {"spent": spent, "cap": limit, "totals": [asdict(total) for total in totals]}
        print(json.dumps(searches | {"datasets": [asdict(account) for account in accounts]}))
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
    if accounts:
        _show_accounts(accounts)


def _show_accounts(accounts: list[Account]) -> None:
    out = console()
    table = Table("Data set", "Releases", "Epsilon", "Cap", "Delta", "Cap", box=None, pad_edge=False)
    for account in accounts:
        figures = (account.epsilon, account.epsilon_cap, account.delta, account.delta_cap)
        cells = ("none" if figure is None else f"{figure:,.6g}" for figure in figures)
        table.add_row(account.dataset, f"{account.releases:,}", *cells)
    out.print()
    out.print(table)
    for account in accounts:
        if account.unbounded:
            out.print(f"{account.dataset}: the sums leave out {account.unbounded:,} with no guarantee.")
        if len(account.units) > 1:
            units = printable(", ".join(account.units))
            out.print(f"{account.dataset}: the units differ ({units}), so the sums are no guarantee.")


@app.command()
def cap(
    limit: Annotated[str, typer.Argument(metavar="EPSILON", help="A total, or none to lift the cap.")],
    dataset: Dataset = None,
    delta: Annotated[
        float | None, typer.Option(help=f"A data set's cap on delta; at first {DEFAULT_DELTA_CAP:g}.")
    ] = None,
) -> None:
    """Refuse searches, or a data set's releases, once their total cost would pass a limit."""
    try:
        value = None if limit.lower() == "none" else float(limit)
    except ValueError:
        raise InputError(f"The cap must be a number or none, not {limit!r}.") from None
    if delta is not None and (dataset is None or value is None):
        raise InputError("--delta goes with --dataset and a cap on epsilon.")
    if dataset is None:
        Ledger().set_cap(value)
    else:
        Ledger().set_dataset_cap(dataset, value, delta)
    print("There is no cap." if value is None else f"The cap is {value:g}.", file=sys.stderr)


@app.command()
def forget(
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False, dataset: Dataset = None
) -> None:
    """Erase the searches' draws and charges, or a data set's charges. What was seen stays seen."""
    if dataset is not None:
        if not yes:
            typer.confirm("Erase this account? What was released stays released.", abort=True, err=True)
        Ledger().forget_dataset(dataset)
        print("The account is empty.", file=sys.stderr)
        return
    if not yes:
        typer.confirm("Erase the ledger? Engines still know what they saw.", abort=True, err=True)
    Ledger().forget()
    print("The ledger is empty.", file=sys.stderr)
