import pickle

import numpy as np
import pandas as pd
import pytest

import ppc

SOURCE = """
data { int N; int J; vector[N] y; array[N] int<lower=1, upper=J> site; }
parameters { vector[J] mu; }
model { mu ~ normal(0, 10); y ~ normal(mu[site], 0.5); }
"""
FRAME = pd.DataFrame({"site": pd.Categorical(["east", "west"] * 10), "y": [1.0, 3.0] * 10})


def test_the_log_likelihood_survives_pickling_and_saving(tmp_path):
    model = pickle.loads(pickle.dumps(ppc.Model(SOURCE, FRAME, log_lik=True)))
    fit = pickle.loads(pickle.dumps(model.sample(seed=1)))
    expected = -2 * (3 - fit["mu"][:, 1]) ** 2 - np.log(0.5 * np.sqrt(2 * np.pi))
    np.testing.assert_allclose(fit["log_lik"][:, 1], expected)
    fit.save(tmp_path / "fit")
    assert (ppc.read_fit(tmp_path / "fit")["log_lik"] == fit["log_lik"]).all()
    assert "log_lik" in model.with_data(FRAME[:4]).shapes
    assert "log_lik" not in model.derive().shapes


def test_rows_without_an_outcome_are_predicted():
    model = ppc.Model(SOURCE, FRAME)
    fit = model.sample(seed=1)
    west = pd.DataFrame({"site": pd.Categorical(["west"])})
    predictor = pickle.loads(pickle.dumps(model.derive(replicate=True).with_data(west)))
    assert predictor.generate(fit, seed=1)["y_rep"].mean() == pytest.approx(3, abs=0.05)
    with pytest.raises(ppc.Error, match="y is missing from the data"):
        predictor.sample()


def test_the_prior_needs_no_outcome():
    fit = ppc.Model(SOURCE, FRAME[["site"]], prior=True, replicate=True).sample(seed=1)
    assert fit["y_rep"].std() == pytest.approx(10, rel=0.1)
    with pytest.raises(ppc.Error, match="the prior of `mu` is flat"):
        ppc.Model(SOURCE.replace("mu ~ normal(0, 10);", ""), FRAME, prior=True)
