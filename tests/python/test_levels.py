"""Prediction must give each level the code that it had in the fit."""

import pickle

import pandas as pd
import ppc
import pytest

GROUPS = """
data { int N; int J; vector[N] y; array[N] int<lower=1, upper=J> g; }
parameters { vector[J] mu; }
model { y ~ normal(mu[g], 0.01); }
generated quantities { vector[N] predicted = mu[g]; vector[J] nu = mu; }
"""
LEVELS = ["oak", "Ålesund = 北", "ash"]


def make_frame(labels, categories=None):
    return pd.DataFrame({"g": pd.Categorical(labels, categories), "y": 0.0})


def fit_groups(levels):
    model = ppc.Model(GROUPS, make_frame(levels, levels).assign(y=[10, 20, 30]))
    return model, model.sample(seed=1, chains=1, draws=20, warn=False)


def predict(model, fit):
    return model.generate(fit, warn=False)["predicted"][0].round().tolist()


def copy_by_pickle(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize("categories", [None, ["oak", "ash"], ["yew", "ash", "fir", "oak"]])
def test_new_categoricals_are_recoded(categories, tmp_path):
    model, fit = fit_groups(LEVELS)
    frame = make_frame(["ash", "oak", "ash"], categories)
    fits = [fit, copy_by_pickle(fit), ppc.read_fit(fit.save(tmp_path), warn=False), model.laplace(seed=1)]
    for source in fits:
        assert predict(model.with_data(frame), source) == [30, 10, 30]
    assert predict(copy_by_pickle(ppc.Model(GROUPS, frame)), fit) == [30, 10, 30]
    assert ppc.Model(GROUPS, dict(frame)).generate(fit, warn=False)["nu"].shape == (20, 3)
    assert model.with_data(frame).simulate(model.optimize(seed=1))["predicted"].round().tolist() == [30, 10, 30]


def test_text_columns_take_the_stored_levels(tmp_path):
    model, fit = fit_groups(LEVELS)
    frame = pd.DataFrame({"g": LEVELS[1:], "y": 0.0})
    frame.to_csv(tmp_path / "new.csv", index=False)
    for data in [frame, tmp_path / "new.csv", {"g": LEVELS[1:], "y": [0, 0]}]:
        assert predict(model.with_data(data), fit) == [20, 30]
        assert copy_by_pickle(ppc.Model(GROUPS, data, levels=fit)).data["g"].tolist() == [2, 3]


def test_numeric_levels_are_not_taken_for_codes():
    model, fit = fit_groups([2, 3, 10])
    assert predict(model.with_data(make_frame([10.0, 3.0])), fit) == [30, 20]
    assert predict(model.with_data([pd.DataFrame({"g": [3, 2], "y": 0.0}), {"J": 3}]), fit) == [20, 10]
    assert predict(model.with_data(model.data), fit) == [10, 20, 30]


def test_an_unseen_level_is_an_error_in_prediction_but_not_in_refitting():
    model, fit = fit_groups(LEVELS)
    other = model.with_data(make_frame(["yew", "oak"]))
    assert other.data["g"].tolist() == [2, 1]
    with pytest.raises(ppc.Error, match=r'g\[1\] is "yew"'):
        other.generate(fit)
    with pytest.raises(ppc.Error, match='"yew"'):
        model.with_data(make_frame(["yew", "oak"]), levels=fit)


def test_a_fit_without_stored_levels_needs_listed_levels():
    model, _ = fit_groups(LEVELS)
    fit = model.with_data(model.data).sample(seed=1, chains=1, draws=20, warn=False)
    frame = make_frame(["ash", "oak", LEVELS[1]])
    with pytest.raises(ppc.Error, match=r'(?s)stores no levels.*levels=\{"g": \['):
        model.with_data(frame).generate(fit)
    assert predict(model.with_data(frame, levels={"g": LEVELS}), fit) == [30, 10, 20]


@pytest.mark.parametrize(("levels", "message"), [({"h": ["a"]}, "not a data variable"), ({"g": ["a", "a"]}, "repeats")])
def test_invalid_levels_are_rejected(levels, message):
    with pytest.raises(ppc.Error, match=message):
        ppc.Model(GROUPS, make_frame(["a"]), levels=levels)
