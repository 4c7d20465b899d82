"""Runs chains, and then a simulation study, on Dask's workers. Give a scheduler's address to use a real cluster."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
import ppc
from dask.distributed import Client

SOURCE = """
data { int N; array[N] int<lower=0> count; }
parameters { real<lower=0> rate; }
model { rate ~ gamma(4, 1); count ~ poisson(rate); }
"""


def sample_chains(client: Any) -> ppc.Fit:
    """Each worker gets the source and the data, and compiles for its own processor."""
    model = ppc.Model(SOURCE, {"count": [3, 6, 2, 5, 4]})
    # One chain cannot show convergence, so the verdict is left to `merge`.
    chains = [client.submit(model.sample, seed=1, chain_id=k, chains=1, threads=1, warn=False) for k in (1, 2, 3, 4)]
    return ppc.merge(client.gather(chains))


def covers(seed: int, model: ppc.Model) -> bool:
    """Whether the 90% interval holds the rate that made a simulated data set."""
    rng = np.random.default_rng(seed)
    rate = rng.gamma(4)
    fit = model.with_data({"count": rng.poisson(rate, 20)}).sample(seed=seed, threads=1)
    low, high = np.quantile(fit["rate"], [0.05, 0.95])
    return bool(low < rate < high)


def coverage(client: Any, repeats: int) -> float:
    # A scattered model stays on each worker, so that its fits there share machine code.
    model = client.scatter(ppc.Model(SOURCE, {"count": [0] * 20}), broadcast=True)
    return float(np.mean(client.gather(client.map(covers, range(repeats), model=model))))


if __name__ == "__main__":
    with Client(*sys.argv[1:2]) as connection:  # type: ignore[no-untyped-call]
        print(sample_chains(connection))
        print(f"90% intervals held the true rate in {coverage(connection, 200):.0%} of simulations.")
