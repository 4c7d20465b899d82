import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import ppc
import pytest
from numpy.testing import assert_array_equal

GROUPS = """
data { int N; int J; vector[N] y; array[N] int<lower=1, upper=J> g; }
parameters { vector[J] mu; }
model { mu ~ normal(0, 10); g ~ discrete_range(1, J); y ~ normal(mu[g], 1); }
generated quantities { real total = sum(y) + sum(g); }
"""


@pytest.fixture
def frame() -> pd.DataFrame:
    groups = pd.Categorical(["a", "b", "b", None])
    return pd.DataFrame({"y": [-5, 5, np.nan, 5], "g": groups, "note": [None, "x", "x", "x"]})


@pytest.mark.parametrize("kind", ["vector[3]", "array[3] int<lower=0, upper=5>"])
@pytest.mark.parametrize(
    "value",
    [
        np.array([1, np.nan, 3]),
        [1, None, 3],
        [1, pd.NA, 3],
        [1, np.ma.masked, 3],
        np.ma.array([1, 9, 3], mask=[False, True, False]),
        pd.Series([1, None, 3], dtype="Int64"),
        pd.Series([1, None, 3], dtype=object),
    ],
)
def test_every_form_of_missing_value_is_imputed(kind: str, value: object) -> None:
    model = ppc.Model(f"data {{ {kind} x; }} model {{ x ~ normal(2, 1); }}", {"x": value}, impute="x")
    assert_array_equal(model.data["x"], [1, np.nan, 3])
    assert model.shapes == {"x": (3,)}


def test_masked_rows_are_imputed() -> None:
    rows = [np.ma.array([1.0, 2.0], mask=[False, True]), pd.Series([None, 4], dtype="Int64")]
    model = ppc.Model("data { matrix[2, 2] x; } model { to_vector(x) ~ std_normal(); }", {"x": rows}, impute=["x"])
    assert_array_equal(model.constrain([3, 2])["x"], [[1, 2], [3, 4]])
    assert_array_equal(model.unconstrain({"x": [[1, 2], [3, 4]]}), [3, 2])


def test_errors_name_the_keywords(frame: pd.DataFrame) -> None:
    with pytest.raises(ppc.Error, match=r'`impute=\["y"\]`.*`drop_incomplete=True`'):
        ppc.Model(GROUPS, frame)
    with pytest.raises(ppc.Error, match="cannot impute typo"):
        ppc.Model(GROUPS, frame, impute=["y", "g", "typo"])
    with pytest.raises(ppc.Error, match=r"y\[2\] is the text"):
        ppc.Model(GROUPS, {"y": [None, "one"], "g": [1, 1], "J": 1}, impute=["y"])


def test_imputed_values_survive_pickles_and_files(frame: pd.DataFrame, tmp_path: Path) -> None:
    model = ppc.Model(GROUPS, frame, impute=["y", "g"])
    fit = model.sample(seed=1, warn=False)
    assert fit["y"].shape == fit["g"].shape == (4000, 4)
    assert_array_equal(fit["y"][:, 0], -5)
    assert fit["y"][:, 2].mean() == pytest.approx(5, abs=0.3)
    assert (fit["g"][:, 3] == 2).mean() > 0.99
    for copy in [pickle.loads(pickle.dumps(model)), model.with_data(frame)]:
        assert_array_equal(copy.sample(seed=1, warn=False).table, fit.table)
    fit.save(tmp_path)
    for saved in [pickle.loads(pickle.dumps(fit)), ppc.read_fit(tmp_path, warn=False)]:
        assert_array_equal(saved["y"], fit["y"])
        assert model.generate(saved, warn=False)["total"] == pytest.approx(fit["total"])


def test_incomplete_rows_of_a_frame_are_dropped(frame: pd.DataFrame) -> None:
    model = ppc.Model(GROUPS, frame, drop_incomplete=True)
    assert_array_equal(model.data["y"], [-5, 5])
    assert "2 incomplete rows of 4 dropped" in model.data_account
    assert_array_equal(ppc.Model(GROUPS, frame, drop_incomplete=True, impute="y").data["y"], [-5, 5, np.nan])
    with pytest.raises(ppc.Error, match=r"frame:2: error: y\[1\] is the text"):
        model.with_data(frame.assign(y=[None, "one", 1, 1]))
