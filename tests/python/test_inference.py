import json
import math

import numpy as np
import ppc
import pytest
from numpy.testing import assert_allclose, assert_array_equal

LOGNORMAL = "parameters { real<lower=0> x; } model { x ~ lognormal(1, 0.5); } generated quantities { real y = log(x); }"
FUNNEL = "parameters { real v; vector[9] x; } model { v ~ normal(0, 3); x ~ normal(0, exp(v / 2)); }"
TWO_PEAKS = (
    "parameters { real x; } model { target += log_mix(0.5, normal_lpdf(x | -9, 0.1), normal_lpdf(x | 9, 0.1)); }"
)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"thin": 3, "keep": "sigma", "adapt_delta": 0.9, "max_depth": 3, "init": 0.5},
        {"adaptation": "stan", "warmup": 200, "chains": 2, "chain_id": 3},
        {"until_ess": 1500, "draws": 100, "init": "pathfinder"},
    ],
)
def test_draws_and_verdict_are_those_of_the_command(model, data, command, tmp_path, options):
    (tmp_path / "model.stan").write_text(model.program.source)
    (tmp_path / "data.json").write_text(json.dumps({name: value.tolist() for name, value in data.items()}))
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    command("run", "model.stan", "data.json", "--seed=4", "-o", "run", *flags)
    theirs, ours = ppc.read_fit(tmp_path / "run", warn=False), model.sample(seed=4, warn=False, **options)
    assert ours.columns == theirs.columns
    assert_array_equal(ours.table, theirs.table)
    assert ours.findings == [finding for finding in theirs.findings if finding.kind != "reading"]
    assert ours.summary().equals(theirs.summary())


def test_the_posterior_is_right():
    fit = ppc.Model(LOGNORMAL).sample(seed=1)
    assert fit.ok and fit.divergences == 0
    assert_allclose([fit["y"].mean(), fit["y"].std()], [1, 0.5], atol=0.04)


def test_an_unreliable_fit_warns_at_the_callers_line():
    model = ppc.Model(TWO_PEAKS)
    apart = [{"x": -9}, {"x": 9}]
    with pytest.warns(ppc.FitWarning, match=r"R-hat(.|\n)*raise `draws`") as caught:
        fit = model.sample(chains=2, init=apart, seed=1, adaptation="stan")
    assert caught[0].filename == __file__
    assert not fit.ok and "doubtful" in repr(fit) and "warning: R-hat" in str(fit)
    assert_allclose(fit.by_chain("x").mean(axis=1), [-9, 9], atol=0.1)


def test_thinned_and_omitted_draws_are_still_diagnosed():
    model = ppc.Model(FUNNEL + "generated quantities { real noise = std_normal_rng(); }")
    options = {"seed": 1, "adaptation": "stan", "adapt_delta": 0.5, "warn": False}
    whole, part = model.sample(**options), model.sample(thin=50, keep=["noise"], **options)
    assert list(part) == ["noise"] and part["noise"].shape == (80,)
    assert part.divergences == whole["divergent__"].sum() > part["divergent__"].sum()
    assert part.findings == whole.findings


def test_a_cap_on_draws_warns(model):
    with pytest.warns(ppc.FitWarning, match="`max_draws`"):
        assert model.sample(seed=1, until_ess=10**6, draws=500, max_draws=700).chains[0].draws == 700


def test_warm_up_and_tuning(model):
    fit = model.sample(seed=1, warmup=120, save_warmup=True)
    assert fit.by_chain("y_rep", warmup=True).shape == (4, 120, 40)
    metric = [0.02, 0.02, 0.01]
    fixed = model.sample(seed=1, adaptation="none", step_size=0.5, inverse_metric=metric, warmup=50, warn=False)
    assert set(fixed["stepsize__"]) == {0.5}
    assert_allclose(fixed.chains[0].inverse_metric, metric)
    with pytest.raises(ppc.Error, match="save_warmup"):
        fixed.by_chain("a", warmup=True)


def test_a_model_without_parameters():
    fit = ppc.Model("generated quantities { int n = poisson_rng(3); }").sample(seed=1)
    assert fit.ok and abs(fit["n"].mean() - 3) < 0.1


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"chains": 0}, ppc.Error, "chains"),
        ({"chains": -1}, ppc.Error, "chains"),
        ({"draws": 2.5}, TypeError, "`draws` cannot be 2.5"),
        ({"draws": 2**40}, TypeError, "`draws`"),
        ({"thin": 0}, ppc.Error, "thinning"),
        ({"keep": ["c"]}, ppc.Error, "cannot keep `c`"),
        ({"adaptation": "fast"}, ppc.Error, "'pooled'"),
        ({"init": [{}, {}]}, ppc.Error, "2 sets of starting values"),
        ({"init": {"sigma": -1}}, ppc.Error, "sigma"),
        ({"init": [1, 2, 3]}, TypeError, "mapping"),
    ],
)
def test_bad_options(model, options, error, message):
    with pytest.raises(error, match=message):
        model.sample(**options)


def test_a_misspelt_start_warns(model):
    with pytest.warns(ppc.ProgramWarning, match="no parameter `sgima`"):
        model.optimize(init={"sgima": 1, "variance": 1})


def test_optimize_and_laplace():
    model = ppc.Model(LOGNORMAL)
    constrained, unconstrained = model.optimize(seed=1), model.optimize(seed=1, jacobian=True)
    assert_allclose([constrained["y"], unconstrained["y"], unconstrained.point[0]], [0.75, 1, 1], rtol=1e-6)
    for mode in [None, unconstrained, {"x": math.e}]:
        fit = model.laplace(mode, draws=4000, seed=1)
        assert_allclose([fit["y"].mean(), fit["y"].std()], [1, 0.5], atol=0.03)
    assert fit.method == "laplace" and fit.pareto_k < 0.7 and fit.summary().r_hat.isna().all()
    assert_allclose(model.laplace(constrained, draws=4000, seed=1)["y"].mean(), 0.75, atol=0.03)
    with pytest.raises(ppc.Error, match="jacobian=False"):
        model.laplace(constrained, jacobian=True)


def test_a_search_without_a_mode():
    model = ppc.Model("parameters { real x; } model { target += x; }")
    with pytest.warns(ppc.FitWarning, match="did not converge"):
        assert not model.optimize(seed=1, max_iterations=3).converged
    with pytest.raises(ppc.Error, match="no mode"):
        model.laplace(seed=1, max_iterations=3)


def test_pathfinder():
    fit = ppc.Model(LOGNORMAL).pathfinder(seed=1, draws=4000, paths=2)
    assert_allclose([fit["y"].mean(), fit["y"].std()], [1, 0.5], atol=0.04)
    assert set(fit["path__"]) == {1, 2}
    with pytest.warns(ppc.FitWarning, match="Pareto k"):
        ppc.Model("parameters { vector[20] x; } model { x ~ cauchy(0, 1); }").laplace(seed=1)


def test_generate_takes_parameters_by_name(fit):
    model = ppc.Model("parameters { real<lower=0> sigma; real b; } generated quantities { real z = b / sigma; }")
    new = model.generate(fit)
    assert list(new) == ["z"]
    assert_allclose(new.by_chain("z"), fit.by_chain("b") / fit.by_chain("sigma"), rtol=1e-12)
    with pytest.raises(ppc.Error, match="no `c`"):
        ppc.Model("parameters { real c; } generated quantities { real z = c; }").generate(fit)
    with pytest.raises(ppc.Error, match="draw 1 of chain 1"):
        ppc.Model("parameters { real<upper=0> sigma; } generated quantities { real z = 1; }").generate(fit)


def test_separate_chains_generate_the_same_values(model, tmp_path):
    parts = [model.sample(seed=1, chains=1, chain_id=k, draws=20, warn=False) for k in (1, 2)]
    with pytest.warns(ppc.FitWarning, match="in the fit that these come from"):
        whole = model.generate(ppc.merge(parts, warn=False), seed=2).by_chain("y_rep")
    for second in [parts[1], ppc.read_fit(parts[1].save(tmp_path), warn=False)]:
        assert_array_equal(model.generate(second, seed=2, warn=False)["y_rep"], whole[1])


def test_failed_quantities_warn_and_stay_nan(fit):
    model = ppc.Model('parameters { real a; } generated quantities { int n = 1; if (a > 1) reject("high"); }')
    with pytest.warns(ppc.FitWarning, match="high"):
        assert_array_equal(np.isnan(model.generate(fit)["n"]), fit["a"] > 1)


def test_every_method_on_a_python_density():
    mean, sd = np.array([1.0, -2.0]), np.array([0.5, 3.0])
    density = ppc.Density(lambda x: (-0.5 * np.sum(((x - mean) / sd) ** 2), (mean - x) / sd**2), 2)
    assert_allclose(density.optimize(seed=1, init=[5, 5])["x"], mean, atol=1e-6)
    for method in [density.sample, density.laplace, density.pathfinder]:
        standard = (method(seed=1)["x"] - mean) / sd
        assert_allclose([standard.mean(axis=0), standard.std(axis=0)], [[0, 0], [1, 1]], atol=0.12)
    assert_array_equal(density.sample(seed=2, threads=2).table, density.sample(seed=2).table)


def test_a_python_density_rejects_or_fails():
    def half(x):
        if x[0] < 0:
            raise ppc.Reject
        return -(x[0] ** 2) / 2, -x

    assert (
        ppc.Density(half, 1)
        .sample(seed=1, init=[1.0], chains=1, draws=100, adaptation="stan", warmup=100, warn=False)["x"]
        .min()
        >= 0
    )
    with pytest.raises(ZeroDivisionError):
        ppc.Density(lambda x: 1 // 0, 1).sample(threads=2)
    with pytest.raises(ppc.Error, match="gradient has 3 elements"):
        ppc.Density(lambda x: (0.0, np.zeros(3)), 2).optimize()
    with pytest.raises(ppc.Error, match="shape"):
        ppc.Density(half, 1).laplace([1, 2])


def test_a_fit_names_the_reparameterized_variables(model):
    funnel = "parameters { real<lower=0> tau; vector[60] x; } model { tau ~ lognormal(0, 1.5); x ~ normal(0, tau); }"
    assert ppc.Model(funnel).sample(seed=1).reparameterization == "`x` given `tau`"
    assert model.sample(seed=1).reparameterization == ""
