#!/usr/bin/env python3
"""Effective draws per gradient, warm-up included, beside nutpie's default and low-rank modes on ppc's density.

Each CASE is a directory with model.stan and data.json. Needs nutpie and bridgestan. nutpie reaches the density through
the stand-in for BridgeStan, and only its leapfrog steps are counted.
"""

from __future__ import annotations

import argparse
import importlib
import json
import re
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from measure import print_header, print_row

arviz, bridgestan, numpy, nutpie = map(importlib.import_module, ("arviz", "bridgestan", "numpy", "nutpie"))
CHAINS, DRAWS = 4, 1000
SAMPLER_COLUMNS, GRADIENTS_COLUMN = 7, 4


def least_ess(draws: Any) -> float:
    """Bulk or tail, over the parameters that vary. `draws` is indexed by chain, draw and parameter."""
    varying = arviz.convert_to_dataset(draws[:, :, draws.std(axis=(0, 1)) > 1e-12])
    return min(float(arviz.ess(varying, method=method)["x"].min()) for method in ("bulk", "tail"))


def with_nutpie(model: Any, variables: list[str], seed: int, low_rank: bool) -> float:
    fit = nutpie.sample(
        model,
        chains=CHAINS,
        draws=DRAWS,
        cores=1,
        seed=seed,
        progress_bar=False,
        low_rank_modified_mass_matrix=low_rank,
    )
    draws = numpy.concatenate([fit.posterior[name].values.reshape(CHAINS, DRAWS, -1) for name in variables], axis=2)
    return least_ess(draws) / float(fit.warmup_sample_stats.n_steps.sum() + fit.sample_stats.n_steps.sum())


def with_ppc(build: Path, inputs: list[Path], seed: int, parameters: int) -> float:
    with tempfile.TemporaryDirectory() as directory:
        options = ["--seed", str(seed), "--threads", "1", "--save-warmup", "--output", directory]
        subprocess.run([build / "ppc", "run", *inputs, *options], capture_output=True, check=True)
        chains = [
            numpy.loadtxt(file, delimiter=",", comments=["#", "lp__"]) for file in Path(directory).glob("chain_*.csv")
        ]
    draws = numpy.array(chains)[:, -DRAWS:, SAMPLER_COLUMNS : SAMPLER_COLUMNS + parameters]
    return least_ess(draws) / float(sum(chain[:, GRADIENTS_COLUMN].sum() for chain in chains))


def gains(build: Path, case: Path, seed: int) -> list[float]:
    """ppc's efficiency over that of nutpie's default mode, and of its low-rank mode."""
    source, data = case / "model.stan", case / "data.json"
    with tempfile.TemporaryDirectory() as directory:
        subprocess.run([build / "ppc", "stand-in", "bridgestan", f"{directory}/home"], capture_output=True, check=True)
        bridgestan.set_bridgestan_path(f"{directory}/home")
        names = bridgestan.StanModel(shutil.copy(source, directory), data).param_names()
        # nutpie stops for good if generated quantities reject a draw, and they do not affect the measure.
        code = re.split(r"^\s*generated quantities", source.read_text(), flags=re.MULTILINE)[0]
        model = nutpie.compile_stan_model(code=code).with_data(**json.loads(data.read_text()))
    variables = sorted({name.partition(".")[0] for name in names})
    ours = with_ppc(build, [source, data], seed, len(names))
    return [ours / with_nutpie(model, variables, seed, low_rank) for low_rank in (False, True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", metavar="CASE", type=Path, nargs="+")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--seed", type=int, default=2)
    arguments = parser.parse_args()
    print_header("Case", "Over the default", "Over low rank")
    rows = []
    for case in arguments.cases:
        rows.append(gains(arguments.build, case, arguments.seed))
        print_row(case.name, *rows[-1])
    for name, summary in (("Geometric mean", statistics.geometric_mean), ("Median", statistics.median), ("Least", min)):
        print_row(name, *map(summary, zip(*rows)))


if __name__ == "__main__":
    main()
