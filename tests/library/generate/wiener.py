"""Writes the table for the Wiener distribution, from its Fourier series alone and fixed quadrature rules."""

from collections.abc import Iterator
from functools import partial
from itertools import count, product

import mpmath as mp  # type: ignore[import-untyped]
from numpy.polynomial.hermite_e import hermegauss
from numpy.polynomial.legendre import leggauss
from scalar_tables import Formula, Number, case, write


def modes(t: Number, a: Number, w: Number, v: Number) -> Iterator[tuple[Number, Number]]:
    """Each term of the density at the upper boundary, with its rate of decay."""
    for k in count(1):
        rate = (v**2 + (k * mp.pi / a) ** 2) / 2
        yield mp.pi / a**2 * k * mp.sinpi(k * (1 - w)) * mp.exp(v * a * (1 - w) - rate * t), rate
        if (k * mp.pi / a) ** 2 * t > 5 * mp.mp.dps:
            return


def density(t: Number, a: Number, w: Number, v: Number) -> Number:
    return mp.fsum(term for term, _ in modes(t, a, w, v))


def above(t: Number, a: Number, w: Number, v: Number) -> Number:
    return mp.fsum(term / rate for term, rate in modes(t, a, w, v))


def below(t: Number, a: Number, w: Number, v: Number) -> Number:
    return (mp.expm1(-2 * v * a * w) / mp.expm1(-2 * v * a) if v else w) - above(t, a, w, v)


def log_averaged(form: Formula, *point: Number) -> Number:
    y, a, t0, w, v, sv, sw, st0 = (*point, 0, 0, 0)[:8]
    normal = list(zip(*hermegauss(24 if sv else 1), strict=True))
    starts = list(zip(*leggauss(8 if sw else 1), strict=True))
    delays = list(zip(*leggauss(12 if st0 else 1), strict=True))
    weights, terms = [], []
    for (z, p), (x, q), (u, r) in product(normal, starts, delays):
        weights.append(mp.mpf(p * q * r))
        terms.append(form(y - t0 - st0 * (u + 1) / 2, a, w + sw * x / 2, v + sv * z))
    return mp.log(mp.fdot(weights, terms) / mp.fsum(weights))


def cases() -> Iterator[str]:
    plain = (
        "0.9 1.5 0.2 0.4 0.8; 3 1.2 0.2 0.7 -1; 0.59 1 0.2 0.1 1; 0.61 1 0.2 0.1 1;"
        " 0.203 1.5 0.2 0.4 0.8; 400 1.5 0.2 0.5 0; 0.28 3 0.2 0.5 20;"
        "0.1 1 0.2 0.5 1 -> rejects; 1 0 0.2 0.5 1 -> rejects; 1 1 0.2 1.5 1 -> rejects;"
        "1 1 -1 0.5 1 -> rejects; 1 1 0.2 0.5 inf -> rejects"
    )
    full = (
        "0.9 1.5 0.2 0.4 0.8 0.6 0.2 0.15; 0.9 1.5 0.2 0.4 0.8 0 0 0 edge;"
        "0.9 1.5 0.2 0.4 0.8 -1 0 0 -> rejects; 0.9 1.5 0.2 0.4 0.8 0 0.9 0 -> rejects;"
        "0.9 1.5 0.2 0.4 0.8 0 0 -1 -> rejects"
    )
    for name, form in [("lpdf(y |", density), ("lcdf_unnorm(y,", below), ("lccdf_unnorm(y,", above)]:
        formula = partial(log_averaged, form)
        yield case(f"wiener_{name} a, t0, w, v)", formula, plain, digits=150, tolerance=1e-11)
        yield case(
            f"wiener_{name} a, t0, w, v, sv, sw, st0)",
            formula,
            full,
            digits=20,
            gradient=False,
            tolerance=1e-11,
        )
    formula = partial(log_averaged, density)
    yield case("wiener_lpdf(y | a, t0, w, v, sv)", formula, "0.9 1.5 0.2 0.4 0.8 0.6", digits=45)
    yield case(
        "wiener_lpdf([y]' | [a]', [t0]', [w]', [v]', [sv]', 1e-4)",
        formula,
        "0.9 1.5 0.2 0.4 0.8 0.6",
        "y, a, t0, w, v, sv",
        digits=45,
    )


if __name__ == "__main__":
    write("wiener", __file__, cases())
