import json
from decimal import Decimal

import numpy as np
import pandas as pd
import ppc
import pytest
from numpy.testing import assert_array_equal

GROUPS = "data { int N; int J; vector[N] y; array[N] int<lower=1, upper=J> g; }"


def read_in_program(declarations, data):
    """Returns the value that the program reads for `v`."""
    kind = declarations.split(";")[-2].removesuffix(" v")
    return ppc.Model(f"data {{ {declarations} }} generated quantities {{ {kind} w = v; }}", data).simulate()["w"]


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", ">i4", "i8", "u8", "f2", "f4", ">f8", "g", "O"])
def test_any_dtype_fills_ints_and_reals(dtype):
    value = np.array([[1, 0, 1], [0, 0, 1]]).astype(dtype)
    for kind in ["matrix[2, 3]", "array[2, 3] int"]:
        assert_array_equal(read_in_program(f"{kind} v;", {"v": value}), [[1, 0, 1], [0, 0, 1]])


def test_any_order_and_stride():
    cube = np.arange(48.0).reshape(2, 4, 6)
    for value in [cube, np.asfortranarray(cube), cube[::-1, ::2, 1::2], cube.T, np.broadcast_to(cube[0], (3, 4, 6))]:
        assert_array_equal(read_in_program("int A; int B; int C; array[A] matrix[B, C] v;", {"v": value}), value)
    picked = ppc.Model("data { matrix[4, 6] m; } generated quantities { real x = m[2, 5]; }", {"m": cube[0]})
    assert picked.simulate() == {"x": cube[0, 1, 4]}


def test_lists_scalars_and_empty_containers():
    assert_array_equal(read_in_program("vector[3] v;", {"v": (True, Decimal("0.5"), np.float32(2))}), [1, 0.5, 2])
    assert_array_equal(read_in_program("vector[3] v;", {"v": range(3)}), [0, 1, 2])
    assert read_in_program("int v;", {"v": 3.0, "unused": object()}) == 3
    assert read_in_program("int N; matrix[N, 2] v;", {"v": []}).shape == (0, 2)
    assert np.isnan(read_in_program("real v;", {"v": np.nan}))


@pytest.mark.parametrize(
    "value", [[2**62 + 1], np.array([2**62 + 1], dtype="u8"), pd.Series([2**62 + 1], dtype="Int64")]
)
def test_large_ints_stay_exact(value):
    assert ppc.Model("data { array[1] int v; }", {"v": value}).data["v"].tolist() == [2**62 + 1]


@pytest.mark.parametrize(
    ("kind", "value", "message"),
    [
        ("int", [1, np.nan], r"v\[2\] is nan, but must be an integer"),
        ("int", [1, 2.5], r"v\[2\] is 2.5"),
        ("int", np.array([1, 2**63], dtype="u8"), "fits in 64 bits"),
        ("int", [1, 2**70], "fits in 64 bits"),
        ("int", np.ma.array([1, 2], mask=[False, True]), r"v\[2\] is missing"),
        ("real", np.ma.array([1.0, 2.0], mask=[True, False]), r"v\[1\] is missing"),
        ("real", [1, np.ma.masked], r"v\[2\] is missing"),
        ("real", [1, None], r"v\[2\] is missing \(None\)"),
        ("real", [1, "2"], r"v\[2\] is the text '2'"),
        ("real", [[1, 2], [3]], "different lengths"),
        ("real", [1j, 2], "complex128"),
        ("real", np.array([1, 2], dtype="datetime64[D]"), "datetime64"),
        ("real", {1, 2}, "is a set"),
        ("real", [1, 2, 3], "of size 3, but is declared to be of size 2"),
        ("real", pd.Series([1, np.nan]), r"v\[2\] is missing"),
        ("int", pd.Series([1, None], dtype="Int64"), r"v\[2\] is missing"),
        ("int", pd.Series([True, None], dtype="boolean"), r"v\[2\] is missing"),
        ("real", pd.array([1.5, None]), r"v\[2\] is missing"),
        ("real", pd.Index([1, None], dtype="Int64"), r"v\[2\] is missing"),
        ("real", [pd.Series([1, None], dtype="Int64")], r"v\[1, 2\] is missing"),
        ("int", [[pd.Categorical([10, 20])]], "its codes or its labels"),
        ("int", np.array([1, 2**64 - 1], dtype=">u8"), "fits in 64 bits"),
        ("int", pd.Categorical(["a", None]), r"v\[2\] is missing"),
        ("real", pd.Categorical([10, 20]), "can only fill ints"),
    ],
)
def test_unusable_values_are_named(kind, value, message):
    with pytest.raises(ppc.Error, match=message):
        ppc.Model(f"data {{ array[2] {kind} v; }}", {"v": value})


@pytest.mark.parametrize("value", [np.ones((3, 1)), [1j], [[1], [2, 3]]])
def test_an_invalid_value_causes_no_size_error(value):
    with pytest.raises(ppc.Error, match=r"^data: error: v ") as raised:
        ppc.Model("data { int N; vector[N] v; }", {"v": value})
    assert "N is missing" not in str(raised.value)


def test_conversion_does_not_modify_its_input():
    value = np.array([1, None], dtype=object)
    with pytest.raises(ppc.Error):
        ppc.Model("data { vector[2] v; }", {"v": value})
    assert value[1] is None


def test_all_errors_are_reported_without_command_line_flags():
    with pytest.raises(ppc.Error) as raised:
        ppc.Model("data { real<lower=0> s; real count; real B; }", {"s": -1, "cuont": 1})
    assert all(text in str(raised.value) for text in ["s is -1", "count is missing", "cuont", "B is missing"])
    assert "--" not in str(raised.value)


@pytest.mark.parametrize(
    "data",
    [
        {"t": [(1, ([2, 3], 4)), (5, ([6, 7], 8))]},
        {"t": [{"1": 1, "2": {"1": [2, 3], "2": 4}}, {"1": 5, "2": {"1": [6, 7], "2": 8}}]},
        {"t.1": [1, 5], "t.2.1": [[2, 3], [6, 7]], "t.2.2": [4, 8]},
    ],
)
def test_tuples(data):
    kind = "array[2] tuple(int, tuple(vector[2], real))"
    model = ppc.Model(f"data {{ {kind} t; }} generated quantities {{ {kind} u = t; real x = t[2].2.1[1]; }}", data)
    values = {name: np.asarray(value).tolist() for name, value in model.simulate().items()}
    assert values == {"u.1": [1, 5], "u.2.1": [[2, 3], [6, 7]], "u.2.2": [4, 8], "x": 6}


@pytest.mark.parametrize("value", [(1, 2, 3), 1, {"1": 1, "3": 2}])
def test_a_tuple_of_the_wrong_form(value):
    with pytest.raises(ppc.Error, match="tuples of 2 fields"):
        ppc.Model("data { tuple(int, real) t; }", {"t": value})


def test_a_frame_fills_variables_by_name():
    groups = pd.Categorical(["low", "high", "low"], categories=["low", "mid", "high"])
    frame = pd.DataFrame({"N": [7, 8, 9], "y": [0.5, 1.5, 2.5], "g": groups, "note": ["a", None, "c"]}, index=[9, 4, 6])
    for data in [frame, [frame, {"N": 3}], {"y": frame.y, "g": frame.g}]:
        bound = ppc.Model(GROUPS, data).data
        assert (bound["N"], bound["J"], bound["g"].tolist(), bound["y"].tolist()) == (3, 3, [1, 3, 1], [0.5, 1.5, 2.5])
    assert '3 = "high"' in ppc.Model(GROUPS, frame).data_account
    assert "Not used from frame: note" in ppc.Model(GROUPS, frame).data_account


def test_a_frame_is_also_a_matrix():
    frame = pd.DataFrame({"a": [1, 2], "b": [0.5, 1.5], "c": [True, False]})
    assert_array_equal(read_in_program("int N; int K; matrix[N, K] v;", {"v": frame}), [[1, 0.5, 1], [2, 1.5, 0]])
    with pytest.raises(ppc.Error, match="categorical"):
        read_in_program("matrix[2, 4] v;", {"v": frame.assign(d=pd.Categorical([10, 20]))})


def test_a_column_of_rows_is_a_matrix():
    for rows in [[[1, 2], [3, 4], [5, 6]], list(np.arange(1, 7).reshape(3, 2))]:
        assert_array_equal(read_in_program("int N; int K; matrix[N, K] v;", pd.DataFrame({"v": rows})), rows)


def test_categoricals_with_one_bound_must_agree():
    source = "data { int J; array[2] int<upper=J> home; array[2] int<upper=J> away; }"
    games = pd.DataFrame({"home": ["a", "b"], "away": ["b", "c"]})
    with pytest.raises(ppc.Error, match='"b" has the code 2 in home but 1 in away'):
        ppc.Model(source, [games.astype("category"), {"J": 3}])
    assert ppc.Model(source, games.astype(pd.CategoricalDtype(["a", "b", "c"]))).data["away"].tolist() == [2, 3]


def test_invalid_frames():
    with pytest.raises(ppc.Error, match=r"frame:2: error: y\[2\] is missing"):
        ppc.Model(GROUPS, [pd.DataFrame({"y": [1, np.nan], "g": [1, 1]}), {"J": 1}])
    with pytest.raises(ppc.Error, match="categorical would give codes"):
        ppc.Model(GROUPS, [pd.DataFrame({"y": [1, 2], "g": ["a", "b"]}), {"J": 2}])
    with pytest.raises(ppc.Error, match="none of the frame's columns"):
        ppc.Model(GROUPS, pd.DataFrame({"z": [1]}))


def test_sources_combine_and_nothing_overrides(tmp_path):
    (tmp_path / "y.csv").write_text("y\n1.5\n2.5\n")
    (tmp_path / "J.json").write_text(json.dumps({"J": 4}))
    sources = [tmp_path / "y.csv", str(tmp_path / "J.json"), {"g": [1, 2]}]
    assert ppc.Model(GROUPS, sources).data["J"] == 4
    with pytest.raises(ppc.Error, match="J is given twice"):
        ppc.Model(GROUPS, [*sources, {"J": 5}])
    with pytest.raises(TypeError, match="ndarray"):
        ppc.Model(GROUPS, np.zeros(3))
