import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import ppc
import pytest

REGRESSION = """
data { int N; vector[N] x; vector[N] y; }
parameters { real a; real b; real<lower=0> sigma; }
transformed parameters { real variance = sigma^2; }
model { a ~ normal(0, 5); b ~ normal(0, 5); sigma ~ exponential(1); y ~ normal(a + b * x, sigma); }
generated quantities {
  array[N] real y_rep = normal_rng(a + b * x, sigma);
  vector[N] log_lik;
  for (n in 1:N) log_lik[n] = normal_lpdf(y[n] | a + b * x[n], sigma);
  int positive = b > 0;
}
"""


@pytest.fixture(scope="session")
def data():
    rng = np.random.default_rng(1)
    x = rng.normal(size=40)
    return {"x": x, "y": 1 + 2 * x + rng.normal(size=40)}


@pytest.fixture(scope="session")
def model(data):
    return ppc.Model(REGRESSION, data)


@pytest.fixture(scope="session")
def fit(model):
    return model.sample(seed=1)


@pytest.fixture
def python(tmp_path):
    """Runs a script in a subprocess, and returns its standard output."""

    def run(script):
        (tmp_path / "script.py").write_text(textwrap.dedent(script))
        done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture
def command(tmp_path):
    """Runs the `ppc` command that the wheel installed, and returns its standard output."""

    def run(*arguments):
        arguments = [Path(sys.executable).with_name("ppc"), *map(str, arguments)]
        done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
