"""Writes the tables for arguments at which a textbook formula cancels, underflows or has no derivative."""

from collections.abc import Iterator, Sequence

import continuous_distributions as continuous
import discrete_distributions as discrete
import mpmath as mp  # type: ignore[import-untyped]
from scalar_tables import Formula, Number, case, format_value, write

DISTRIBUTIONS = {
    distribution.name: distribution
    for family in [
        continuous.NORMAL,
        continuous.LOCATION_AND_SCALE,
        continuous.GAMMA,
        continuous.POWER_LAW,
        continuous.BOUNDED,
        discrete.BOUNDED,
        discrete.UNBOUNDED,
    ]
    for distribution in family
}

# Rounding an argument moves a density at a shape of 1e12 by 1e-16 * sqrt(1e12), except at the mode.
LARGE_SHAPE_TOLERANCE = 1e-10


def make_distribution_case(function: str, points: str, tolerance: float | None = None) -> str:
    """Returns a case for a function such as gamma_lcdf, from the formulas of its distribution."""
    name, form = function.rsplit("_", 1)
    distribution = DISTRIBUTIONS[name]
    call = f"{function}({distribution.arguments.replace(', ', ' | ', 1)})"
    return case(call, distribution.formula(form), points, tolerance=tolerance, digits=distribution.digits)


def make_exact_case(call: str, rows: str, arguments: str = "") -> str:
    """Returns a case whose rows already hold their results."""
    return case(call, float, rows, arguments)


def compute_log_tail(density: Formula, start: Number, step: Number) -> Number:
    """Returns the log of the integral of density from start over 32 times the signed step."""
    height = density(start)
    area = mp.quad(lambda t: density(start + step * t) / height, [0, 2, 8, 32], method="gauss-legendre")
    return mp.log(height * abs(step) * area)


def compute_dirichlet_lpdf(theta: Sequence[Number], alpha: Sequence[Number]) -> Number:
    terms = ((a - 1) * mp.log(p) - mp.loggamma(a) for p, a in zip(theta, alpha, strict=True))
    return mp.loggamma(mp.fsum(alpha)) + mp.fsum(terms)


def compute_multinomial_lpmf(counts: Sequence[int], weights: Sequence[Number]) -> Number:
    total = mp.fsum(weights)
    terms = (n * mp.log(w / total) - mp.loggamma(n + 1) for n, w in zip(counts, weights, strict=True))
    return mp.loggamma(sum(counts) + 1) + mp.fsum(terms)


def compute_polya_lpmf(counts: Sequence[int], alpha: Sequence[Number]) -> Number:
    terms = (mp.binomial(a + n - 1, n) for n, a in zip(counts, alpha, strict=True))
    return mp.log(mp.fprod(terms) / mp.binomial(mp.fsum(alpha) + sum(counts) - 1, sum(counts)))


def compute_wishart_lpdf(variate: Number, nu: Number, scale: Number, *, inverted: bool) -> Number:
    """Returns the log density of a 2 by 2 Wishart or inverse Wishart matrix."""
    ratio = scale * variate**-1 if inverted else scale**-1 * variate
    normalizer = nu * mp.log(2) + mp.log(mp.pi) / 2 + mp.loggamma(nu / 2) + mp.loggamma((nu - 1) / 2)
    kernel = nu * mp.log(mp.det(ratio)) - ratio[0, 0] - ratio[1, 1] - 3 * mp.log(mp.det(variate))
    return kernel / 2 - normalizer


def generate_wishart_cases(name: str, points: str) -> Iterator[str]:
    def compute_lpdf(a: Number, b: Number, c: Number, nu: Number) -> Number:
        factor = mp.matrix([[a, 0], [b, c]])
        return compute_wishart_lpdf(factor * factor.T, nu, mp.matrix([[4, 2], [2, 2]]), inverted=name.startswith("inv"))

    factor = "[[a, 0], [b, c]]"
    for call, formula in [
        (f"{name}_lpdf(tcrossprod({factor}) | nu, [[4, 2], [2, 2]])", compute_lpdf),
        (
            f"{name}_cholesky_lpdf({factor} | nu, [[2, 0], [1, 1]])",
            lambda a, b, c, nu: compute_lpdf(a, b, c, nu) + mp.log(4 * a * a * c),
        ),
    ]:
        yield case(call, formula, points, "a, b, c, nu", tolerance=1e-9)


def generate_large_shape_cases() -> Iterator[str]:
    for function, points in {
        "gamma_lpdf": "2 1e15 5e14; 1.000002 1e12 1e12; 1.2 2e5 2e5; 1e-200 2e5 1e-200",
        "chi_square_lpdf": "1e15 1e15; 1.000002e12 1e12; 0 1e12 -> -inf",
        "inv_gamma_lpdf": "2 1e15 2e15; 1.000002 1e12 1e12; -1 1e12 1 -> -inf",
        "inv_chi_square_lpdf": "1.000002e-12 1e12",
        "scaled_inv_chi_square_lpdf": "4 1e15 2; 4.00001 1e12 2",
        "beta_lpdf": "0.5 1e15 1e15; 0.300001 3e11 7e11; 1e-15 2.5 1e15; 0.9 1e6 1e-9; 0 3 1e9 -> -inf",
        "beta_proportion_lpdf": "0.300001 0.3 1e12",
        "von_mises_lpdf": "1 1 1e15; 1.000001 1 1e12; 2 1 2e5",
        "weibull_lpdf": "3 1e12 3",
        "frechet_lpdf": "3 1e12 3",
        "loglogistic_lpdf": "3 3 1e12",
        "poisson_lpmf": "2000000000 2000050000; 200000 3; 200000 0 -> -inf; 200000 inf -> -inf",
        "poisson_log_lpmf": "2000000000 21.4164; 200000 -800",
        "binomial_lpmf": "600010000 2000000000 0.3; 200000 400000 1 -> -inf",
        "binomial_logit_lpmf": "1000010000 2000000000 0; 200000 400000 -800",
        "neg_binomial_lpmf": "2000000000 2.5 1e-9; 2000000000 1e9 0.5",
        "neg_binomial_2_lpmf": "2000000000 1e9 2.5; 2000000000 2000050000 1e15; 3 2.5 5000",
        "neg_binomial_2_log_lpmf": "2000000000 21 2.5",
        "beta_binomial_lpmf": "600000000 2000000000 2.5 4; 0 2000000000 0.1 4; 600010000 2000000000 3e14 7e14",
        "beta_neg_binomial_lpmf": "2000000000 2.5 0.5 3; 3 1e12 1e12 2.5; 0 1e9 2 0.5",
        "hypergeometric_lpmf": "150005000 500000000 600000000 1400000000",
        "yule_simon_lpmf": "2000000000 0.5",
    }.items():
        yield make_distribution_case(function, points, LARGE_SHAPE_TOLERANCE)

    yield make_distribution_case("pareto_lpdf", "3 3 1e12 edge")
    weights = "[p, q, 1 - p - q]'"
    for call, formula, points, arguments in [
        (
            f"dirichlet_lpdf({weights} | [a, b, c]')",
            lambda p, q, *alpha: compute_dirichlet_lpdf([p, q, 1 - p - q], alpha),
            "0.250001 0.250002 1e12 1e12 2e12; 1e-12 0.5 0.5 1e12 1.000001e12",
            "p, q, a, b, c",
        ),
        (
            f"multinomial_lpmf({{i, j, k}} | {weights})",
            lambda i, j, k, p, q: compute_multinomial_lpmf([i, j, k], [p, q, 1 - p - q]),
            "500010000 500000000 1000000000 0.25 0.25; 0 3 2000000000 1e-9 1e-9",
            "int i, int j, int k, p, q",
        ),
        (
            "multinomial_logit_lpmf({i, j} | [a, b]')",
            lambda i, j, a, b: compute_multinomial_lpmf([i, j], [mp.exp(a), mp.exp(b)]),
            "1000010000 1000000000 0.5 0.5",
            "int i, int j, a, b",
        ),
        (
            "dirichlet_multinomial_lpmf({i, j, 0} | [a, b, 0.5]')",
            lambda i, j, a, b: compute_polya_lpmf([i, j, 0], [a, b, mp.mpf(0.5)]),
            "1000010000 1000000000 1e10 1e10; 1000000000 7 2.5 0.5",
            "int i, int j, a, b",
        ),
        (
            "lkj_corr_lpdf([[1, 0], [0, 1]] | eta)",
            lambda eta: -mp.log(mp.beta(0.5, eta)),
            "1e15; 3000",
            "eta",
        ),
    ]:
        yield case(call, formula, points, arguments, tolerance=LARGE_SHAPE_TOLERANCE)
    yield from generate_wishart_cases("wishart", "2000001 1000001 1000002 1e12")
    yield from generate_wishart_cases("inv_wishart", "2.000001e-6 1.000001e-6 1.000002e-6 1e12")

    for call, formula, points in [
        (
            "gamma_lcdf(y | alpha, 1)",
            lambda y, a: compute_log_tail(lambda x: continuous.gamma_density(x, a, 1), y, -mp.sqrt(a)),
            "999999990000000 1e15; 2000001 2e6",
        ),
        (
            "gamma_lccdf(y | alpha, 1)",
            lambda y, a: compute_log_tail(lambda x: continuous.gamma_density(x, a, 1), y, mp.sqrt(a)),
            "1000000100000000 1e15; 999999990000000 1e15",
        ),
    ]:
        yield case(call, formula, points, "y, alpha", tolerance=1e-11, digits=60)
    yield case(
        "beta_lcdf(y | a, b)",
        lambda y, a, b: compute_log_tail(lambda x: continuous.beta_density(x, a, b), y, -0.3 / mp.sqrt(a + b)),
        "0.299999 3e11 7e11; 0.7000003 7e11 3e11; 0.299 3e5 7e5",
        tolerance=1e-9,
        digits=60,
    )


def generate_cancellation_cases() -> Iterator[str]:
    for function, points in {
        "exp_mod_normal_lcdf": "0.3 1 2 1e-17; -9 1 2 1e-9; 30 1 2 1e-12; -2000 1 2 0.7; -2000 1 2 900",
        "exp_mod_normal_cdf": "0.3 1 2 1e-17",
        "skew_double_exponential_lcdf": "4 1 2 1e-15",
        "skew_double_exponential_lccdf": "4 1 2 1e-15",
        "skew_normal_lcdf": "-2e6 1 2 3; -2e6 1 2 -3",
        "beta_binomial_lcdf": "30 2000000000 0.5 4",
        "beta_neg_binomial_lccdf": "1 23 3e12 1.5e12; 0 5e-8 7e10 5e8; 3 1e14 3e9 0.25",
        "yule_simon_lcdf": "30 1e-14",
    }.items():
        yield make_distribution_case(function, points, 1e-11)
    yield case("skew_normal_lcdf(0 | 0, 1, alpha)", lambda alpha: mp.log(mp.acot(alpha) / mp.pi), "1e14; 1.5", "alpha")
    yield case("cauchy_lcdf(y | 0, s)", lambda y, s: mp.log(mp.acot(-y / s) / mp.pi), "-1e200 2", "y, s")
    student_lpdf = DISTRIBUTIONS["student_t"].formula("lpdf")
    yield case("student_t_lpdf(3 | nu, 1, s)", lambda nu, s: student_lpdf(3, nu, 1, s), "3.5 1e-150", "nu, s")
    yield case("cauchy_lpdf(-1e200 | 0, s)", lambda s: student_lpdf(mp.mpf(-1e200), mp.mpf(1), 0, s), "2", "s")
    yield case("atan2(y, x)", mp.atan2, "1e200 3e200; 1e-200 3e-200")
    yield case("asinh(x)", mp.asinh, "-1e200")
    yield case("acosh(x)", mp.acosh, "1e200")
    yield case("log_rising_factorial(x, n)", lambda x, n: mp.log(mp.rf(x, n)), "30 1e-14; 30 -9e-4")
    yield case(
        "ordered_probit_lpmf(2 | eta, [0, c]')",
        lambda eta, c: mp.log(mp.ncdf(c - eta) - mp.ncdf(-eta)),
        "1.5 1e-14; -3 2e-5",
        "eta, c",
    )
    yield case(
        "hypergeometric_2F1(a, b, c, z)",
        mp.hyp2f1,
        "-80.5 90.2 1.5 0.6; 1.5 2.2 3.1 0.999999999; 1 1 2 0.99999999999; 1.5 2.2 3.1 -1e9; 1 2 3 -1e30;"
        "0.5 0.7 4.1 0.9999; -30 40.5 2.5 0.9",
        digits=120,
    )
    for call, numerator_count, points, arguments in [
        (
            "[a], [b]'",
            1,
            "1.5 2.5 -60; 7.5 2.5 -30; 0.7 3.5 -1500; 0.7 3.5 -1e9; 50 60.5 -2e4; -40 1.5 30; 1e-30 1 90",
            "a, b",
        ),
        ("rep_vector(0, 0), [b]'", 0, "1.5 -3000", "b"),
        ("[a], [b, c]'", 1, "0.5 1.5 2.2 -2000", "a, b, c"),
        ("[a, b], [c, d]'", 2, "0.5 1.2 1.5 2.2 -80; 0.5 1.2 1.5 2.2 -400", "a, b, c, d"),
        ("[a, b, c], [d, f]'", 3, "-60.5 70 0.5 3 1.5 0.6", "a, b, c, d, f"),
    ]:
        yield case(
            f"hypergeometric_pFq({call}, z)",
            lambda *x, p=numerator_count: mp.hyper(x[:p], x[p:-1], x[-1]),
            points,
            f"{arguments}, z",
        )
    # The derivative in z of the sum of z^k / (k + 1)^3 is zeta(2) - zeta(3) at z = 1.
    with mp.workdps(30):
        row = f"1 -> {format_value(mp.zeta(3))} gradient {format_value(mp.zeta(2) - mp.zeta(3))}"
    yield make_exact_case("hypergeometric_pFq({1.0, 1, 1, 1}, {2.0, 2, 2}, z)", row, "z")
    # Dixon's theorem gives 3F2(1, b, b; 2 - b, 2 - b; 1), whose terms fall as the power 4 b - 4 of the index.
    yield case(
        "hypergeometric_3F2({1, b, b}, {2 - b, 2 - b}, 1)",
        lambda b: mp.gammaprod([1.5, 2 - b, 2 - b, 1.5 - 2 * b], [2, 1.5 - b, 1.5 - b, 2 - 2 * b]),
        "0.7; 0.2",
        "b",
    )


def generate_boundary_cases() -> Iterator[str]:
    """Derivatives at the end of a support or a domain. Each row follows from a first-order expansion."""
    for call, rows, arguments in [
        ("pow(0 * x, h)", "2 0.3 -> 0 gradient 0 0", "x, h"),
        ("pow(x - x * exp(0 * h), h)", "2 0.3 -> 0 gradient 0 0", "x, h"),
        ("pow(x / 0, -h)", "2 0.3 -> 0 gradient 0 0", "x, h"),
        ("sqrt(0 * x) + cbrt(0 * x) + hypot(0 * x, 0 / x) + atan2(0 * x, 0 / x)", "2 -> 0 gradient 0", "x"),
        ("acos(1 + 0 * x) + acosh(1 + 0 * x) + asin(1 + 0 * x) - asin(1)", "2 -> 0 gradient 0", "x"),
        ("distance([x, 1], [x, 1]) + norm2([0 * x]) + sd([x, x])", "2 -> 0 gradient 0", "x"),
        (
            "determinant([[a, b], [c, d]])",
            "1 2 2 4 -> 0 gradient 4 -2 -2 1; 0 0 0 0 -> 0 gradient 0 0 0 0",
            "a, b, c, d",
        ),
        ("binomial_cdf(int n | 4, p)", "0 0 -> 1 gradient -4; 1 0 -> 1 gradient 0; 3 1 -> 0 gradient -4", "int n, p"),
        ("binomial_lcdf(int n | 4, p)", "0 0 -> 0 gradient -4; 2 0 -> 0 gradient 0", "int n, p"),
        ("binomial_lccdf(int n | 4, p)", "3 1 -> 0 gradient 4; 1 1 -> 0 gradient 0", "int n, p"),
        ("poisson_cdf(int n | rate)", "0 0 -> 1 gradient -1; 2 0 -> 1 gradient 0", ""),
        ("poisson_lcdf(int n | rate)", "0 0 -> 0 gradient -1; 2 0 -> 0 gradient 0", ""),
        ("gamma_p(a, x)", "1 0 -> 0 gradient 0 1; 0.5 0 -> 0 gradient 0 0", ""),
        ("gamma_q(a, x)", "1 0 -> 1 gradient 0 -1; 2 0 -> 1 gradient 0 0", ""),
        ("inc_beta(a, b, x)", "1 3 0 -> 0 gradient 0 0 3; 3 1 1 -> 1 gradient 0 0 3", ""),
        ("inv_inc_beta(a, b, p)", "1 4 0 -> 0 gradient 0 0 0.25; 4 1 1 -> 1 gradient 0 0 0.25", ""),
        ("beta_lccdf(y | a, b)", "0 1 3 -> 0 gradient -3 0 0", ""),
        ("exponential_cdf(y | rate)", "0 3 -> 0 gradient 3 0", ""),
        ("gamma_cdf(y | a, rate)", "0 1 3 -> 0 gradient 3 0 0", ""),
        ("chi_square_cdf(y | nu)", "0 2 -> 0 gradient 0.5 0", ""),
        ("weibull_cdf(y | a, s)", "0 1 4 -> 0 gradient 0.25 0 0", ""),
        ("weibull_lccdf(y | a, s)", "0 1 4 -> 0 gradient -0.25 0 0", ""),
        ("loglogistic_cdf(y | s, b)", "0 4 1 -> 0 gradient 0.25 0 0", ""),
        ("pareto_type_2_cdf(y | 0, s, a)", "0 4 3 -> 0 gradient 0.75 0 0", "y, s, a"),
    ]:
        yield make_exact_case(call, rows, arguments)
    yield case(
        "log_mix([w, 0.5 - w, 0.5]', [a, b, -1]')",
        lambda w, a, b: mp.log(w * mp.exp(a) + (0.5 - w) * mp.exp(b) + mp.exp(-1) / 2),
        "0 2 -3; 0.5 2 -3; 0 -900 -2000",
        "w, a, b",
    )


def compute_hmm_joint(log_omega: Sequence[Sequence[Number]], gamma: Number, rho: Sequence[Number]) -> Number:
    """Returns the row vector of the joint densities of the last state and all observations."""
    joint = mp.matrix([rho])
    for t, column in enumerate(zip(*log_omega, strict=True)):
        joint = (joint * gamma if t > 0 else joint) * mp.diag([mp.exp(x) for x in column])
    return joint


def generate_markov_cases() -> Iterator[str]:
    def compute_marginal(x: Number, y: Number, p: Number, q: Number, r: Number) -> Number:
        log_omega = [[0, x, x, 0, 0], [y, 0, 0, y, y]]
        return mp.log(mp.fsum(compute_hmm_joint(log_omega, mp.matrix([[1 - p, p], [q, 1 - q]]), [1 - r, r])))

    yield case(
        "hmm_marginal([[0, x, x, 0, 0], [y, 0, 0, y, y]], [[1 - p, p], [q, 1 - q]], [1 - r, r]')",
        compute_marginal,
        "-1 -2 0.25 0 0; -1 -2 0 0 0; -130 -140 0.25 0 0; -120 -1 0 0 0.5; -900 -2 0.25 0.5 0",
        "x, y, p, q, r",
        digits=600,
    )
    yield case(
        "hmm_marginal([[0, x, x, 0, 0], [y, 0, 0, y, y]], [[1 - p, p], [0, 1]], [1, 0]')",
        lambda x, y, p: compute_marginal(x, y, p, 0, 0),
        "-500 -700 0.25; -2000 -1 0.25",
        "x, y, p",
    )
    yield make_exact_case(
        "hmm_marginal(append_row(rep_row_vector(x, 200), rep_row_vector(0, 200)), identity_matrix(2), [1, 0]')",
        "-10 -> -2000 gradient 200; -900 -> -180000 gradient 200",
        "x",
    )
    absorbing = "[[0, -900, 0], [0, 0, -2000]], [[0.5, 0.5], [0, 1]], [1, 0]'"
    yield f"call: hmm_hidden_state_prob({absorbing})[1]\nresult: row_vector[3]\n-> [1 1 1]"
    yield case(
        "log(matrix_exp(rate * (append_col(rep_vector(0, 30), identity_matrix(30)[:, 1:29])"
        " - identity_matrix(30)))[1, 30])",
        lambda rate: mp.log(discrete.poisson(29, rate)),
        "0.01; 0.45; 40",
        "rate",
    )
    yield case(
        "matrix_exp([[-a, a], [0, -b]])[1, 2]",
        lambda a, b: a * (mp.exp(-b) - mp.exp(-a)) / (a - b),
        "1e12 0.7; 1e6 30",
        "a, b",
    )


if __name__ == "__main__":
    write("large_shapes", __file__, generate_large_shape_cases())
    write("cancellation", __file__, generate_cancellation_cases())
    write("boundary_derivatives", __file__, generate_boundary_cases())
    write("markov_chains", __file__, generate_markov_cases())
