"""The record of what has been spent, and of the draws that a repeat replays.

Searches share one account, and each data set has its own.
It holds no query text, but whoever reads it can test guesses against it: treat it as search history.
"""

import hmac
import json
import os
import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from sottovoce.core.checks import real_number
from sottovoce.core.errors import BudgetError, InputError, SottovoceError
from sottovoce.core.folders import state_folder
from sottovoce.privacy.randomness import KEY_BYTES
from sottovoce.privacy.receipt import Receipt

_VERSION = 1
_TABLES = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value NOT NULL)",
    "CREATE TABLE draws (slot TEXT NOT NULL, epsilon REAL, value TEXT NOT NULL)",
    "CREATE INDEX draws_by_slot ON draws (slot)",
    """CREATE TABLE charges (
        day TEXT NOT NULL, method TEXT NOT NULL, guarantee TEXT NOT NULL, unit TEXT NOT NULL,
        epsilon REAL, replayed INTEGER NOT NULL)""",
    "CREATE TABLE dataset_caps (dataset TEXT PRIMARY KEY, epsilon REAL NOT NULL, delta REAL NOT NULL)",
    """CREATE TABLE releases (
        day TEXT NOT NULL, dataset TEXT NOT NULL, method TEXT NOT NULL, guarantee TEXT NOT NULL,
        unit TEXT NOT NULL, epsilon REAL, delta REAL)""",
)
DEFAULT_DELTA_CAP = 1e-4
_LONGEST_NAME = 100
_WAIT_SECONDS = 120
_ROUNDING = 1e-9
# SQLite polls for its lock, which starves some threads under load; this queues them instead.
_turn = threading.RLock()


@dataclass(frozen=True)
class Draw:
    epsilon: float | None
    value: str


@dataclass(frozen=True)
class Total:
    """What one method has cost. Epsilon is None where there was no guarantee."""

    method: str
    guarantee: str
    unit: str
    searches: int
    replayed: int
    epsilon: float | None


@dataclass(frozen=True)
class Account:
    """What the releases from one data set have cost, by basic composition."""

    dataset: str
    releases: int
    unbounded: int
    """How many of them had no guarantee that can be added to the sums."""
    epsilon: float
    delta: float
    epsilon_cap: float | None
    delta_cap: float | None
    units: tuple[str, ...]
    """What the releases protected. With several, the sums are no guarantee."""

    def refuse_past_cap(self, epsilon: float | None, delta: float) -> None:
        if self.epsilon_cap is None or self.delta_cap is None:
            return
        if epsilon is None:
            fault = "has no guarantee, so it cannot fit under the cap"
        elif self.epsilon + epsilon > self.epsilon_cap + _ROUNDING:
            fault = f"costs epsilon {epsilon:g}, with {self.epsilon:g} of the cap {self.epsilon_cap:g} spent"
        elif self.delta + delta > self.delta_cap * (1 + _ROUNDING):
            fault = f"costs delta {delta:g}, with {self.delta:g} of the cap {self.delta_cap:g} spent"
        else:
            return
        raise BudgetError(
            f"This release from {self.dataset!r} {fault}. "
            "It was not made. Change the cap with `sottovoce ledger cap --dataset`."
        )


def dataset_name(name: object) -> str:
    """Case and spacing are ignored, so that a slip of the keys does not open a fresh account."""
    plain = " ".join(name.casefold().split()) if isinstance(name, str) else ""
    if not 0 < len(plain) <= _LONGEST_NAME or not plain.isprintable():
        raise InputError(f"A data set's name must be 1 to {_LONGEST_NAME} printable characters.")
    return plain


def valid_cap(cap: float | None) -> float | None:
    return None if cap is None else real_number("cap", cap, 0, 1e15)


class Transaction:
    """Sole access to the ledger. Its changes reach the disk together or not at all."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        settings = dict(database.execute("SELECT name, value FROM settings"))
        self.secret: bytes = settings["secret"]
        self.cap: float | None = settings.get("cap")

    def digest(self, *parts: object) -> str:
        """A name for `parts` that means nothing without this ledger."""
        return hmac.new(self.secret, json.dumps(parts, sort_keys=True).encode(), "sha256").hexdigest()

    def recall(self, slot: str) -> list[Draw]:
        """The slot's draws, oldest first."""
        rows = self._database.execute(
            "SELECT epsilon, value FROM draws WHERE slot = ? ORDER BY rowid", (slot,)
        )
        return [Draw(*row) for row in rows]

    def remember(self, slot: str, draw: Draw) -> None:
        self._database.execute("INSERT INTO draws VALUES (?, ?, ?)", (slot, draw.epsilon, draw.value))

    def charge(self, receipt: Receipt, cap: float | None = None) -> None:
        """Record a release, unless it would pass the ledger's own cap or the one given."""
        cost = 0.0 if receipt.replayed and receipt.guarantee != "none" else receipt.epsilon_total
        caps = [limit for limit in (cap, self.cap) if limit is not None]
        if caps and cost != 0:
            self._refuse_past(min(caps), cost)
        self._database.execute(
            "INSERT INTO charges VALUES (?, ?, ?, ?, ?, ?)",
            (
                date.today().isoformat(),
                receipt.method,
                receipt.guarantee,
                receipt.unit,
                cost,
                receipt.replayed,
            ),
        )

    def _refuse_past(self, cap: float, cost: float | None) -> None:
        mend = "Nothing was sent. Caps are set by `sottovoce ledger cap`, --cap and the config file."
        if cost is None:
            raise BudgetError(
                f"This search has no guarantee, so it cannot fit under the cap of {cap:g}. {mend}"
            )
        (spent,) = self._database.execute("SELECT total(epsilon) FROM charges").fetchone()
        if spent + cost > cap + _ROUNDING:
            raise BudgetError(
                f"This search costs epsilon {cost:g}, and {spent:g} of the cap of {cap:g} is spent. {mend}"
            )


class Ledger:
    """A SQLite file that any number of threads and processes may use at once."""

    def __init__(self, path: str | Path | None = None) -> None:
        self.path = state_folder() / "ledger.sqlite" if path is None else Path(path)

    @contextmanager
    def transaction(self, *, keep: bool = True) -> Iterator[Transaction]:
        """Changes are on disk when the block ends, unless it raises or `keep` is false."""
        with self._locked(keep=keep) as database:
            yield Transaction(database)

    def totals(self) -> list[Total]:
        with self._locked() as database:
            rows = database.execute(
                """SELECT method, guarantee, unit, count(*), sum(replayed), sum(epsilon)
                FROM charges GROUP BY method, guarantee, unit ORDER BY method, guarantee"""
            )
            return [Total(*row) for row in rows]

    @property
    def cap(self) -> float | None:
        with self.transaction() as transaction:
            return transaction.cap

    def set_cap(self, cap: float | None) -> None:
        cap = valid_cap(cap)
        with self._locked() as database:
            database.execute("DELETE FROM settings WHERE name = 'cap'")
            if cap is not None:
                database.execute("INSERT INTO settings VALUES ('cap', ?)", (cap,))

    def forget(self) -> None:
        """Erase every search's draw and charge. The cap stays, and engines still know what they saw."""
        with self._locked() as database:
            database.execute("DELETE FROM draws")
            database.execute("DELETE FROM charges")
            _choose_secret(database)

    def account(self, dataset: str) -> Account:
        with self._locked() as database:
            return _account(database, dataset_name(dataset))

    def accounts(self) -> list[Account]:
        with self._locked() as database:
            names = database.execute("SELECT dataset FROM releases UNION SELECT dataset FROM dataset_caps")
            return [_account(database, name) for (name,) in sorted(names)]

    def check_release(self, dataset: str, receipt: Receipt) -> None:
        """Refuse early, before long work, what `charge_release` would refuse after it."""
        self.account(dataset).refuse_past_cap(*_cost(receipt))

    def charge_release(self, dataset: str, receipt: Receipt) -> None:
        """Record a release from a data set, unless it would pass that data set's cap."""
        dataset, cost = dataset_name(dataset), _cost(receipt)
        with self._locked() as database:
            _account(database, dataset).refuse_past_cap(*cost)
            database.execute(
                "INSERT INTO releases VALUES (?, ?, ?, ?, ?, ?, ?)",
                (date.today().isoformat(), dataset, receipt.method, receipt.guarantee, receipt.unit, *cost),
            )

    def set_dataset_cap(self, dataset: str, epsilon: float | None, delta: float | None = None) -> None:
        """With no delta given, the cap on delta stays as it was. No epsilon lifts both caps."""
        dataset, epsilon = dataset_name(dataset), valid_cap(epsilon)
        with self._locked() as database:
            delta = _account(database, dataset).delta_cap if delta is None else delta
            delta = DEFAULT_DELTA_CAP if delta is None else real_number("delta", delta, 0, 1)
            database.execute("DELETE FROM dataset_caps WHERE dataset = ?", (dataset,))
            if epsilon is not None:
                database.execute("INSERT INTO dataset_caps VALUES (?, ?, ?)", (dataset, epsilon, delta))

    def forget_dataset(self, dataset: str) -> None:
        """Erase a data set's charges. Its cap stays, and what was released stays released."""
        with self._locked() as database:
            database.execute("DELETE FROM releases WHERE dataset = ?", (dataset_name(dataset),))

    @contextmanager
    def _locked(self, *, keep: bool = True) -> Iterator[sqlite3.Connection]:
        try:
            with _turn, closing(self._connect()) as database:
                database.execute("PRAGMA secure_delete = ON")
                # EXTRA also syncs the journal's removal, so a power cut cannot undo a charge.
                database.execute("PRAGMA synchronous = EXTRA")
                database.execute("BEGIN IMMEDIATE")
                self._prepare(database)
                database.execute("SAVEPOINT prepared")
                yield database
                if not keep:
                    database.execute("ROLLBACK TO prepared")
                database.execute("COMMIT")
        except sqlite3.Error as error:
            raise SottovoceError(
                f"The ledger {self.path} cannot be used ({error}), so nothing was sent. "
                "If it is damaged, restore it or move it away."
            ) from error

    def _connect(self) -> sqlite3.Connection:
        # Closing any descriptor of the file drops this process's locks, so open it only to create it.
        if not self.path.exists():
            self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
        return sqlite3.connect(self.path, timeout=_WAIT_SECONDS, isolation_level=None)

    def _prepare(self, database: sqlite3.Connection) -> None:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > _VERSION:
            raise SottovoceError(
                f"The ledger {self.path} was written by a newer Sottovoce. Upgrade to use it."
            )
        if version == 0:
            for statement in _TABLES:
                database.execute(statement)
            _choose_secret(database)
            database.execute(f"PRAGMA user_version = {_VERSION}")


def _cost(receipt: Receipt) -> tuple[float | None, float]:
    # A metric epsilon is per unit of distance, so it bounds nothing about a person.
    return None if receipt.guarantee == "metric" else receipt.epsilon_total, receipt.delta or 0.0


def _account(database: sqlite3.Connection, dataset: str) -> Account:
    releases, unbounded, epsilon, delta = database.execute(
        """SELECT count(*), count(*) - count(epsilon), total(epsilon), total(delta)
        FROM releases WHERE dataset = ?""",
        (dataset,),
    ).fetchone()
    caps = database.execute("SELECT epsilon, delta FROM dataset_caps WHERE dataset = ?", (dataset,))
    epsilon_cap, delta_cap = caps.fetchone() or (None, None)
    rows = database.execute("SELECT DISTINCT unit FROM releases WHERE dataset = ? ORDER BY unit", (dataset,))
    units = tuple(unit for (unit,) in rows)
    return Account(dataset, releases, unbounded, epsilon, delta, epsilon_cap, delta_cap, units)


def _choose_secret(database: sqlite3.Connection) -> None:
    database.execute("REPLACE INTO settings VALUES ('secret', ?)", (secrets.token_bytes(KEY_BYTES),))
