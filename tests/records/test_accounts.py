from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from sottovoce import BudgetError, Receipt
from sottovoce.privacy.ledger import Ledger


def costing(epsilon, delta=None, guarantee=None):
    guarantee = guarantee or ("approximate" if delta else "pure" if epsilon else "none")
    return Receipt(
        method="m", guarantee=guarantee, unit="row", epsilon=epsilon, delta=delta, summary="", unprotected=()
    )


def test_data_sets_and_searches_have_separate_accounts():
    ledger = Ledger()
    ledger.set_cap(0.5)
    ledger.set_dataset_cap("a", 1)
    ledger.charge_release(" A ", costing(1))
    ledger.charge_release("b", costing(7, 1e-6))
    with ledger.transaction() as searches:
        searches.charge(costing(0.5))
    ledger.forget()
    assert [(each.dataset, each.epsilon, each.delta) for each in ledger.accounts()] == [
        ("a", 1, 0),
        ("b", 7, 1e-6),
    ]
    ledger.forget_dataset("a")
    assert (ledger.account("a").epsilon, ledger.account("a").epsilon_cap, ledger.account("b").epsilon) == (
        0,
        1,
        7,
    )


@pytest.mark.parametrize(
    "receipt", [costing(0.6), costing(0.1, 1e-6), costing(None), costing(0.1, guarantee="metric")]
)
def test_a_release_past_a_cap_is_refused_and_not_recorded(receipt):
    ledger = Ledger()
    ledger.set_dataset_cap("a", 1, 1.5e-6)
    ledger.charge_release("a", costing(0.5, 1e-6))
    for attempt in (ledger.check_release, ledger.charge_release):
        with pytest.raises(BudgetError):
            attempt("a", receipt)
    assert ledger.account("a").releases == 1


def test_releases_at_once_cannot_overspend():
    Ledger().set_dataset_cap("a", 1)

    def release(_):
        with suppress(BudgetError):
            Ledger().charge_release("a", costing(0.1))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(release, range(24)))
    assert Ledger().account("a").releases == 10
