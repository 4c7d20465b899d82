"""Writes the tables for products, solvers and decompositions."""

from collections.abc import Iterator

import numpy as np
from container_tables import (
    LARGE,
    TINY,
    Value,
    case,
    covariance,
    factor,
    normal,
    rejection,
    row,
    vec,
    write,
)
from numpy.linalg import inv, solve
from scipy import linalg  # type: ignore[import-untyped]

EMPTY = np.zeros((0, 0))


def products() -> Iterator[str]:
    for n in [TINY, LARGE]:
        A, B, x = normal(2, n), normal(n, 3), normal(n)
        yield case("A * B", lambda A, B: A @ B, A, B)
        yield case("crossprod(B)", lambda B: B.T @ B, B)
        yield case("tcrossprod(A)", lambda A: A @ A.T, A)
        yield case("multiply_lower_tri_self_transpose(A)", lambda A: np.tril(A) @ np.tril(A).T, A)
        yield case(
            "append_col(quad_form(A, B), quad_form_sym(SYM(S), B))",
            lambda A, S, B: np.c_[B.T @ A @ B, B.T @ S @ B],
            normal(n, n),
            covariance(n),
            B,
        )
    yield case("multiply(A, x)", lambda A, x: A @ x, A, x)
    yield case("x * B", lambda x, B: row(x @ B), row(x), B)
    # Large data go to the kernel.
    table = "linspaced_vector(33, 1, 33) * linspaced_row_vector(64, 0, 63)"
    data = np.outer(np.arange(1, 34), np.arange(64))
    yield case(
        f"({table}) * (a + linspaced_vector(64, 0, 1))", lambda a: data @ (a + np.linspace(0, 1, 64)), 0.5
    )
    yield case(f"(x * ({table}))[2:4]", lambda x: row(x @ data)[1:4], row(normal(33)))
    yield case("x' * y", lambda x, y: x @ y, x, normal(LARGE))
    yield case("x * y'", lambda x, y: np.outer(x, y), normal(2), normal(3))
    yield case("A * B", lambda A, B: A @ B, np.zeros((2, 0)), np.zeros((0, 3)))
    yield case("A * B", lambda A, B: A @ B, np.zeros((0, LARGE)), B)
    for call in [
        "A * A",
        "A * A[:, 1]",
        "A[1] * A",
        "diag_pre_multiply(A[1], A)",
        "columns_dot_product(A, A')",
    ]:
        yield rejection(f"sum({call})", "fails sizes must match", A=normal(2, 3))
    A, x = normal(3, 3), normal(3)
    for v in [x, row(x)]:
        yield case(
            "{diag_pre_multiply(x, A), diag_post_multiply(A, x), quad_form_diag(A, x)}",
            lambda A, x: [np.diag(vec(x)) @ A, A @ np.diag(vec(x)), np.diag(vec(x)) @ A @ np.diag(vec(x))],
            A,
            v,
        )
    for a, b, shape in [
        (normal(2, 3), normal(2, 3), (2, 3)),
        (x, normal(3), (3, 1)),
        (row(x), row(normal(3)), (1, 3)),
    ]:
        yield case(
            "append_col(append_col(columns_dot_product(a, b), columns_dot_self(a)), "
            "append_row(rows_dot_product(a, b), rows_dot_self(a))')",
            lambda a, b: row(
                np.concatenate(
                    [
                        vec(a * c).reshape(shape).sum(axis)  # noqa: B023
                        for axis in (0, 1)
                        for c in (b, a)
                    ]
                )
            ),
            a,
            b,
        )
    yield case(
        "[quad_form(A, x), trace_quad_form(A, x), quad_form_sym(SYM(A), x)]",
        lambda A, x: row([x @ A @ x] * 3),
        A,
        x,
    )
    yield case(
        "[trace_quad_form(A, B), trace_gen_quad_form(D, A, B), trace_dot(B', A * B)]",
        lambda D, A, B: row([np.trace(B.T @ A @ B), np.trace(D @ B.T @ A @ B), np.trace(B.T @ A @ B)]),
        normal(2, 2),
        A,
        normal(3, 2),
    )
    yield rejection("quad_form_sym(A, x)", "rejects symmetric", A=A, x=x)


def solvers(suffix: str, expression: str, A: Value) -> Iterator[str]:
    used = np.tril(A) if suffix == "_tri_low" else A
    n = len(A)
    yield case(f"mdivide_left{suffix}({expression}, B)", lambda A, B: solve(used, B), A, normal(n, 2))
    yield case(f"mdivide_right{suffix}(B, {expression})", lambda A, B: B @ inv(used), A, normal(2, n))
    yield case(
        f"append_row(mdivide_left{suffix}({expression}, b), mdivide_right{suffix}(b', {expression})')",
        lambda A, b: np.r_[solve(used, b), b @ inv(used)],
        A,
        normal(n),
    )


def systems() -> Iterator[str]:
    for n in [TINY, LARGE]:
        A, S, L = normal(n, n) + 3 * np.eye(n)[::-1], covariance(n), factor(n)
        yield from solvers("", "A", A)
        yield from solvers("_spd", "SYM(A)", S)
        yield from solvers("_tri_low", "A", L + np.triu(normal(n, n), 1))
        yield case("inverse(A)", lambda A: inv(A), A)
        yield case(
            "[determinant(A), log_determinant(A)]",
            lambda A: row([np.linalg.det(A), np.linalg.slogdet(A)[1]]),
            A,
        )
        yield case("cholesky_decompose(SYM(S))", lambda S: np.linalg.cholesky(S), S)
        yield case("inverse_spd(SYM(S))", lambda S: inv(S), S)
        yield case("log_determinant_spd(SYM(S))", lambda S: np.linalg.slogdet(S)[1], S)
        yield case("chol2inv(TRIL(L))", lambda L: inv(L @ L.T), L)
        yield rejection(
            "sum(cholesky_decompose(S))", "rejects leading 3 by 3", S=S * (1 - np.diag(np.arange(n) == 2))
        )
    # A size that is known only at run time compiles the loops and the kernels side by side.
    part = "(SYM(S))[1:n, 1:n]"
    for n in [TINY, LARGE]:
        yield case(
            f"sum(cholesky_decompose({part}) * inverse_spd({part})) + log_determinant_spd({part})",
            lambda S, n: (
                np.sum(np.linalg.cholesky(S[:n, :n]) @ inv(S[:n, :n])) + np.linalg.slogdet(S[:n, :n])[1]
            ),
            S,
            n,
        )
    # More columns than one panel of the inverse.
    yield case(
        "log_determinant_spd(add_diag(gp_exp_quad_cov(linspaced_array(70, 0, 9), 1, scale), 0.5))",
        lambda scale: np.linalg.slogdet(
            np.exp(-0.5 * (linalg.toeplitz(np.linspace(0, 9, 70)) / scale) ** 2) + 0.5 * np.eye(70)
        )[1],
        0.7,
    )
    yield case("append_row(A \\ b, (b' / A)')", lambda A, b: np.r_[solve(A, b), b @ inv(A)], A, normal(LARGE))
    yield case("determinant(A)", lambda A: 0.0, vec([[1, 2], [2, 4]]), edge=True)
    yield case(
        "[determinant(A), log_determinant(A), log_determinant_spd(A), sum(inverse(A)), "
        "sum(cholesky_decompose(A)), sum(inverse_spd(A)), sum(chol2inv(A))]",
        lambda A: row([1, 0, 0, 0, 0, 0, 0]),
        EMPTY,
    )
    for name in ["inverse", "cholesky_decompose", "inverse_spd", "chol2inv", "matrix_exp", "eigenvalues_sym"]:
        yield rejection(f"sum({name}(A))", "fails square", A=normal(2, 3))
    yield rejection("sum(cholesky_decompose(A))", "rejects symmetric", A=vec([[2, 1], [0, 2]]))
    yield rejection("sum(cholesky_decompose(A))", "rejects positive definite", A=vec([[np.nan]]))
    yield rejection("sum(inverse_spd(A))", "rejects positive definite", A=vec([[1, 1], [1, 1]]))
    yield rejection("sum(chol2inv(A))", "rejects lower-triangular", A=vec([[2, 1], [0, 2]]))
    for name in ["mdivide_left", "mdivide_left_spd", "mdivide_left_tri_low"]:
        yield rejection(f"sum({name}(A, b))", "fails sizes must match", A=covariance(2), b=normal(3))


def qr(A: Value, mode: str) -> Value:
    Q, R = linalg.qr(A, mode=mode)
    signs = np.ones(len(R))
    signs[: min(A.shape)] = np.sign(np.diag(R))
    return np.r_[Q * signs, R.T * signs]


def aligned(name: str, size: int) -> str:
    """Each column times its own first element, which cancels its arbitrary sign."""
    return f"{name} .* rep_matrix({name}[1], {size})"


def decompositions() -> Iterator[str]:
    for m, n in [(3, 3), (6, 2), (2, 5)]:
        A = normal(m, n)
        yield case("append_row(qr_Q(A), qr_R(A)')", lambda A: qr(A, "full"), A)
        yield case("append_row(qr_thin_Q(A), qr_thin_R(A)')", lambda A: qr(A, "economic"), A)
        yield case("singular_values(A)", lambda A: linalg.svdvals(A), A)
        yield case(aligned("svd_U(A)", m), lambda A: (U := linalg.svd(A, False)[0]) * U[0], A)
        yield case(aligned("svd_V(A)", n), lambda A: (V := linalg.svd(A, False)[2].T) * V[0], A)
        yield case("generalized_inverse(A)", lambda A: linalg.pinv(A), A)
    yield case(
        "{qr(A).1 * qr(A).2, qr_thin(A).1 * qr_thin(A).2, "
        "diag_post_multiply(svd(A).1, svd(A).2) * svd(A).3'}",
        lambda A: [A, A, A],
        normal(3, 2),
    )
    yield case("generalized_inverse(x * y')", lambda x, y: linalg.pinv(np.outer(x, y)), normal(3), normal(3))
    for n in [TINY, LARGE]:
        S = covariance(n) - 4 * np.eye(n)
        yield case("eigenvalues_sym(SYM(S))", lambda S: linalg.eigvalsh(S), S)
        yield case(aligned("eigenvectors_sym(SYM(S))", n), lambda S: (V := linalg.eigh(S)[1]) * V[0], S)
    yield case(
        "quad_form(diag_matrix(eigendecompose_sym(SYM(S)).2), eigendecompose_sym(SYM(S)).1')",
        lambda S: S,
        covariance(2),
    )
    yield case("sum(eigenvalues_sym(SYM(S)))", lambda S: 2.0, np.eye(2))
    yield case(
        "[sum(qr_Q(A)), sum(singular_values(A)), sum(eigenvalues_sym(A)), sum(matrix_exp(A))]",
        lambda A: row([0, 0, 0, 0]),
        EMPTY,
    )
    yield case("singular_values(A)", lambda A: vec([np.nan]), vec([[np.nan, 1]]))
    yield rejection("sum(eigenvalues_sym(A))", "rejects symmetric", A=normal(2, 2))


def powers() -> Iterator[str]:
    for A in [
        normal(2, 2) / 8,
        normal(TINY, TINY) * 3,
        normal(LARGE, LARGE),
        vec([[-49, 24], [-64, 31]]),
        vec([[-50]]),
        np.zeros((2, 2)),
    ]:
        yield case("matrix_exp(A)", lambda A: linalg.expm(A), A, tolerance=1e-11)
    yield case("matrix_exp(A)", lambda A: vec([[np.inf]]), vec([[np.inf]]))
    yield case(
        "{matrix_exp_multiply(A, B), scale_matrix_exp_multiply(t, A, B)}",
        lambda t, A, B: [linalg.expm(A) @ B, linalg.expm(t * A) @ B],
        0.7,
        normal(2, 2),
        normal(2, 3),
    )
    for A, n in [(normal(2, 2), 0), (normal(2, 2), 5), (normal(LARGE, LARGE), 6)]:
        yield case("matrix_power(A, n)", lambda A, n: np.linalg.matrix_power(A, n), A, n)
    yield rejection("sum(matrix_power(A, -1))", "rejects nonnegative", A=normal(2, 2))


if __name__ == "__main__":
    write("matrix_products", __file__, [*products(), *powers()])
    write("linear_systems", __file__, systems())
    write("decompositions", __file__, decompositions())
