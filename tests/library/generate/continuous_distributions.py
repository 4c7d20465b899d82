"""Writes the tables for the continuous univariate distributions."""

import mpmath as mp  # type: ignore[import-untyped]
from scalar_tables import Number, write
from univariate import ABOVE, BELOW, REJECTED, Distribution, rejected_density

exp, log, pi = mp.exp, mp.log, mp.pi

POSITIVE = "0 -1 inf"
LOCATION_SCALE = {"mu": "inf", "sigma": POSITIVE}
LINE = {"-inf": BELOW, "inf": ABOVE}
FINITE_LINE = {"-inf": rejected_density(BELOW), "inf": rejected_density(ABOVE)}
HALF_LINE = {"-1": REJECTED, "0": BELOW, "inf": ABOVE}
OPEN_HALF_LINE = {"-1": REJECTED, "0": rejected_density(BELOW), "inf": rejected_density(ABOVE)}
RECIPROCAL = {**HALF_LINE, "-1": ("-inf", *REJECTED[1:])}
UNIT = {"-0.1": REJECTED, "0": BELOW, "1": ABOVE, "1.1": REJECTED}


def gamma_density(y: Number, shape: Number, rate: Number) -> Number:
    return rate**shape * y ** (shape - 1) * exp(-rate * y) / mp.gamma(shape)


def gamma_below(shape: Number, x: Number) -> Number:
    return mp.gammainc(shape, 0, x, regularized=True)


def gamma_above(shape: Number, x: Number) -> Number:
    return mp.gammainc(shape, x, mp.inf, regularized=True)


def beta_density(y: Number, a: Number, b: Number) -> Number:
    return y ** (a - 1) * (1 - y) ** (b - 1) / mp.beta(a, b)


def beta_below(y: Number, a: Number, b: Number) -> Number:
    return mp.betainc(a, b, 0, y, regularized=True)


def student_below(t: Number, nu: Number) -> Number:
    if abs(t) < 1:
        return (1 + mp.sign(t) * beta_below(t**2 / (nu + t**2), 0.5, nu / 2)) / 2
    tail = beta_below(nu / (nu + t**2), nu / 2, 0.5) / 2
    return tail if t < 0 else 1 - tail


def skew_normal_below(z: Number, alpha: Number) -> Number:
    """The density integrated leftwards, in units of its decay at z."""
    if z > 0:
        return 1 - skew_normal_below(-z, -alpha)
    height = mp.npdf(z) * mp.ncdf(alpha * z)
    unit = 1 / (1 + abs(alpha) - z * (1 + max(alpha, 0) ** 2))
    area = mp.quad(
        lambda t: mp.npdf(z - unit * t) * mp.ncdf(alpha * (z - unit * t)) / height, [0, 8, 64, 512]
    )
    return 2 * height * unit * area


def delayed(y: Number, mu: Number, sigma: Number, rate: Number) -> Number:
    return exp(rate * (mu - y) + (rate * sigma) ** 2 / 2) * mp.ncdf((y - mu) / sigma - rate * sigma)


def laplace_below(z: Number, tau: Number) -> Number:
    return tau * exp(2 * (1 - tau) * z) if z < 0 else 1 - (1 - tau) * exp(-2 * tau * z)


def von_mises_below(y: Number, mu: Number, kappa: Number) -> Number:
    """By the Fourier series of the density."""
    waves = (mp.besseli(n, kappa) * (mp.sin(n * (y - mu)) + mp.sin(n * (pi + mu))) / n for n in range(1, 300))
    return (y + pi + 2 * mp.fsum(waves) / mp.besseli(0, kappa)) / (2 * pi)


NORMAL = [
    Distribution(
        "std_normal",
        "y",
        mp.npdf,
        mp.ncdf,
        "0.7; 0; -2; 12; -36.9; -37.1; 45; -1e5",
        {},
        LINE,
        lambda y: mp.ncdf(-y),
    ),
    Distribution(
        "normal",
        "y, mu, sigma",
        mp.npdf,
        mp.ncdf,
        "0.3 1 2; 1 1 2; 25 1 2; -89 1 2; 91 1 2",
        {"mu": "inf", "sigma": "0 -1"},
        LINE,
        lambda y, m, s: mp.ncdf(-y, -m, s),
    ),
    Distribution(
        "lognormal",
        "y, mu, sigma",
        lambda y, m, s: mp.npdf(log(y), m, s) / y,
        lambda y, m, s: mp.ncdf(log(y), m, s),
        "0.3 1 2; 9 1 0.5; 1e-30 1 1; 1e30 1 1",
        LOCATION_SCALE,
        HALF_LINE,
        lambda y, m, s: mp.ncdf(-log(y), -m, s),
    ),
    Distribution(
        "skew_normal",
        "y, xi, omega, alpha",
        lambda y, m, s, a: 2 * mp.npdf(y, m, s) * mp.ncdf(a * (y - m) / s),
        lambda y, m, s, a: skew_normal_below((y - m) / s, a),
        "0.3 1 2 1.5; 1.3 1 2 -3; 1.01 1 2 40; -3 1 2 4; 11 1 2 0.5; -99 1 2 2; -99 1 2 -0.1; 91 1 2 3",
        {"xi": "inf", "omega": "0 -1", "alpha": "inf"},
        LINE,
        lambda y, m, s, a: skew_normal_below((m - y) / s, -a),
        digits=45,
    ),
    Distribution(
        "exp_mod_normal",
        "y, mu, sigma, lambda",
        lambda y, m, s, r: r * delayed(y, m, s, r),
        lambda y, m, s, r: mp.ncdf(y, m, s) - delayed(y, m, s, r),
        "0.3 1 2 0.7; 6 1 2 3; -99 1 2 0.7; 2000 1 2 0.7; 60 1 2 0.7",
        {**LOCATION_SCALE, "lambda": POSITIVE},
        LINE,
        lambda y, m, s, r: mp.ncdf(-y, -m, s) + delayed(y, m, s, r),
        tolerance=1e-10,
    ),
]

LOCATION_AND_SCALE = [
    Distribution(
        "student_t",
        "y, nu, mu, sigma",
        lambda y, n, m, s: (
            (1 + ((y - m) / s) ** 2 / n) ** (-(n + 1) / 2) / (s * mp.sqrt(n) * mp.beta(n / 2, 0.5))
        ),
        lambda y, n, m, s: student_below((y - m) / s, n),
        "0.3 3.5 1 2; 1 3 1 2; 1.0000001 3 1 2; 9 4 1 2; -1e40 12 1 2; 1e6 0.3 1 2; 5 1e9 1 2; -90 1e4 1 2",
        {"nu": POSITIVE, **LOCATION_SCALE},
        LINE,
        lambda y, n, m, s: student_below((m - y) / s, n),
        tolerance=1e-11,
    ),
    Distribution(
        "cauchy",
        "y, mu, sigma",
        lambda y, m, s: s / (pi * (s**2 + (y - m) ** 2)),
        lambda y, m, s: 0.5 + mp.atan((y - m) / s) / pi,
        "0.3 1 2; 1 1 2; -1e20 1 2; 1e20 1 2",
        LOCATION_SCALE,
        LINE,
    ),
    Distribution(
        "double_exponential",
        "y, mu, sigma",
        lambda y, m, s: exp(-abs(y - m) / s) / (2 * s),
        lambda y, m, s: laplace_below((y - m) / s, 0.5),
        "0.3 1 2; 1 1 2; 90 1 2; -2000 1 2; 2000 1 2",
        LOCATION_SCALE,
        FINITE_LINE,
        lambda y, m, s: laplace_below((m - y) / s, 0.5),
    ),
    Distribution(
        "skew_double_exponential",
        "y, mu, sigma, tau",
        lambda y, m, s, t: 2 * t * (1 - t) / s * exp(-2 * max(t * (y - m), (1 - t) * (m - y)) / s),
        lambda y, m, s, t: laplace_below((y - m) / s, t),
        "0.3 1 2 0.2; 4 1 2 0.7; -2000 1 2 0.2; 2000 1 2 0.7",
        {**LOCATION_SCALE, "tau": "-0.1 1.1"},
        LINE,
        lambda y, m, s, t: laplace_below((m - y) / s, 1 - t),
    ),
    Distribution(
        "logistic",
        "y, mu, sigma",
        lambda y, m, s: mp.sech((y - m) / (2 * s)) ** 2 / (4 * s),
        lambda y, m, s: 1 / (1 + exp((m - y) / s)),
        "0.3 1 2; 1 1 2; 90 1 2; -2000 1 2; 2000 1 2",
        LOCATION_SCALE,
        FINITE_LINE,
        lambda y, m, s: 1 / (1 + exp((y - m) / s)),
    ),
    Distribution(
        "gumbel",
        "y, mu, beta",
        lambda y, m, b: exp((m - y) / b - exp((m - y) / b)) / b,
        lambda y, m, b: exp(-exp((m - y) / b)),
        "0.3 1 2; -7 1 2; 60 1 2; -30 1 2; 2000 1 2",
        {"mu": "inf", "beta": "0 -1"},
        LINE,
        lambda y, m, b: -mp.expm1(-exp((m - y) / b)),
    ),
]

SHAPES = {"alpha": POSITIVE, "beta": POSITIVE}
GAMMA = [
    Distribution(
        "exponential",
        "y, beta",
        lambda y, b: b * exp(-b * y),
        lambda y, b: 1 - exp(-b * y),
        "0.3 1; 1e-30 2; 20 2; 900 2",
        SHAPES,
        {**HALF_LINE, "0": ("0", *BELOW[1:])},
        lambda y, b: exp(-b * y),
    ),
    Distribution(
        "gamma",
        "y, alpha, beta",
        gamma_density,
        lambda y, a, b: gamma_below(a, b * y),
        "0.3 2.5 2; 4 3 2; 0.5 0.01 0.01; 1e-9 50 2; 900 2.5 2; 210 400 2",
        SHAPES,
        OPEN_HALF_LINE,
        lambda y, a, b: gamma_above(a, b * y),
    ),
    Distribution(
        "chi_square",
        "y, nu",
        lambda y, n: gamma_density(y, n / 2, 0.5),
        lambda y, n: gamma_below(n / 2, y / 2),
        "1.3 3.5; 9 2; 3000 5",
        {"nu": POSITIVE},
        HALF_LINE,
        lambda y, n: gamma_above(n / 2, y / 2),
    ),
    Distribution(
        "inv_gamma",
        "y, alpha, beta",
        lambda y, a, b: gamma_density(1 / y, a, b) / y**2,
        lambda y, a, b: gamma_above(a, b / y),
        "0.3 2.5 2; 4 3 2; 0.001 2.5 2; 1e9 50 2",
        SHAPES,
        RECIPROCAL,
        lambda y, a, b: gamma_below(a, b / y),
    ),
    Distribution(
        "inv_chi_square",
        "y, nu",
        lambda y, n: gamma_density(1 / y, n / 2, 0.5) / y**2,
        lambda y, n: gamma_above(n / 2, 0.5 / y),
        "0.3 3.5; 0.0001 3; 1e9 90",
        {"nu": POSITIVE},
        RECIPROCAL,
        lambda y, n: gamma_below(n / 2, 0.5 / y),
    ),
    Distribution(
        "scaled_inv_chi_square",
        "y, nu, s",
        lambda y, n, s: gamma_density(1 / y, n / 2, n * s**2 / 2) / y**2,
        lambda y, n, s: gamma_above(n / 2, n * s**2 / (2 * y)),
        "3 3.5 2; 0.001 3 2; 1e9 90 2",
        {"nu": POSITIVE, "s": POSITIVE},
        RECIPROCAL,
        lambda y, n, s: gamma_below(n / 2, n * s**2 / (2 * y)),
    ),
]

POWER_LAW = [
    Distribution(
        "weibull",
        "y, alpha, sigma",
        lambda y, a, s: a / s * (y / s) ** (a - 1) * exp(-((y / s) ** a)),
        lambda y, a, s: -mp.expm1(-((y / s) ** a)),
        "0.3 1.7 2; 9 0.5 2; 1e-100 5 2; 900 2 2",
        {"alpha": POSITIVE, "sigma": POSITIVE},
        {**RECIPROCAL, "inf": rejected_density(ABOVE)},
        lambda y, a, s: exp(-((y / s) ** a)),
    ),
    Distribution(
        "frechet",
        "y, alpha, sigma",
        lambda y, a, s: a / s * (s / y) ** (a + 1) * exp(-((s / y) ** a)),
        lambda y, a, s: exp(-((s / y) ** a)),
        "1.3 1.7 2; 0.01 2 2; 1e100 5 2",
        {"alpha": POSITIVE, "sigma": POSITIVE},
        {"0": REJECTED, "inf": ABOVE},
        lambda y, a, s: -mp.expm1(-((s / y) ** a)),
    ),
    Distribution(
        "rayleigh",
        "y, sigma",
        lambda y, s: y / s**2 * exp(-((y / s) ** 2) / 2),
        lambda y, s: -mp.expm1(-((y / s) ** 2) / 2),
        "1.3 2; 1e-200 2; 15 2; 900 2",
        {"sigma": "0 -1"},
        {**OPEN_HALF_LINE, "inf": ABOVE},
        lambda y, s: exp(-((y / s) ** 2) / 2),
    ),
    Distribution(
        "loglogistic",
        "y, alpha, beta",
        lambda y, a, b: b / a * (y / a) ** (b - 1) / (1 + (y / a) ** b) ** 2,
        lambda y, a, b: 1 / (1 + (a / y) ** b),
        "1.3 2 3; 1e-20 2 3; 1e200 2 3",
        SHAPES,
        OPEN_HALF_LINE,
        forms=("cdf",),
    ),
    Distribution(
        "pareto",
        "y, y_min, alpha",
        lambda y, m, a: a * m**a / y ** (a + 1),
        lambda y, m, a: 1 - (m / y) ** a,
        "3 2 1.5; 2.000000001 2 3; 1e200 2 3",
        {"y_min": POSITIVE, "alpha": POSITIVE},
        {**RECIPROCAL, "1": BELOW},
        lambda y, m, a: (m / y) ** a,
    ),
    Distribution(
        "pareto_type_2",
        "y, mu, lambda, alpha",
        lambda y, m, s, a: a / s * (1 + (y - m) / s) ** -(a + 1),
        lambda y, m, s, a: 1 - (1 + (y - m) / s) ** -a,
        "3 1 2 1.5; -1 -2 2 3; 1.000000001 1 2 3; 1e200 1 2 3",
        {"lambda": POSITIVE, "alpha": POSITIVE},
        {"0.5": REJECTED, "inf": ABOVE},
        lambda y, m, s, a: (1 + (y - m) / s) ** -a,
    ),
]

BOUNDED = [
    Distribution(
        "uniform",
        "y, alpha, beta",
        lambda y, a, b: 1 / (b - a),
        lambda y, a, b: (y - a) / (b - a),
        "0.3 -1 3; 2.999999999 -1 3",
        {"alpha": "-inf 3", "beta": "inf -2"},
        {"-2": BELOW, "4": ABOVE},
    ),
    Distribution(
        "beta",
        "y, alpha, beta",
        beta_density,
        beta_below,
        "0.3 2.5 4; 0.9 0.2 0.3; 0.5 2 3; 1e-30 20 3; 0.999999 2 90; 0.41 400 600",
        SHAPES,
        UNIT,
        lambda y, a, b: beta_below(1 - y, b, a),
        tolerance=1e-11,
    ),
    Distribution(
        "beta_proportion",
        "y, mu, kappa",
        lambda y, m, k: beta_density(y, m * k, (1 - m) * k),
        lambda y, m, k: beta_below(y, m * k, (1 - m) * k),
        "0.3 0.4 7; 0.99 0.1 300",
        {"mu": "0 1", "kappa": POSITIVE},
        UNIT,
        lambda y, m, k: beta_below(1 - y, (1 - m) * k, m * k),
        forms=("lcdf", "lccdf"),
    ),
    Distribution(
        "von_mises",
        "y, mu, kappa",
        lambda y, m, k: exp(k * mp.cos(y - m)) / (2 * pi * mp.besseli(0, k)),
        von_mises_below,
        "0.3 1 2; 1 1 0.01; -2 9 4; -2.5 0 60; 3 0.2 60; 0 3 70; 1e-9 0 3",
        {"mu": "inf", "kappa": "-1 inf"},
        {"inf": REJECTED},
        digits=150,
    ),
]

if __name__ == "__main__":
    for name, family in [
        ("normal", NORMAL),
        ("location_scale", LOCATION_AND_SCALE),
        ("gamma", GAMMA),
        ("power_law", POWER_LAW),
        ("bounded", BOUNDED),
    ]:
        write(f"{name}_distributions", __file__, (text for one in family for text in one.cases()))
