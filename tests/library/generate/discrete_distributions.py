"""Writes the tables for the discrete univariate distributions. Their cdfs are plain sums."""

import mpmath as mp  # type: ignore[import-untyped]
from scalar_tables import Formula, Number, case, write
from univariate import ABOVE, BELOW, Distribution, rejected_density

POSITIVE = "0 -1 inf"
SHAPES = {"alpha": POSITIVE, "beta": POSITIVE}
CHANCE = {"theta": "-0.1 1.1", "N": "-1"}
COUNT = {"-1": rejected_density(BELOW)}


def summed(mass: Formula, first: int = 0) -> Formula:
    return lambda n, *parameters: mp.fsum(mass(k, *parameters) for k in range(first, n + 1))


def binomial(n: int, trials: int, chance: Number) -> Number:
    return mp.binomial(trials, n) * chance**n * (1 - chance) ** (trials - n)


def bernoulli(n: int, chance: Number) -> Number:
    return binomial(n, 1, chance)


def binomial_logit(n: int, trials: int, log_odds: Number) -> Number:
    return mp.binomial(trials, n) * mp.exp(n * log_odds) / (1 + mp.exp(log_odds)) ** trials


def beta_binomial(n: int, trials: int, a: Number, b: Number) -> Number:
    return mp.binomial(trials, n) * mp.beta(n + a, trials - n + b) / mp.beta(a, b)


def poisson(n: int, rate: Number) -> Number:
    return rate**n * mp.exp(-rate) / mp.factorial(n)


def neg_binomial(n: int, shape: Number, rate: Number) -> Number:
    return mp.binomial(n + shape - 1, n) * rate**shape / (1 + rate) ** (n + shape)


def neg_binomial_2(n: int, mean: Number, precision: Number) -> Number:
    return neg_binomial(n, precision, precision / mean)


def beta_neg_binomial(n: int, r: Number, a: Number, b: Number) -> Number:
    return mp.binomial(n + r - 1, n) * mp.beta(a + r, b + n) / mp.beta(a, b)


def yule_simon(n: int, shape: Number) -> Number:
    return shape * mp.beta(n, shape + 1)


BOUNDED = [
    Distribution(
        "bernoulli",
        "int n, theta",
        bernoulli,
        summed(bernoulli),
        "0 0.3; 1 0.3; 0 1e-20; 0 0.999999999",
        CHANCE,
        {**COUNT, "2": rejected_density(ABOVE)},
    ),
    Distribution(
        "bernoulli_logit",
        "int n, alpha",
        lambda n, x: binomial_logit(n, 1, x),
        None,
        "0 0.3; 1 0.3; 1 0; 1 40; 0 800; 1 inf -> 0 edge; 0 inf -> -inf",
        {"n": "-1 2"},
    ),
    Distribution(
        "binomial",
        "int n, int N, theta",
        binomial,
        summed(binomial),
        "3 10 0.4; 0 10 0.4; 9 10 0.4; 2 3000 0.5; 90 100 0.1",
        CHANCE,
        {**COUNT, "11": rejected_density(ABOVE)},
    ),
    Distribution(
        "binomial_logit",
        "int n, int N, alpha",
        binomial_logit,
        None,
        "3 10 0.4; 10 10 40; 3 10 -800; 0 0 1",
        {"n": "-1 11", "N": "-1", "alpha": "inf"},
    ),
    Distribution(
        "beta_binomial",
        "int n, int N, alpha, beta",
        beta_binomial,
        summed(beta_binomial),
        "3 10 2.5 4; 0 10 0.2 0.3; 9 10 0.2 0.3; 1 500 90 2; 150 200 2 90; 3 10 1e10 2e10",
        {**SHAPES, "N": "-1"},
        {"-1": BELOW, "11": ABOVE},
        tolerance=1e-11,
    ),
    Distribution(
        "hypergeometric",
        "int n, int N, int a, int b",
        lambda n, m, a, b: mp.binomial(a, n) * mp.binomial(b, m - n) / mp.binomial(a + b, m),
        None,
        "2 5 8 4; 1 5 8 4; 30 100 400 900",
        {"n": "0 6", "N": "13", "a": "-1", "b": "-1"},
    ),
    Distribution(
        "discrete_range",
        "int n, int low, int high",
        lambda n, a, b: mp.mpf(1) / (b - a + 1),
        lambda n, a, b: mp.mpf(n - a + 1) / (b - a + 1),
        "1 -2 4; -2 -2 4; 4 -2 4",
        {"high": "-3"},
        {"-3": BELOW, "5": ABOVE},
    ),
]

UNBOUNDED = [
    Distribution(
        "poisson",
        "int n, lambda",
        poisson,
        summed(poisson),
        "3 2.5; 0 2.5; 2 2000; 60 2.5; 400 390",
        {"lambda": "-1"},
        COUNT,
    ),
    Distribution(
        "poisson_log",
        "int n, alpha",
        lambda n, x: poisson(n, mp.exp(x)),
        None,
        "3 0.5; 0 -2; 3 -800; 0 -inf -> 0 edge; 1 -inf -> -inf; 1 inf -> -inf",
        {"n": "-1"},
    ),
    Distribution(
        "neg_binomial",
        "int n, alpha, beta",
        neg_binomial,
        summed(neg_binomial),
        "3 2.5 0.7; 0 2.5 0.7; 1 900 0.5; 150 2 1.5",
        SHAPES,
        COUNT,
    ),
    Distribution(
        "neg_binomial_2",
        "int n, mu, phi",
        neg_binomial_2,
        summed(neg_binomial_2),
        "3 2.5 0.7; 0 2.5 4; 1 3000 900; 150 2 1.5; 3 2.5 1e14",
        {"mu": POSITIVE, "phi": POSITIVE},
        COUNT,
    ),
    Distribution(
        "neg_binomial_2_log",
        "int n, eta, phi",
        lambda n, x, p: neg_binomial_2(n, mp.exp(x), p),
        None,
        "3 0.5 0.7; 0 -2 4; 3 800 2; 3 -800 2; 3 1 1e14",
        {"n": "-1", "eta": "inf", "phi": POSITIVE},
    ),
    Distribution(
        "beta_neg_binomial",
        "int n, r, alpha, beta",
        beta_neg_binomial,
        summed(beta_neg_binomial),
        "3 2.5 4 1.5; 0 3 0.5 2; 20 2 30 3; 600 6.5 9 2.5; 600 2 0.4 3; 2 80 3 90",
        {"r": POSITIVE, **SHAPES},
        COUNT,
        tolerance=1e-11,
        digits=90,
    ),
    Distribution(
        "yule_simon",
        "int n, alpha",
        yule_simon,
        summed(yule_simon, 1),
        "3 2.5; 1 0.2; 300 20",
        {"alpha": POSITIVE},
        {"0": rejected_density(BELOW)},
    ),
]

# A chance or a rate of zero, where a zero count must cancel an infinite logarithm.
DEGENERATE = [
    case("bernoulli_lpmf(int n | p)", float, "0 0 -> 0 gradient -1; 1 1 -> 0 gradient 1; 1 0 -> -inf"),
    case(
        "binomial_lpmf(int n | int N, p)",
        float,
        "0 4 0 -> 0 gradient -4; 4 4 1 -> 0 gradient 4; 3 4 1 -> -inf",
    ),
    case("poisson_lpmf(int n | rate)", float, "0 0 -> 0 gradient -1; 1 0 -> -inf; 1 inf -> -inf"),
]

if __name__ == "__main__":
    write("bounded_counts", __file__, [*(text for one in BOUNDED for text in one.cases()), *DEGENERATE])
    write("unbounded_counts", __file__, (text for one in UNBOUNDED for text in one.cases()))
