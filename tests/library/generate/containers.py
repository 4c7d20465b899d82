"""Writes the tables for the parts of stdlib/matrix that need no linear algebra."""

from collections.abc import Iterator

import numpy as np
from container_tables import (
    Value,
    case,
    kinds,
    normal,
    positive,
    rejection,
    row,
    simplex,
    vec,
    write,
)
from scipy import sparse, special  # type: ignore[import-untyped]
from scipy.spatial.distance import cdist  # type: ignore[import-untyped]

INF, NAN = np.inf, np.nan
EMPTY = vec([])


def like(model: Value, values: Value) -> Value:
    """The values, in the kind of container that the model is."""
    return np.asarray(values).tolist() if isinstance(model, list) else vec(values).view(type(model))


def reductions() -> Iterator[str]:
    for x in [*kinds(normal(3)), normal(2, 3)]:
        yield case(
            "[sum(x), prod(x), min(x), max(x), mean(x), variance(x), sd(x), log_sum_exp(x)]",
            lambda x: row(
                [f(np.asarray(x)) for f in (np.sum, np.prod, np.min, np.max, np.mean)]
                + [
                    np.var(np.asarray(x), ddof=1),
                    np.std(np.asarray(x), ddof=1),
                    special.logsumexp(np.asarray(x)),
                ]
            ),
            x,
        )
    yield case(
        "{sum(x), prod(x), min(x), max(x)}", lambda x: [sum(x), np.prod(x), min(x), max(x)], [3, -2, 5]
    )
    yield case(
        "[sum(x), prod(x), min(x), max(x), log_sum_exp(x), norm2(x), dot_self(x)]",
        lambda x: row([0, 1, INF, -INF, -INF, 0, 0]),
        EMPTY,
    )
    yield case("[variance(x), sd(x)]", lambda x: row([0, 0]), vec([2]))
    yield case("prod(x)", lambda x: 0.0, vec([2, 0, 3]))
    yield case("variance(x)", lambda x: 1.0, vec([1e9, 1e9 + 1, 1e9 + 2]), edge=True)
    yield rejection("mean(x)", "fails at least one element", x=EMPTY)
    yield rejection("max(rep_array(1, 0))", "fails at least one element")
    for x in [*kinds(normal(4)), [1, 5, -2]]:
        yield case("cumulative_sum(x)", lambda x: like(x, np.cumsum(x)), x)
    for x in kinds(normal(3)):
        yield case("[norm1(x), norm2(x)]", lambda x: row([np.linalg.norm(x, 1), np.linalg.norm(x)]), x)
    for x, y in [(normal(3), row(normal(3))), (row(normal(3)), normal(3))]:
        yield case(
            "[dot_product(x, y), dot_self(x), distance(x, y), squared_distance(x, y)]",
            lambda x, y: row(
                [np.dot(x, y), np.dot(x, x), cdist([x], [y])[0, 0], cdist([x], [y], "sqeuclidean")[0, 0]]
            ),
            x,
            y,
        )
    yield case("dot_product(x, y)", lambda x, y: np.dot(x, y), [1.5, 2.0], [3.0, -4.0])
    yield case("squared_distance(x, y)", lambda x, y: (x - y) ** 2, 1.5, 4.0)
    yield case("distance(x, x)", lambda x: 0.0, normal(2))
    yield rejection("dot_product(x, y)", "fails sizes must match", x=normal(2), y=normal(3))
    yield rejection("distance(x, y)", "fails sizes must match", x=normal(3), y=normal(2))
    yield case("trace(A)", lambda A: np.trace(A), normal(2, 3))


def exponentials() -> Iterator[str]:
    for x in [vec([1, 1, 1]), vec([-800, -801, -803]), vec([800, 799, -5])]:
        yield case(
            "append_row(log_sum_exp(x), append_row(softmax(x), log_softmax(x)))",
            lambda x: np.r_[special.logsumexp(x), special.softmax(x), special.log_softmax(x)],
            x,
            tolerance=1e-9 if abs(x[0]) > 1 else 0,
        )
    yield case("log_sum_exp([x, negative_infinity(), y])", lambda x, y: np.logaddexp(x, y), 0.5, 1.5)
    yield case(
        "log_sum_exp(log_sum_exp(x + rep_vector(negative_infinity(), 2)), y)", lambda x, y: y, 0.5, 1.5
    )
    yield case("log_sum_exp(x)", lambda x: INF, vec([INF, 1]))
    yield case("log_sum_exp(x)", lambda x: NAN, vec([1, NAN]))
    yield case("softmax(x)", lambda x: x, EMPTY)
    for theta, x in zip(kinds(simplex(3)), reversed(kinds(normal(3))), strict=True):
        yield case("log_mix(theta, x)", lambda theta, x: np.log(np.dot(theta, np.exp(x))), theta, x)
    yield case(
        "log_mix(theta, x)", lambda theta, x: np.log(np.exp(x) @ theta).sum(), simplex(2), list(normal(3, 2))
    )
    yield case("log_mix([0, 1], x)", lambda x: x[1], vec([900, 2]))
    yield rejection("log_mix(theta, x)", "rejects between 0 and 1", theta=vec([1.5, -0.5]), x=normal(2))


def construction() -> Iterator[str]:
    yield case("append_row(rep_vector(x, 2), rep_row_vector(x, 3)')", lambda x: np.full(5, x), 1.5)
    yield case("rep_matrix(x, 2, 3)", lambda x: np.full((2, 3), x), 1.5)
    yield case("rep_matrix(x, 3)", lambda x: np.tile(x, (3, 1)).T, normal(2))
    yield case("rep_matrix(x, 3)", lambda x: np.tile(x, (3, 1)), row(normal(2)))
    yield rejection("sum(rep_vector(1, n))", "fails", n=-1)
    for name, sizes, values in [
        ("zeros", "3", [0, 0, 0]),
        ("ones", "3", [1, 1, 1]),
        ("one_hot", "3, 2", [0, 1, 0]),
        ("linspaced", "3, -1, 5", [-1, 2, 5]),
    ]:
        yield case(
            f"[{name}_vector({sizes})', {name}_row_vector({sizes}), to_row_vector({name}_array({sizes})), "
            f"to_row_vector({name}_int_array({sizes}))]",
            lambda: vec([values] * 4),  # noqa: B023
        )
    yield case("linspaced_vector(1, 2, 5)", lambda: vec([5]))
    yield case("linspaced_vector(4, 0.1, 0.8)", lambda: np.linspace(0.1, 0.8, 4))
    yield case("linspaced_int_array(4, 1, 9)", lambda: [1, 3, 5, 7])
    yield case("linspaced_int_array(5, 1, 3)", lambda: [1, 1, 2, 2, 3])
    yield rejection("sum(linspaced_vector(3, 2, 1))", "rejects at least 2")
    yield rejection("sum(one_hot_vector(3, k))", "rejects between 1 and 3", k=4)
    yield case("uniform_simplex(4)", lambda: np.full(4, 0.25))
    yield case("identity_matrix(3)", lambda: np.eye(3))
    yield case("diag_matrix(x)", lambda x: np.diag(x), normal(3))


def conversion() -> Iterator[str]:
    for x in [*kinds(normal(6)), normal(3, 2), [1, 2, 3, 4, 5, 6]]:
        yield case("[to_vector(x)', to_row_vector(x)]", lambda x: vec([np.ravel(x, "F")] * 2), x)
        yield case(
            "append_row(to_matrix(x, 2, 3), to_matrix(x, 2, 3, 0))",
            lambda x: vec(np.r_[np.ravel(x, "F").reshape(3, 2).T, np.ravel(x, "F").reshape(2, 3)]),
            x,
        )
    for x in [normal(2, 3), normal(2, 3).tolist(), [[1, 2, 3], [4, 5, 6]], [row(x) for x in normal(2, 3)]]:
        yield case("to_matrix(x)", lambda x: vec(x), x)
    yield case("to_matrix(x) - to_matrix(y)'", lambda x, y: vec([x - y]).T, normal(3), row(normal(3)))
    yield case("to_array_2d(A)", lambda A: A.tolist(), normal(2, 3))
    yield rejection("sum(to_matrix(x, 2, 2))", "fails sizes must match", x=normal(3))


def slicing() -> Iterator[str]:
    A = normal(3, 4)
    yield case("append_col(row(A, 2), sub_row(A, 3, 2, 2))", lambda A: row(np.r_[A[1], A[2, 1:3]]), A)
    yield case("append_row(col(A, 2), sub_col(A, 2, 3, 2))", lambda A: np.r_[A[:, 1], A[1:3, 2]], A)
    yield case("block(A, 2, 2, 2, 3)", lambda A: A[1:3, 1:4], A)
    yield case("diagonal(A)", lambda A: np.diag(A), A)
    for call in [
        "row(A, 4)",
        "col(A, 0)",
        "block(A, 2, 2, 3, 1)",
        "sub_col(A, 1, 1, -1)",
        "sub_row(A, 1, 3, 3)",
    ]:
        yield rejection(f"sum({call})", "fails", A=A)
    for x in [1.5, normal(3), row(normal(3))]:
        yield case("add_diag(A, x)", lambda A, x: vec(A + np.eye(3, 4) * np.reshape(x, (-1, 1))), A, x)
    yield case("symmetrize_from_lower_tri(A)", lambda A: np.tril(A) + np.tril(A, -1).T, normal(3, 3))
    yield case("append_row(append_row(x, y), x)", lambda x, y: np.r_[x, y, x], 1.5, normal(2))
    yield case("append_col(append_col(x, y), x)", lambda x, y: row(np.r_[x, y, x]), 1.5, row(normal(2)))
    yield case(
        "append_row(append_row(x, append_row(x, x)), append_row(A, x))",
        lambda A, x: vec(np.vstack([x, x, x, A, x])),
        A,
        row(normal(4)),
    )
    yield case(
        "append_col(append_col(x, append_col(x, x)), append_col(A, x))",
        lambda A, x: np.c_[x, x, x, A, x],
        A,
        normal(3),
    )
    yield case("append_row(x, y)", lambda x, y: y, np.zeros((0, 4)), A)
    yield rejection("sum(append_row(A, A'))", "fails sizes must match", A=A)
    yield rejection("sum(append_col(A, A'))", "fails sizes must match", A=A)
    yield case(
        "[add(x, y), add(x, a), add(a, x), subtract(x, y), subtract(x, a), subtract(a, x), plus(x)]",
        lambda x, y, a: vec([x + y, x + a, x + a, x - y, x - a, a - x, x]),
        row(normal(2)),
        row(normal(2)),
        1.5,
    )
    yield case(
        "{multiply(x, a), multiply(a, x), elt_multiply(x, y), elt_multiply(a, x), divide(x, a), "
        "divide(a, x), elt_divide(x, y), elt_divide(a, x)}",
        lambda x, y, a: [x * a, x * a, x * y, x * a, x / a, a / x, x / y, a / x],
        positive(2, 2),
        positive(2, 2),
        1.5,
    )


def sorting() -> Iterator[str]:
    for x in [*kinds(normal(5)), [3, -1, 3, 7, -1]]:
        yield case("{sort_asc(x), sort_desc(x)}", lambda x: [like(x, sorted(x)), like(x, sorted(x)[::-1])], x)
        yield case(
            "{sort_indices_asc(x), sort_indices_desc(x), rep_array(rank(x, 3), 5)}",
            lambda x: [
                *[(np.argsort(sign * vec(x), kind="stable") + 1).tolist() for sign in (1, -1)],
                [int(sum(vec(x) < x[2]))] * 5,
            ],
            x,
        )
    yield case("sort_asc(x)", lambda x: x, EMPTY)
    yield rejection("sum(sort_asc(x))", "rejects x[2]", x=vec([1, NAN]))
    yield rejection("rank(x, 3)", "fails out of range", x=normal(2))
    for sample in ["[3, -1, 4, 1.5, 9]", "[3, -1, 4, 1.5, 9]'", "{3, -1, 4, 1.5, 9}"]:
        yield case(
            f"quantile({sample}, {{0, 0.1, 0.5, 0.95, 1}})",
            lambda: np.quantile([3, -1, 4, 1.5, 9], [0, 0.1, 0.5, 0.95, 1]).tolist(),
        )
    yield case("quantile([2], 0.3)", lambda: 2.0)
    yield rejection("quantile([1, 2], 1.1)", "rejects between 0 and 1")


def sparse_rows() -> Iterator[str]:
    A = vec([[0, 2, 0, 1.5], [0, 0, 0, 0], [3, 0, 4, 0]])
    csr = sparse.csr_matrix(A)
    w, v, u = csr.data, (csr.indices + 1).tolist(), (csr.indptr + 1).tolist()
    yield case("[csr_extract_w(A)', csr_extract(A).1']", lambda A: vec([w, w]), A, edge=True)
    yield case("{csr_extract_v(A), csr_extract_u(A)}", lambda A: [v, u], A, edge=True)
    yield case("csr_to_dense_matrix(3, 4, w, v, u)", lambda w, v, u: A, w, v, u)
    yield case("csr_matrix_times_vector(3, 4, w, v, u, b)", lambda w, v, u, b: A @ b, w, v, u, normal(4))
    yield rejection("sum(csr_to_dense_matrix(3, 3, w, v, u))", "fails out of range", w=w, v=v, u=u)
    yield rejection(
        "sum(csr_to_dense_matrix(3, 4, w, v, u))", "fails must not decrease", w=w, v=v, u=[1, 4, 3, 5]
    )
    yield rejection("sum(csr_to_dense_matrix(3, 4, w, v, u))", "fails must run from", w=w, v=v, u=[0, 2, 2, 4])


def distances(x: Value, y: Value, scale: Value = 1) -> Value:
    return cdist(np.reshape(x, (len(x), -1)) / scale, np.reshape(y, (len(y), -1)) / scale)


def matern(nu: float, r: Value) -> Value:
    z = np.sqrt(2 * nu) * r
    return np.where(z > 0, 2 ** (1 - nu) / special.gamma(nu) * z**nu * special.kv(nu, z), 1)


def stationary_covariance(name: str, nu: float) -> Iterator[str]:
    def cov(x: Value, y: Value, sigma: float, scale: Value) -> Value:
        r = distances(x, y, scale)
        return sigma**2 * (np.exp(-(r**2) / 2) if nu == INF else matern(nu, r))

    points = list(normal(3, 2))
    for x, y, scale in [
        (normal(3).tolist(), [0.3, 2.0], 0.8),
        (points, list(normal(2, 2)), 0.8),
        (points, list(normal(2, 2)), [0.8, 1.7]),
    ]:
        yield case(
            f"append_col({name}(x, sigma, scale), {name}(x, y, sigma, scale))",
            lambda x, y, sigma, scale: cov(x, x + y, sigma, scale),
            x,
            y,
            1.3,
            scale,
        )
    yield rejection(f"sum({name}(x, 1.0, scale))", "rejects positive", x=[1.0], scale=0.0)


def covariances() -> Iterator[str]:
    for name, nu in [("exp_quad", INF), ("exponential", 0.5), ("matern32", 1.5), ("matern52", 2.5)]:
        yield from stationary_covariance(f"gp_{name}_cov", nu)
    for x, y in [(normal(3).tolist(), [0.3, 2.0]), (list(normal(3, 2)), list(normal(2, 2)))]:
        yield case(
            "append_col(gp_periodic_cov(x, sigma, scale, p), gp_periodic_cov(x, y, sigma, scale, p))",
            lambda x, y, sigma, scale, p: (
                sigma**2 * np.exp(-2 * np.sin(np.pi * distances(x, x + y) / p) ** 2 / scale**2)
            ),
            x,
            y,
            1.3,
            0.8,
            2.1,
        )
        yield case(
            "append_col(gp_dot_prod_cov(x, sigma), gp_dot_prod_cov(x, y, sigma))",
            lambda x, y, sigma: sigma**2 + vec([[np.dot(a, b) for b in x + y] for a in x]),
            x,
            y,
            1.3,
        )
    yield rejection(
        "sum(gp_exp_quad_cov(x, 1.0, {1.0, 2.0, 3.0}))", "fails sizes must match", x=list(normal(2, 2))
    )


if __name__ == "__main__":
    write("reductions", __file__, [*reductions(), *exponentials()])
    write("reshaping", __file__, [*construction(), *conversion(), *slicing()])
    write("sorting_and_sparse", __file__, [*sorting(), *sparse_rows()])
    write("covariance_functions", __file__, covariances())
