"""Writes the table for stdlib/transforms. transforms_test.cpp covers the Jacobians."""

from collections.abc import Iterator

import numpy as np
from container_tables import Formula, Value, case, normal, rejection, vec, write
from scipy import linalg, special  # type: ignore[import-untyped]


def both_ways(name: str, formula: Formula, y: Value, sizes: str = "", bounds: str = "") -> Iterator[str]:
    constrained = f"{name}_constrain(y{sizes}{bounds})"
    yield case(constrained, lambda y: formula(y), y)
    yield case(f"{name}_unconstrain({constrained}{bounds})", lambda y: y, y, tolerance=1e-11)


def scalars() -> Iterator[str]:
    low, high = "negative_infinity()", "positive_infinity()"
    maps: list[tuple[str, str, Formula]] = [
        ("lower_bound", "2", lambda y: 2 + np.exp(y)),
        ("lower_bound", low, lambda y: y),
        ("upper_bound", "2", lambda y: 2 - np.exp(y)),
        ("upper_bound", high, lambda y: y),
        ("lower_upper_bound", "-1, 2", lambda y: -1 + 3 * special.expit(y)),
        ("lower_upper_bound", f"2, {high}", lambda y: 2 + np.exp(y)),
        ("lower_upper_bound", f"{low}, 2", lambda y: 2 - np.exp(y)),
        ("lower_upper_bound", f"{low}, {high}", lambda y: y),
        ("offset_multiplier", "[1, 2]', 3", lambda y: vec([1, 2]) + 3 * y),
    ]
    for name, bounds, formula in maps:
        yield from both_ways(name, formula, normal(2), bounds=", " + bounds)
    yield rejection("lower_upper_bound_constrain(0, lb, 1)", "rejects less than 1", lb=1.0)
    yield rejection("offset_multiplier_constrain(0, 0, sigma)", "rejects positive", sigma=0.0)
    yield rejection("lower_bound_unconstrain(x, 1)", "rejects at least 1", x=0.0)
    yield rejection("upper_bound_unconstrain(x, 1)", "rejects at most 1", x=2.0)
    yield rejection("lower_upper_bound_unconstrain(x, 0, 1)", "rejects between 0 and 1", x=2.0)


def zero_sum(y: Value) -> Value:
    return linalg.helmert(len(y) + 1).T @ y


def simplexes(y: Value) -> Value:
    return special.softmax(zero_sum(y), axis=0)


def correlation_factor(y: Value, positions: Value) -> Value:
    partial = np.eye(4)
    partial[positions] = np.tanh(y)
    unexplained = np.cumprod(np.c_[np.ones(4), 1 - partial[:, :-1] ** 2], axis=1)
    return partial * np.sqrt(unexplained)


def covariance_factor(y: Value, rows: int, cols: int) -> Value:
    L = np.zeros((rows, cols))
    L[np.tril_indices(rows, m=cols)] = y
    np.fill_diagonal(L, np.exp(np.diag(L)))
    return L


def square(L: Value) -> Value:
    return L @ L.T


def containers() -> Iterator[str]:
    by_row, by_column = np.tril_indices(4, -1), np.triu_indices(4, 1)[::-1]
    maps: list[tuple[str, tuple[int, ...], str, Formula]] = [
        ("ordered", (3,), "", lambda y: np.cumsum(np.r_[y[0], np.exp(y[1:])])),
        ("positive_ordered", (3,), "", lambda y: np.cumsum(np.exp(y))),
        ("sum_to_zero", (3,), "", zero_sum),
        ("sum_to_zero", (2, 3), "", lambda y: np.roll(zero_sum(zero_sum(y).T).T, (-1, -1), (0, 1))),
        ("simplex", (3,), "", simplexes),
        ("stochastic_column", (2, 3), "", simplexes),
        ("stochastic_row", (2, 3), "", lambda y: simplexes(y.T).T),
        ("cholesky_factor_corr", (6,), ", 4", lambda y: correlation_factor(y, by_row)),
        ("corr_matrix", (6,), ", 4", lambda y: square(correlation_factor(y, by_column))),
        ("cholesky_factor_cov", (7,), ", 4, 2", lambda y: covariance_factor(y, 4, 2)),
        ("cov_matrix", (6,), ", 3", lambda y: square(covariance_factor(y, 3, 3))),
    ]
    for name, shape, sizes, formula in maps:
        yield from both_ways(name, formula, normal(*shape), sizes)
        yield case(
            f"{name}_unconstrain({name}_constrain(y{sizes}))",
            lambda y: y,
            [list(normal(2, *shape))],
            edge=True,
            tolerance=1e-10,
        )
    yield case("unit_vector_unconstrain(unit_vector_constrain(y))", lambda y: y / linalg.norm(y), normal(3))
    yield case("simplex_constrain(y)", lambda y: vec([1]), vec([]))
    yield case("simplex_constrain(y)", simplexes, vec([2000, 0]), edge=True)
    yield case(
        "[sum(ordered_constrain(y)), sum(sum_to_zero_constrain(y)), sum(corr_matrix_constrain(y, 1)), "
        "sum(cov_matrix_constrain(y, 0))]'",
        lambda y: vec([0, 0, 1, 0]),
        vec([]),
    )
    yield case("cholesky_factor_corr_constrain(y, 2)[2, 2]", lambda y: 1 / np.cosh(y[0]), vec([30]))


def rejections() -> Iterator[str]:
    for name, x, message in [
        ("ordered", [1, 1], "greater than the element before it"),
        ("positive_ordered", [-1, 1], "nonnegative"),
        ("unit_vector", [1, 1], "unit vector"),
        ("sum_to_zero", [1, -1 + 1e-7], "sum of 0"),
        ("sum_to_zero", [[1, -1], [1, -1]], "sum of 0"),
        ("simplex", [0.5, 0.5 + 1e-7], "simplex"),
        ("simplex", [1.5, -0.5], "x[2]"),
        ("stochastic_column", [[1, 0], [1, 0]], "simplex"),
        ("stochastic_row", [[1, 1], [0, 0]], "simplex"),
        ("cholesky_factor_corr", [[1, 0], [1, 1]], "unit vector"),
        ("cholesky_factor_cov", [[1, 1], [0, 1]], "lower-triangular"),
        ("cholesky_factor_cov", [[1, 0], [0, 0]], "positive"),
        ("corr_matrix", [[2, 0], [0, 1]], "1 in a correlation matrix"),
        ("corr_matrix", [[1, 2], [2, 1]], "positive definite"),
        ("cov_matrix", [[1, 0.5], [0, 1]], "symmetric"),
    ]:
        yield rejection(f"sum({name}_unconstrain(x))", f"rejects {message}", x=vec(x))
    yield rejection("sum(unit_vector_constrain(y))", "rejects length 0", y=vec([0, 0]))
    for call in [
        "corr_matrix_constrain(y, 3)",
        "cov_matrix_constrain(y, 2)",
        "cholesky_factor_cov_constrain(y, 1, 2)",
    ]:
        yield rejection(f"sum({call})", "fails", y=normal(2))


if __name__ == "__main__":
    write("transforms", __file__, [*scalars(), *containers(), *rejections()])
