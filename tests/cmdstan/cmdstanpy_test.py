"""cmdstanpy on the stand-in in $CMDSTAN. scripts/test-cmdstanpy runs this."""

import math
import shutil
import subprocess
from pathlib import Path

import arviz
import cmdstanpy
import numpy as np
import pytest
from pytest import approx

VERSION_1 = cmdstanpy.__version__.startswith("1.")
HERE = Path(__file__).parent
DATA = {"N": 18, "wait": [0.5] * 18}
MEAN = np.array([1, -2, 2])
SD = np.array([1, 2, math.sqrt(0.2)])
COVARIANCE = np.array([[1, 1.8], [1.8, 4]])
QUIET = {"seed": 1, "show_progress": False}


def compile_model(directory, source, name="model.stan", **options):
    (directory / name).write_text(source)
    return cmdstanpy.CmdStanModel(stan_file=directory / name, **options)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return compile_model(tmp_path_factory.mktemp("known"), (HERE / "known.stan").read_text())


@pytest.fixture(scope="module")
def fit(model):
    return model.sample(DATA, seed=1)


def settings(file):
    lines = [line[1:].split("=", 1) for line in Path(file).read_text().splitlines() if line[0] == "#" and "=" in line]
    return {key.strip(): value.replace("(Default)", "").strip() for key, value in lines}


def files(fit):
    if hasattr(fit, "runset"):
        return fit.runset.csv_files
    return fit.csv_files if hasattr(fit, "csv_files") else [fit.csv_file]


def table(file):
    lines = [line for line in Path(file).read_text().splitlines() if line[0] != "#"]
    return np.genfromtxt(lines, delimiter=",", names=True)


def check_posterior(fit, tolerance=0.1):
    draws = np.column_stack([fit.stan_variable("b"), fit.stan_variable("rate")])
    assert (draws.mean(axis=0) - MEAN) / SD == approx(0, abs=tolerance)
    assert draws.std(axis=0) / SD == approx(1, abs=tolerance)
    assert np.corrcoef(draws.T)[0, 1] == approx(0.9, abs=tolerance / 2)
    assert fit.stan_variable("twice") == approx(2 * draws[:, 2])


def test_sample_is_by_ppc_with_its_own_adaptation(fit):
    check_posterior(fit)
    assert fit.draws().shape == (1000, 4, 18)
    assert fit.stan_variable("m")[0].tolist() == [[1, 2, 3], [4, 5, 6]]
    assert len({tuple(chain) for chain in fit.draws()[0]}) == 4
    for chain, file in enumerate(files(fit)):
        found = settings(file)
        assert (found["stanc_version"], found["ppc_adaptation"], found["id"]) == ("ppc", "pooled", str(chain + 1))
        assert int(found["num_warmup"]) < 1000


def test_a_seed_repeats_a_chain(model, fit):
    again = model.sample(DATA, chains=1, chain_ids=3, **QUIET)
    assert (again.draws()[:, 0] == fit.draws()[:, 2]).all()


def test_summary_agrees_with_arviz(fit):
    ours = fit.summary(percentiles=(10, 50), sig_figs=6)
    assert list(ours.index[:4]) == ["lp__", "b[1]", "b[2]", "rate"]
    assert list(ours.index[-6:-3]) == ["m[1,1]", "m[1,2]", "m[1,3]"]
    rate = fit.draws()[:, :, fit.column_names.index("rate")].T
    expected = {
        "Mean": rate.mean(),
        "StdDev": rate.std(ddof=1),
        "MAD": 1.4826 * np.median(abs(rate - np.median(rate))),
        "10%": np.quantile(rate, 0.1),
        "R_hat": arviz.rhat(rate),
    }
    assert dict(ours.loc["rate", list(expected)]) == approx(expected, rel=1e-4)
    assert ours.loc["rate", "ESS_bulk"] == approx(arviz.ess(rate), rel=0.02)
    assert ours.loc["rate", "ESS_bulk/s"] > 0


def test_diagnose_distinguishes_good_and_bad_fits(model, fit):
    assert "no problems detected" in fit.diagnose()
    bad = model.sample(DATA, adapt_engaged=False, step_size=3, iter_warmup=0, iter_sampling=100, **QUIET).diagnose()
    assert "diverge" in bad and "no problems" not in bad


def test_saved_fits_are_read_back(model, tmp_path):
    fit = model.sample(DATA, save_warmup=True, thin=3, iter_sampling=100, output_dir=tmp_path, **QUIET)
    read = cmdstanpy.from_csv if VERSION_1 else cmdstanpy.from_output_files
    again = read(tmp_path)
    assert again.draws(inc_warmup=True).shape == (334 + 34, 4, 18)
    assert sorted(again.stan_variable("rate")) == sorted(fit.stan_variable("rate"))


def test_arviz_reads_the_files(fit):
    data = arviz.from_cmdstan(files(fit))
    assert data.posterior["rate"].values.ravel() == approx(fit.stan_variable("rate"))
    assert data.sample_stats["diverging"].shape == (4, 1000)
    assert fit.draws_xr()["m"].shape == (4, 1000, 2, 3)
    assert arviz.from_cmdstanpy(fit).posterior["b"].shape == (4, 1000, 2)


def test_explicit_adaptation_is_stans(model):
    fit = model.sample(DATA, adapt_delta=0.99, metric="dense_e", max_treedepth=4, **QUIET)
    check_posterior(fit)
    assert (settings(files(fit)[0])["ppc_adaptation"], settings(files(fit)[0])["num_warmup"]) == ("stan", "1000")
    assert fit.method_variables()["accept_stat__"].mean() > 0.97
    assert fit.method_variables()["treedepth__"].max() == 4
    assert fit.inv_metric.mean(axis=0)[:2, :2] == approx(COVARIANCE, rel=0.25)
    assert model.sample(DATA, chains=1, metric="unit_e", **QUIET).metric_type == "unit_e"


def test_a_given_step_and_metric_are_kept(model):
    metric = np.array([[1, 1.8, 0], [1.8, 4, 0], [0, 0, 0.05]])
    fit = model.sample(DATA, adapt_engaged=False, step_size=0.75, inv_metric=metric, iter_warmup=50, **QUIET)
    check_posterior(fit)
    assert (fit.method_variables()["stepsize__"] == 0.75).all()
    assert fit.method_variables()["treedepth__"].mean() < 3
    rows = Path(files(fit)[0]).read_text().split("inverse mass matrix:\n")[1].splitlines()[:3]
    assert np.loadtxt([row[1:] for row in rows], delimiter=",") == approx(metric)


def test_fixed_param_stays_at_each_chains_inits(model):
    inits = [{"b": [chain, 0], "rate": 1.23456} for chain in range(2)]
    fit = model.sample(DATA, chains=2, fixed_param=True, adapt_engaged=False, inits=inits, sig_figs=3, **QUIET)
    assert fit.stan_variable("b")[:, 0].tolist() == [0] * 1000 + [1] * 1000
    assert set(fit.stan_variable("rate")) == {1.23}
    noise = fit.stan_variable("noise")
    assert noise.std() == approx(1, abs=0.1) and noise[0] != noise[1000]


def test_the_diagnostic_file_has_points_and_gradients(model, tmp_path):
    name = "save_latent_dynamics" if VERSION_1 else "save_diagnostics"
    fit = model.sample(DATA, chains=1, output_dir=tmp_path, **{name: True}, **QUIET)
    rows = table(next(tmp_path.glob("*diagnostic*.csv")))
    assert np.exp(rows["rate"]) == approx(fit.stan_variable("rate"))
    assert rows["g_rate"] == approx(10 * fit.stan_variable("rate") - 20, abs=1e-6)


def test_tuples_without_parameters(tmp_path):
    source = """data { array[2] tuple(int, vector[2]) given; }
                generated quantities { array[2] tuple(int, vector[2]) t = given; int k = poisson_rng(5); }"""
    model = compile_model(tmp_path, source)
    assert model.src_info()["inputs"]["given"] == {
        "type": [{"type": "int", "dimensions": 0}, {"type": "real", "dimensions": 1}],
        "dimensions": 1,
    }
    fit = model.sample({"given": [(1, [2, 3]), (4, [5, 6])]}, **QUIET)
    number, vector = fit.stan_variable("t")[0][1]
    assert (number, list(vector)) == (4, [5, 6])
    assert fit.stan_variable("k").mean() == approx(5, abs=0.2)


def test_threads_share_one_process_and_change_no_draw(tmp_path):
    source = """functions { real part(array[] real y, int from, int to, real mu) { return normal_lpdf(y | mu, 1); } }
                data { array[40000] real y; }
                parameters { real mu; }
                model { target += reduce_sum(part, y, 1, mu); }"""
    model = compile_model(tmp_path, source, cpp_options={"STAN_THREADS": True})
    assert model.exe_info()["STAN_THREADS"] == "true"
    data = {"y": np.linspace(0, 2, 40000)}
    options = {"chains": 2, "chain_ids": [5, 6], "inits": [{"mu": 0.5}, {"mu": 1.5}], **QUIET}
    fit = model.sample(data, parallel_chains=2, threads_per_chain=2, **options)
    found = settings(files(fit)[1])
    assert (found["id"], found["num_chains"], found["num_threads"]) == ("6", "2", "4")
    assert fit.stan_variable("mu").mean() == approx(1, abs=0.001)
    assert fit.stan_variable("mu").std() == approx(0.005, rel=0.1)
    assert fit.step_size.shape == (2,)
    assert (model.sample(data, parallel_chains=1, **options).draws() == fit.draws()).all()


@pytest.mark.parametrize("algorithm", ["lbfgs", "bfgs", "newton"])
@pytest.mark.parametrize("jacobian, rate", [(False, 1.9), (True, 2)])
def test_optimize(model, algorithm, jacobian, rate):
    mode = model.optimize(DATA, seed=1, algorithm=algorithm, jacobian=jacobian)
    assert [*mode.stan_variable("b"), mode.stan_variable("rate")] == approx([1, -2, rate], abs=1e-6)


def test_optimize_obeys_its_limits(model):
    def get_iterates(**options):
        options |= {"inits": {"b": [0, 0], "rate": 1}, "require_converged": False}
        return model.optimize(DATA, save_iterations=True, **options).optimized_iterations_pd

    whole = get_iterates()
    assert whole["rate"][0] == 1 and whole["lp__"].is_monotonic_increasing
    assert len(get_iterates(iter=2)) == 3
    loose = get_iterates(algorithm="lbfgs", tol_obj=0.1)
    assert loose["lp__"].diff().iloc[-1] < 0.1 <= loose["lp__"].diff().iloc[-2]
    assert get_iterates(algorithm="lbfgs", init_alpha=0.05)["rate"][1] == approx(math.exp(0.05 * 9))
    assert get_iterates(algorithm="lbfgs", history_size=1)["lp__"][4] != whole["lp__"][4]


def test_optimize_fails_without_a_mode(tmp_path):
    model = compile_model(tmp_path, "parameters { real x; } model { if (x > 3) reject(x); target += x; }")
    with pytest.raises(RuntimeError, match="Line search failed"):
        model.optimize(seed=1)
    assert model.optimize(seed=1, require_converged=False).optimized_params_dict["x"] == approx(3)


def test_laplace(model):
    fit = model.laplace_sample(DATA, draws=4000, seed=1)
    assert np.cov(fit.stan_variable("b").T) == approx(COVARIANCE, rel=0.1)
    log_rate = np.log(fit.stan_variable("rate"))
    assert (log_rate.mean(), log_rate.std()) == approx((math.log(2), math.sqrt(1 / 20)), abs=0.015)
    assert np.std(fit.method_variables()["log_p__"] - fit.method_variables()["log_q__"]) < 0.3


def test_pathfinder(model):
    fit = model.pathfinder(DATA, draws=3000, seed=1)
    check_posterior(fit, tolerance=0.15)
    assert fit.is_resampled and len(fit.draws()) == 3000
    check_posterior(model.sample(DATA, inits=fit.create_inits(seed=1), **QUIET))


def test_pathfinders_options(model):
    bare = model.pathfinder(DATA, calculate_lp=False, num_paths=3, num_single_draws=20, seed=1)
    assert bare.draws().shape[0] == 60 and np.isnan(bare.method_variables()["lp__"]).all()
    assert len(model.pathfinder(DATA, num_paths=1, draws=30, seed=1).draws()) == 30


def test_generate_quantities(model, fit, tmp_path):
    source = "parameters { vector[2] b; real<lower=0> rate; } generated quantities { real y = exponential_rng(rate); }"
    y = compile_model(tmp_path, source).generate_quantities(previous_fit=fit, seed=2).stan_variable("y")
    scaled = (y * fit.stan_variable("rate")).reshape(4, 1000)
    assert scaled.mean() == approx(1, abs=0.06)
    assert abs(np.corrcoef(scaled)[0, 1]) < 0.15

    warm = model.sample(DATA, chains=1, save_warmup=True, iter_warmup=30, iter_sampling=20, **QUIET)
    twice = model.generate_quantities(DATA, previous_fit=warm).stan_variable("twice", inc_warmup=True)
    assert twice == approx(2 * warm.stan_variable("rate", inc_warmup=True))


@pytest.mark.parametrize("jacobian, power", [(False, 19), (True, 20)])
def test_log_prob(model, jacobian, power):
    offset = np.array([0.5, 1])
    slope = -np.linalg.solve(COVARIANCE, offset)
    expected = [0.5 * offset @ slope + power * math.log(3) - 30, *slope, power - 30]
    found = model.log_prob({"b": MEAN[:2] + offset, "rate": 3}, DATA, jacobian=jacobian)
    assert list(found.columns) == ["lp__", "g_b.1", "g_b.2", "g_rate"]
    assert list(found.iloc[0]) == approx(expected)


def test_diagnose_checks_gradients(model):
    found = model.diagnose(inits={"b": [1, -2], "rate": 3}, data=DATA)
    assert list(found["model"]) == approx([0, 0, -10])
    assert list(found["finite_diff"]) == approx([0, 0, -10], abs=1e-6)
    with pytest.raises(RuntimeError):
        model.diagnose(inits={"b": [1, -2], "rate": 3}, data=DATA, epsilon=1)


def test_variational_is_rejected(model):
    with pytest.raises(RuntimeError, match="no variational method.*use Pathfinder"):
        model.variational(DATA)


def test_errors_reach_the_user(model, tmp_path):
    with pytest.raises(ValueError, match=r"(?s)wrong\.stan:1:.*nowhere"):
        compile_model(tmp_path, "model { nowhere ~ std_normal(); }", "wrong.stan")
    with pytest.raises(RuntimeError, match=r"(?s)wait.*18"):
        model.sample({"N": 18, "wait": [1, 2]}, **QUIET)
    with pytest.raises(RuntimeError, match="rate"):
        model.sample(DATA, inits={"rate": -1}, **QUIET)


def test_odd_paths_and_includes(tmp_path):
    directory = tmp_path / 'Bayes\' "models"'
    (directory / "lib").mkdir(parents=True)
    (directory / "lib" / "prior.stan").write_text("x ~ normal(7, 1);")
    source = "parameters { real x; } model {\n#include prior.stan\n}"
    model = compile_model(
        directory, source, "it's mine.stan", stanc_options={"include-paths": [str(directory / "lib")]}
    )
    assert model.src_info()["included_files"] == [str(directory / "lib" / "prior.stan")]
    moved = shutil.move(model.exe_file, tmp_path / "moved")
    shutil.rmtree(directory)
    assert cmdstanpy.CmdStanModel(exe_file=moved).optimize().stan_variable("x") == approx(7)


def test_an_executable_reports_a_missing_ppc(model, tmp_path):
    orphan = Path(shutil.copy(model.exe_file, tmp_path))
    orphan.write_text(orphan.read_text().replace("ppc='", "ppc='/gone"))
    with pytest.raises(RuntimeError, match="which no longer exists"):
        cmdstanpy.CmdStanModel(exe_file=orphan).sample(DATA, **QUIET)


def test_no_compiler_is_on_the_path():
    assert subprocess.run("command -v c++ || command -v g++ || command -v clang++", shell=True).returncode != 0
