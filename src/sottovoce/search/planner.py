"""Plans for real searches, which go through the ledger, and for batches, which do not."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from sottovoce.privacy.ledger import Ledger
from sottovoce.privacy.randomness import Randomness
from sottovoce.privacy.receipt import SEEDED
from sottovoce.search.interests import Interests
from sottovoce.search.method import Method, Plan
from sottovoce.search.query import Words

# Enough words to keep matrix products efficient, and few enough to keep memory flat.
_DRAWS_PER_BATCH = 20_000


class Planner:
    def __init__(self, method: Method, seed: int | None = None) -> None:
        self.method = method
        self._randomness = Randomness(seed)

    def fresh_plans(self, queries: Iterable[Words]) -> Iterator[Plan]:
        """A plan for each query, in order, from fresh draws. Nothing is stored."""
        for batch in self._batches(queries):
            yield from map(self._admitting_seed, self.method.plans(batch, self._randomness.fresh()))

    def charged_plan(
        self,
        query: Words,
        ledger: Ledger,
        *,
        cap: float | None = None,
        dry_run: bool = False,
        retry: bool = False,
        interests: Interests | None = None,
    ) -> Plan:
        """A plan whose draw and cost are on disk by the time it returns. A dry run stores neither."""
        method = self.method.for_user(interests) if interests else self.method
        with ledger.transaction(keep=not dry_run) as transaction:
            if retry:
                plan = method.retry_plan(query, transaction)
            elif self._randomness.seed is not None:
                # A seeded draw must never be stored, or a later search would replay it as private.
                plan = self._admitting_seed(method.plans([query], self._randomness.fresh())[0])
            else:
                plan = method.remembered_plan(query, transaction, self._randomness.fresh())
            if plan.probes and not dry_run:
                transaction.charge(plan.receipt, cap)
        return plan

    def _admitting_seed(self, plan: Plan) -> Plan:
        return plan if self._randomness.seed is None else replace(plan, receipt=plan.receipt.voided(SEEDED))

    def _batches(self, queries: Iterable[Words]) -> Iterator[list[Words]]:
        batch: list[Words] = []
        draws = 0
        for query in queries:
            batch.append(query)
            draws += len(query) * self.method.settings.get("probes", 1)
            if draws >= _DRAWS_PER_BATCH:
                yield batch
                batch, draws = [], 0
        if batch:
            yield batch
