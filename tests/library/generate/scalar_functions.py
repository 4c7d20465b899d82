"""Writes the tables for stdlib/math."""

import math
import operator
from collections.abc import Iterator

import mpmath as mp  # type: ignore[import-untyped]
from scalar_tables import Number, case, write


def logistic(x: Number) -> Number:
    return 1 / (1 + mp.exp(-x))


def quotient(x: int, y: int) -> int:
    return int(x / y)


def operators() -> Iterator[str]:
    for name, formula in [
        ("add", operator.add),
        ("subtract", operator.sub),
        ("multiply", operator.mul),
        ("elt_multiply", operator.mul),
    ]:
        yield case(f"{name}(x, y)", formula, "1.5 -4")
        yield case(f"{name}(int m, int n)", formula, "7 -3")
    for name in ["divide", "elt_divide"]:
        yield case(f"{name}(x, y)", operator.truediv, "1.5 -4; 1 0 -> inf")
        yield case(f"{name}(int m, int n)", quotient, "7 2; -7 2")
    yield case("modulus(int m, int n)", math.fmod, "7 3; -7 3; 7 -3")
    for argument, point in [("x", "1.5"), ("int n", "-3")]:
        yield case(f"minus({argument})", operator.neg, point)
        yield case(f"plus({argument})", operator.pos, point)
    yield case("logical_negation(int n)", operator.not_, "0; 5")
    yield case("logical_and(int m, int n)", lambda m, n: bool(m and n), "0 2; 2 0; 2 -3")
    yield case("logical_or(int m, int n)", lambda m, n: bool(m or n), "0 2; 2 0; 0 0")
    for name, test in [
        ("eq", operator.eq),
        ("neq", operator.ne),
        ("lt", operator.lt),
        ("lte", operator.le),
        ("gt", operator.gt),
        ("gte", operator.ge),
    ]:
        yield case(f"logical_{name}(x, y)", test, f"1 2; 2 1; 2 2 edge; nan 2 -> {int(name == 'neq')} edge")
        yield case(f"logical_{name}(int m, int n)", test, "1 2; 2 1; 2 2")


def piecewise() -> Iterator[str]:
    for name, value in [
        ("pi", math.pi),
        ("e", math.e),
        ("sqrt2", math.sqrt(2)),
        ("log2", math.log(2)),
        ("log10", math.log(10)),
        ("machine_precision", math.ulp(1)),
        ("positive_infinity", math.inf),
        ("negative_infinity", -math.inf),
        ("not_a_number", math.nan),
    ]:
        yield case(f"{name}()", float, f"-> {value}", tolerance=1e-17)
    yield case("abs(x)", abs, "-2.5; 3; 0; -inf; nan")
    yield case("abs(int n)", abs, "-2; 3")
    yield case("min(int m, int n)", min, "1 2; 2 -1")
    yield case("max(int m, int n)", max, "1 2; 2 -1")
    with_nan = "1 2; 2 -1; nan 2 -> 2 gradient 0 1; 2 nan -> 2 gradient 1 0; nan nan -> nan"
    yield case("fmin(x, y)", min, with_nan)
    yield case("fmax(x, y)", max, with_nan)
    yield case("fdim(x, y)", lambda x, y: max(x - y, 0), "1 2; 2 -1; nan 1 -> nan")
    yield case("step(x)", lambda x: x >= 0, "-1; 2; 0 edge")
    yield case("int_step(x)", lambda x: x > 0, "-1; 2; 0 edge")
    yield case("int_step(int n)", lambda n: n > 0, "-1; 2; 0")
    yield case("is_nan(x)", mp.isnan, "1; inf edge; nan edge")
    yield case("is_inf(x)", mp.isinf, "1; inf edge; -inf edge; nan edge")
    fractions = "2.3; -2.3; 2.7; -2.7; 3 edge; inf -> inf; nan -> nan"
    yield case("floor(x)", mp.floor, fractions)
    yield case("ceil(x)", mp.ceil, fractions)
    yield case("trunc(x)", int, fractions)
    yield case("round(x)", mp.nint, fractions + "; 2.5 -> 3 edge; -0.5 -> -1 edge; 0.49999999999999994 edge")
    yield case("to_int(int n)", int, "-3")
    for text, outcome in [("-2.7", "-2"), ("1e30", "rejects"), ("not_a_number()", "rejects")]:
        yield f"call: to_int({text})\n-> {outcome}"
    yield case("fmod(x, y)", lambda x, y: x - y * int(x / y), "7.5 2; -7.5 2; 7.5 -2; 1 0 -> nan")


def powers() -> Iterator[str]:
    yield case("fma(x, y, z)", lambda x, y, z: x * y + z, "2 3 -0.5")
    yield case("square(x)", lambda x: x**2, "-3; 0")
    yield case("sqrt(x)", mp.sqrt, "2; 0 edge; -1 -> nan")
    yield case("cbrt(x)", lambda x: mp.sign(x) * mp.cbrt(abs(x)), "2; -27; 0 edge")
    yield case("inv(x)", lambda x: 1 / x, "-4; 0 -> inf")
    yield case("inv_sqrt(x)", lambda x: x**-0.5, "3; 0 -> inf; -1 -> nan")
    yield case("inv_square(x)", lambda x: x**-2, "-3; 0 -> inf")
    yield case("hypot(x, y)", mp.hypot, "3 -4; 1e200 2e200; 0 0 edge")
    at_zero = "0 2.5 -> 0 gradient 0 0; 0 1 -> 0 gradient 1 0; 0 0 -> 1 gradient 0 _; 0 -1 -> inf"
    yield case("pow(x, y)", mp.power, f"1.5 2.5; 3 2; 0.1 -3; -2 3 -> -8 gradient 12 _; -2 0.5 -> nan; {at_zero}")
    yield case("pow(x, int n)", mp.power, "-1.5 2; -1.5 3; 2 -1; 2 1; -2 5; 0 0; 0 1; 0 2 -> 0 gradient 0")
    yield case("pow(x, 0.5)", mp.sqrt, "3; 0 edge", "x")
    yield case("pow(int m, int n)", mp.power, "2 -2; -3 3")
    yield case("exp(x)", mp.exp, "1.5; -700; -inf edge; 710 -> inf")
    yield case("exp2(x)", lambda x: 2**x, "1.5; -1000; -inf edge")
    yield case("expm1(x)", mp.expm1, "1.5; 1e-20; -50")
    yield case("ldexp(x, int n)", mp.ldexp, "1.5 3; -3 -2; 1e-300 1500 edge")
    edges = "0 -> -inf; -1 -> nan; inf"
    yield case("log(x)", mp.log, f"2.5; 1e-300; {edges}")
    yield case("log2(x)", lambda x: mp.log(x, 2), f"2.5; {edges}")
    yield case("log10(x)", mp.log10, f"2.5; {edges}")
    yield case("log1p(x)", mp.log1p, "2.5; 1e-20; -1; -1.1 -> rejects at least -1; nan")
    yield case("log1m(x)", lambda x: mp.log1p(-x), "-2.5; 1e-20; 1; 1.1 -> rejects at most 1; nan")
    yield case("lmultiply(x, y)", lambda x, y: x * mp.log(y), "2 3; 0 3; 0 0 -> 0 edge; 1 0 -> -inf")


def trigonometry() -> Iterator[str]:
    for name in ["sin", "cos", "tan"]:
        yield case(f"{name}(x)", getattr(mp, name), "0.7; -40; 0; inf -> nan")
    for name in ["asin", "acos"]:
        yield case(f"{name}(x)", getattr(mp, name), "0.7; -0.999999999; 1 edge; 1.1 -> nan")
    yield case("atan(x)", mp.atan, "0.7; -1e9; inf edge")
    yield case("atan2(y, x)", mp.atan2, "1 2; -1 -2; 1 0; 0 0 edge")
    for name in ["sinh", "cosh", "asinh"]:
        yield case(f"{name}(x)", getattr(mp, name), "0.7; -40; 1e-10; inf")
    yield case("tanh(x)", mp.tanh, "0.7; -20; 0; 1e-10; 0.031; -0.032; inf edge; nan", tolerance=1e-14)
    yield case("acosh(x)", mp.acosh, "1.7; 1.000000001; 1 edge; 0.9 -> rejects; nan -> nan")
    yield case("atanh(x)", mp.atanh, "0.7; -0.999999999; 1; 1.1 -> rejects; nan -> nan")


def log_scale() -> Iterator[str]:
    yield case("logit(p)", lambda p: mp.log(p / (1 - p)), "0.3; 1e-300; 0.999999999; 0; 1 -> inf; 2 -> nan")
    line = "0.7; -3; 0; 40; -40; 800; -800; inf edge; -inf edge; nan -> nan"
    yield case("inv_logit(x)", logistic, line)
    yield case("log1p_exp(x)", lambda x: mp.log1p(mp.exp(x)), line)
    yield case("log_inv_logit(x)", lambda x: -mp.log1p(mp.exp(-x)), line)
    yield case("log1m_inv_logit(x)", lambda x: -mp.log1p(mp.exp(x)), line)
    yield case(
        "log_inv_logit_diff(x, y)",
        lambda x, y: mp.log(logistic(x) - logistic(y)),
        "1 -2; 51 50; -800 -801; 1 1; 1 2 -> nan; inf 1 edge; 1 -inf edge",
    )
    yield case("inv_cloglog(x)", lambda x: -mp.expm1(-mp.exp(x)), "0.7; -3; -40; 4; 800 -> 1 gradient 0")
    yield case(
        "log1m_exp(x)",
        lambda x: mp.log(1 - mp.exp(x)),
        "-0.5; -2; -1e-20; -0.062; -0.063; -50; 0; -inf edge; 0.1 -> nan",
        tolerance=1e-14,
    )
    yield case(
        "log_sum_exp(x, y)",
        lambda x, y: mp.log(mp.exp(x) + mp.exp(y)),
        "1 2; 2 -1; 3 3; 1000 999; -1000 -1001; 0 -50; -inf 2 -> 2 gradient 0 1; -inf -inf; inf inf;"
        "inf -inf; nan 1; 1 nan",
    )
    yield case(
        "log_diff_exp(x, y)",
        lambda x, y: mp.log(mp.exp(x) - mp.exp(y)),
        "2 1; 1000 999; 1 0.999999999; 2 -inf -> 2 gradient 1 0; 1 1; -inf -inf; inf 1; inf inf;1 2 -> nan",
    )
    yield case(
        "log_mix(theta, a, b)",
        lambda t, a, b: mp.log(t * mp.exp(a) + (1 - t) * mp.exp(b)),
        "0.3 -1 -2; 0.3 -2 -1; 0.3 -2 -2; 0.3 -1000 -3000; 0 -1 -2; 1 -2 -1; 0 0 -2000 edge;"
        "1 -2000 0 edge; 0.5 -inf 1 edge; 0.5 -inf -inf; 1.1 0 0 -> rejects; 0.5 nan 0 -> rejects",
    )
    yield case(
        "binary_log_loss(int y, p)",
        lambda y, p: -mp.log(p if y else 1 - p),
        "1 0.3; 0 0.3; 0 1e-20; 0 1; 2 0.5 -> rejects; 1 1.5 -> rejects",
    )


def log_abs_gamma(x: Number) -> Number:
    return mp.log(abs(mp.gamma(x)))


def gamma_family() -> Iterator[str]:
    yield case("tgamma(x)", mp.gamma, "4.5; -1.5; 1e-10; 170; 172 -> inf")
    yield case("lgamma(x)", log_abs_gamma, "4.5; 1.001; -1.5; 1e-10; 1e10; 0 -> inf; inf -> inf; nan -> nan")
    yield case("digamma(x)", mp.digamma, "4.5; 0.3; -1.3; 1e-10; 1e10; -2 -> nan; inf -> inf")
    yield case(
        "trigamma(x)",
        lambda x: mp.psi(1, x),
        "4.5; -1.3; 1e-10; 1e10; -1e19 -> inf; inf -> 0 edge; nan -> nan",
    )
    yield case(
        "lmgamma(int k, x)",
        lambda k, x: mp.log(mp.pi ** (k * (k - 1) / 4) * mp.fprod(mp.gamma(x - j / 2) for j in range(k))),
        "1 2.5; 4 3.2; 1000000000000 1 -> rejects at most",
    )
    yield case(
        "log_rising_factorial(x, n)",
        lambda x, n: mp.log(mp.rf(x, n)),
        "2.5 3.2; 20000 3; 1e15 2.5; 5 -1.5; 0 1 -> rejects; nan 1 -> nan",
    )
    yield case(
        "log_falling_factorial(x, n)",
        lambda x, n: mp.log(mp.ff(x, n)),
        "6.5 3.2; 1e15 2.5; 0 1 -> rejects; nan 1 -> nan",
    )
    for name, formula in [("rising", mp.rf), ("falling", mp.ff)]:
        yield case(f"{name}_factorial(x, int n)", formula, "2.5 3; -1.5 4; 2 4; 3 0; 1 -1 -> rejects")
        yield case(f"{name}_factorial(int x, int n)", formula, "6 3; -2 2; 100 30 -> rejects; 0 1000000000000 -> 0")
    yield case(
        "rising_factorial(x, int n)",
        mp.rf,
        "-200 300 edge; -900 1000000000000 -> 0 edge; 2.5 1000000000000 -> inf;"
        "-900.5 1000000000000 -> -inf; -901.5 1000000000000 -> inf",
    )
    yield case("falling_factorial(x, int n)", mp.ff, "200 300 edge; 0.5 1000000000000 -> -inf")
    yield case(
        "lbeta(a, b)",
        lambda a, b: mp.log(mp.beta(a, b)),
        "2.5 0.3; 3 3; 1e12 2; 1e7 3e7; 0 1 -> inf; inf 1 -> -inf; -1 1 -> rejects; nan 1 -> nan",
    )
    yield case("beta(a, b)", mp.beta, "2.5 0.3; 1e12 2; -0.5 2.2; -1.5 0.2")
    yield case(
        "lchoose(n, k)",
        lambda n, k: mp.log(mp.binomial(n, k)),
        "7 2; 7.5 6.1; 6 3; 1e12 3; 5 0; 5 -1 -> -inf; 5 6 -> -inf; 5 7 -> rejects; -2 0 -> rejects",
    )
    yield case(
        "choose(int n, int k)",
        math.comb,
        "7 2; 7 0; 2 7; 62 31; 80 40 -> rejects; -1 0 -> rejects",
        tolerance=1e-17,
    )


def inc_beta(a: Number, b: Number, x: Number) -> Number:
    return mp.betainc(a, b, 0, x, regularized=True)


def inv_inc_beta(a: Number, b: Number, p: Number) -> Number:
    def miss(log_odds: Number) -> Number:
        return mp.log(inc_beta(a, b, logistic(log_odds)) / p)

    return logistic(mp.findroot(miss, mp.findroot(miss, (-90, 30), solver="bisect", tol=1e-6, verify=False)))


def incomplete() -> Iterator[str]:
    points = "2.5 1; 2.5 9; 3 7; 0.01 0.5; 0.01 3; 40 2; 2 100; 5000 5100; 2 0 edge; 2 inf edge"
    rejected = "; 0 1 -> rejects; 1 -1 -> rejects; nan 1 -> nan"
    yield case("gamma_p(a, x)", lambda a, x: mp.gammainc(a, 0, x, regularized=True), points + rejected)
    yield case("gamma_q(a, x)", lambda a, x: mp.gammainc(a, x, mp.inf, regularized=True), points + rejected)
    tiny = "1e-20 0.5; 1e-9 1e-5; 5e-4 0.99"
    yield case("gamma_lccdf(x | a, 1)", lambda a, x: mp.log(mp.gammainc(a, x) / mp.gamma(a)), tiny, "a, x")
    yield case(
        "beta_lccdf(x | a, b)",
        lambda x, a, b: mp.log(1 - inc_beta(a, b, x)),
        "0.2 1e-20 2.5; 1e-9 1e-9 3e5; 0.4 5e-4 0.3; 0.4 1e-12 3e-12",
    )
    yield case(
        "inc_beta(a, b, x)",
        inc_beta,
        "2.5 3.5 0.2; 2.5 3.5 0.9; 2 3 0.3; 0.01 0.02 0.5; 300 500 0.38; 40 2 0.001; 2 3 0 edge;"
        "2 3 1 edge; -1 1 0.5 -> rejects; 0 0 0.5 -> rejects; 1 1 1.5 -> rejects",
    )
    yield case(
        "inv_inc_beta(a, b, p)",
        inv_inc_beta,
        "2.5 3.5 0.2; 2.5 3.5 0.9; 0.2 0.3 0.4; 30 50 1e-40; 2 3 0 -> 0 edge; 2 3 1 -> 1 edge;"
        "0 1 0.5 -> rejects; 1 1 1.5 -> rejects",
        digits=60,
    )


def normal_quantile(log_p: Number) -> Number:
    if log_p > -0.5:
        return -normal_quantile(mp.log(-mp.expm1(log_p)))
    return mp.findroot(lambda z: mp.log(mp.ncdf(z)) - log_p, -mp.sqrt(-2 * log_p))


def owens_t(h: Number, a: Number) -> Number:
    return mp.quad(lambda x: mp.exp(-(h**2) * (1 + x**2) / 2) / (1 + x**2), [0, a]) / (2 * mp.pi)


def error_function() -> Iterator[str]:
    yield case(
        "exp_mod_normal_lpdf(y | 0, 1, rate)",
        lambda y, rate: mp.log(rate * mp.ncdf(y - rate)) + rate * (rate / 2 - y),
        "0.3 50; 0.3 1e8",
        "y, rate",
    )
    yield case("erf(x)", mp.erf, "0.7; -3; 1e-20; inf edge")
    yield case("erfc(x)", mp.erfc, "0.7; -3; 20; inf edge")
    yield case("inv_erfc(x)", lambda x: mp.erfinv(1 - x), "0.7; 1.9; 1e-30; 0 -> inf; 2 -> -inf; 3 -> rejects")
    yield case("Phi(z)", mp.ncdf, "0.7; 0; -30; 9; -inf edge; nan -> rejects")
    yield case("Phi_approx(z)", lambda z: logistic(0.07056 * z**3 + 1.5976 * z), "0.7; -6")
    for name in ["inv_Phi", "std_normal_qf"]:
        yield case(
            f"{name}(p)",
            lambda p: normal_quantile(mp.log(p)),
            "0.3; 0.999999; 1e-300; 0 -> -inf; 1 -> inf; 1.1 -> rejects",
        )
    yield case(
        "std_normal_log_qf(log_p)",
        normal_quantile,
        "-2; -0.1; -1e-30; -699; -701; -1e6; 0 -> inf; -inf -> -inf; 0.1 -> rejects",
    )
    yield case("owens_t(h, a)", owens_t, "0.7 0.4; -2 5; 0 -1; 6 0.5; 1 0; nan 1 -> nan", digits=60)


def other_special() -> Iterator[str]:
    yield case(
        "bessel_first_kind(int v, x)",
        mp.besselj,
        "0 1.5; 3 -7; -1 2; 1 0; 1 nan -> rejects; 2000000000 3e9 -> rejects",
    )
    yield case("bessel_second_kind(int v, x)", mp.bessely, "0 1.5; 3 7; -1 2; 1 -1 -> rejects", digits=40)
    yield case("modified_bessel_first_kind(int v, x)", mp.besseli, "0 1.5; 3 -7; -2 200; 1 0; 1 nan -> rejects")
    yield case(
        "modified_bessel_second_kind(int v, x)",
        mp.besselk,
        "0 1.5; 3 70; -2 0.1; 900 1 -> inf; 1 0 -> rejects",
        digits=40,
    )
    yield case(
        "log_modified_bessel_first_kind(v, x)",
        lambda v, x: mp.log(mp.besseli(v, x)),
        "0 1.5; 2.5 0.01; -0.5 3; 0.5 31; 1.2 29; 3 1e6; 300 2000; 300 1900; 500 3; -1 2; 0 0 edge; 1 0 -> -inf;"
        "-2 1 -> rejects; 1 -1 -> rejects",
    )
    yield case("lambert_w0(x)", mp.lambertw, "2; -0.3; 0; 1e200; -0.36787944117144233 -> -1 edge; -0.4 -> rejects")
    yield case(
        "lambert_wm1(x)",
        lambda x: mp.lambertw(x, -1),
        "-0.3; -1e-100; -1e-310 edge; 0 -> -inf; -0.4 -> rejects; 0.1 -> rejects",
    )
    yield case("hypergeometric_1F0(a, z)", lambda a, z: mp.hyper([a], [], z), "2.5 0.3; -1.5 -0.9; 1 1 -> rejects")
    yield case(
        "hypergeometric_2F1(a, b, c, z)",
        mp.hyp2f1,
        "1.5 2.2 3.1 0.4; 1.5 2.2 3.1 0.97; 1.5 2.2 3.1 -6; -9.3 -0.1 7.1 -4.2;"
        " -2 1.5 2.5 0.3; 1 2 -1.5 0.2; 1 2 3 0;"
        "1.5 0.7 4.1 1 edge; 1.5 -3 2.5 4 edge; -2 1 -3 0.5 edge; 1 1 2 1 -> rejects; 1 1 2 1.5 -> rejects;"
        "1 1 -2 0.5 -> rejects; 1 1 -80.5 0.6",
    )
    yield case(
        "hypergeometric_pFq([a], [b, c]', z)",
        lambda a, b, c, z: mp.hyper([a], [b, c], z),
        "1.5 2 0.7 3; -2 2 0.7 -3; 1 2 3 0; 1 -2 1 0.5 -> rejects; 1 2 3 -1e9 -> rejects digits",
        "a, b, c, z",
    )
    yield case(
        "hypergeometric_pFq([a], [b]', z)",
        lambda a, b, z: mp.hyper([a], [b], z),
        "1 -150.5 60; -2 -5 1.5 edge",
        "a, b, z",
    )
    three_two = ("hypergeometric_3F2({a, b, c}, [d, f], z)", "a, b, c, d, f, z")
    yield case(
        three_two[0],
        mp.hyp3f2,
        "1 2 0.5 3 1.5 0.6; -2 2 0.5 3 1.5 4 edge; 1 2 0.5 3 1.5 1.1 -> rejects",
        three_two[1],
    )
    yield case(
        three_two[0],
        mp.hyp3f2,
        "1 2 0.5 3 1.7 1 edge; 1 2 0.5 3 1.7 -1 edge",
        three_two[1],
        digits=20,
        tolerance=1e-10,
    )


if __name__ == "__main__":
    for table in [
        operators,
        piecewise,
        powers,
        trigonometry,
        log_scale,
        gamma_family,
        incomplete,
        error_function,
        other_special,
    ]:
        write(table.__name__, __file__, table())
