import textwrap

import numpy as np
import pytest
from arviz_stats.base import array_stats

import ppc

SOURCE = """
data { int N; vector[N] y; array[N] int g; }
parameters { real mu; real<lower=0> sigma; }
model { mu ~ normal(0, 0.5); sigma ~ lognormal(0, 0.3); y ~ normal(mu, sigma); }
"""
DATA = {"y": [1.2, 2.5, 0.7, 1.9, 3.1, 1.4, 2.2, 0.9], "g": [1, 1, 2, 2, 3, 3, 4, 4]}


def test_leaving_out_each_observation_agrees_with_importance_sampling():
    model = ppc.Model(SOURCE, DATA, log_lik=True)
    fit = model.sample(seed=1)
    approximate = ppc.loo(fit)
    exact = ppc.cross_validate(model, folds=8, seed=1)
    assert exact.refit_count == 8
    np.testing.assert_allclose(exact.pointwise_elpd, approximate.pointwise_elpd, atol=0.1)
    assert ppc.cross_validate(model, fit, seed=1).elpd == pytest.approx(approximate.elpd)


def test_groups_are_a_variable_or_labels():
    model = ppc.Model(SOURCE, DATA)
    named = ppc.cross_validate(model, group="g", seed=1)
    assert named.refit_count == 4
    assert ppc.cross_validate(model, group=list("aabbccdd"), seed=1).elpd == named.elpd
    with pytest.raises(ppc.Error, match="2 labels"):
        ppc.cross_validate(model, group=[1, 2])


def test_calibration_gives_a_rank_for_each_simulation():
    result = ppc.calibrate(ppc.Model(SOURCE, DATA), 20, seed=1)
    assert list(result.ranks) == ["lp__", "mu", "sigma"]
    assert len(result.ranks) == 20
    assert min(result.p_values.values()) > 0.003
    assert "p_value" in repr(result)


def test_sensitivity_is_that_of_arviz():
    model = ppc.Model(SOURCE, DATA, log_lik=True)
    fit = model.sample(seed=1)
    with pytest.warns(ppc.FitWarning, match="sensitive to the prior"):
        table = ppc.sensitivity(model, fit)
    mu, log_sigma = fit.by_chain("mu"), np.log(fit.by_chain("sigma"))
    log_prior = -2 * mu**2 - 0.5 * (log_sigma / 0.3) ** 2 - log_sigma
    for column, log_factor in {"prior": log_prior, "likelihood": fit.by_chain("log_lik").sum(axis=2)}.items():
        lower, upper = (
            np.exp(array_stats.power_scale_lw(log_factor, alpha=power, axis=(0, 1))) for power in (1 / 1.01, 1.01)
        )
        for name in table.index:
            expected = array_stats.power_scale_sense(
                fit.by_chain(name), lower / lower.sum(), upper / upper.sum(), 1 / 1.01, 1.01, chain_axis=0, draw_axis=1
            )
            assert table[column][name] == pytest.approx(expected, rel=0.01)


def test_a_dask_cluster_gives_the_results_of_threads(python):
    program = f"""
        import ppc
        from dask.distributed import Client, LocalCluster

        if __name__ == "__main__":
            model = ppc.Model({SOURCE!r}, {DATA!r})
            cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
            with cluster, Client(cluster) as client:
                executors = [None, client.get_executor()]
                print(len({{ppc.cross_validate(model, folds=4, seed=1, executor=e).elpd for e in executors}}))
                first, second = (ppc.calibrate(model, 6, seed=1, executor=e).ranks for e in executors)
                print(first.equals(second), first.shape)
    """
    assert python(textwrap.dedent(program)).splitlines() == ["1", "True (6, 3)"]


def test_sampling_warns_of_a_likely_mistake():
    model = ppc.Model(SOURCE.replace("y ~ normal", "for (n in 1:N) y ~ normal"), DATA)
    assert len(model.find_warnings()) == 1
    with pytest.warns(ppc.ProgramWarning, match="`y` is counted 8 times"):
        model.sample(seed=1)
