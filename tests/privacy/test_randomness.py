import math
import os
from decimal import Decimal, localcontext

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from sottovoce.privacy.randomness import Randomness, lie_probability, randomised_response, response_weights


@given(st.floats(1e-6, 500))
def test_the_odds_never_pass_e_to_the_epsilon_and_lose_almost_nothing(epsilon):
    truth, lie = response_weights(epsilon)
    with localcontext(prec=300):
        assert 1 - Decimal("1e-18") < Decimal(truth) / lie / Decimal(epsilon).exp() <= 1


def test_the_default_draw_hits_as_documented():
    assert 1 - lie_probability(2000, 12) == pytest.approx(0.98787, abs=1e-5)


@pytest.mark.parametrize("truth", [0, 2, 4])
def test_randomised_response_fits_its_distribution(truth):
    """A right sampler fails for one seed in a million."""
    rng = Randomness(truth).fresh()
    counts = np.bincount([randomised_response(truth, 5, 1.0, rng) for _ in range(6000)], minlength=5)
    odds = np.where(np.arange(5) == truth, math.e, 1) / (math.e + 4)
    assert chisquare(counts, 6000 * odds).pvalue > 1e-6


def test_a_seed_repeats_its_streams_and_they_differ_from_one_another():
    first, again = Randomness(7), Randomness(7)
    streams = [first.fresh().bytes(16) for _ in range(2)]
    assert streams == [again.fresh().bytes(16) for _ in range(2)]
    assert streams[0] != streams[1]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_worker_shares_no_noise():
    randomness, (reader, writer) = Randomness(), os.pipe()
    if (child := os.fork()) == 0:
        os.write(writer, randomness.fresh().bytes(16))
        os._exit(0)
    os.waitpid(child, 0)
    assert os.read(reader, 16) != randomness.fresh().bytes(16)
