import gc
import html
import html.parser
import os
import pickle
from pathlib import Path

import numpy as np
import ppc
import pytest
from numpy.testing import assert_allclose, assert_array_equal

SHAPES = """generated quantities {
  real first = 0.5;
  matrix[2, 3] m = [[1, 2, 3], [4, 5, 6]];
  vector[0] nothing;
  array[2] tuple(int, array[2] row_vector[2]) t = {(1, {[2, 3], [4, 5]}), (6, {[7, 8], [9, 10]})};
}"""
STORED = Path(__file__).with_name("stored.pickle")


def test_variables_have_their_shapes_in_memory_and_from_files(tmp_path):
    model = ppc.Model(SHAPES)
    fit = model.sample(chains=2, draws=3)
    assert fit["nothing"].shape == (6, 0) and fit["t.1"].dtype == np.int64
    for same in [fit, ppc.read_fit(fit.save(tmp_path), warn=False), model.sample(chains=2, draws=3, keep=["m", "t"])]:
        assert same.by_chain("m")[1, 2].tolist() == [[1, 2, 3], [4, 5, 6]]
        assert same["t.1"][5].tolist() == [1, 6]
        assert same["t.2"][5].tolist() == [[[2, 3], [4, 5]], [[7, 8], [9, 10]]]


def test_draws_are_read_only_views_that_outlive_the_fit(model):
    fit = model.sample(seed=1)
    draws = fit["y_rep"]
    assert np.shares_memory(draws, fit.table) and np.shares_memory(fit.by_chain("y_rep"), fit.table)
    assert not fit.table.flags.owndata and not draws.flags.writeable
    copy = draws.copy()
    del fit
    gc.collect()
    model.sample(seed=2)
    assert_array_equal(draws, copy)


def test_summary_and_frame(fit):
    assert list(fit) == ["a", "b", "sigma", "variance", "y_rep", "log_lik", "positive"]
    table = fit.summary("b", "y_rep", quantiles=[0.1])
    assert list(table.index[:2]) == ["b", "y_rep[1]"] and len(table) == 41
    assert_allclose(
        table.loc["b", ["mean", "sd", "10%"]], [fit["b"].mean(), fit["b"].std(ddof=1), np.quantile(fit["b"], 0.1)]
    )
    assert fit.to_frame().loc[(2, 7), "y_rep.3"] == fit.by_chain("y_rep")[2, 7, 2]
    with pytest.raises(KeyError, match="only a, b"):
        fit.summary("c")
    with pytest.raises(ppc.Error, match="between 0 and 1"):
        fit.summary(quantiles=[95])


def test_arviz_agrees(fit, data):
    import arviz

    converted = fit.to_arviz(posterior_predictive=["y_rep"], observed_data={"y": data["y"]}, dims={"y_rep": ["row"]})
    assert converted.posterior_predictive["y_rep"].dims == ("chain", "draw", "row")
    assert converted.sample_stats["diverging"].dtype == bool
    assert_allclose(arviz.ess(converted, var_names=["b"])["b"], fit.summary().ess_bulk["b"], rtol=0.02)
    assert_allclose(arviz.loo(converted, pointwise=True).pareto_k, ppc.loo(fit).pareto_k, atol=0.1)


def test_compare_prefers_the_true_model(model, fit, data):
    flat = model.with_data({**data, "x": np.zeros(40)}).sample(seed=1)
    with pytest.warns(ppc.FitWarning, match="different data"):
        table = ppc.compare({"flat": flat, "slope": fit})
    assert list(table.index) == ["slope", "flat"] and table.elpd["slope"] == ppc.loo(fit).elpd
    assert_allclose(table.elpd_diff["flat"], table.elpd["flat"] - table.elpd["slope"])


def test_the_report_is_sandboxed_and_user_text_stays_text(fit, tmp_path):
    markup = '"></iframe></script><script>alert(1)</script>'
    report = fit.report(title=markup)
    elements = []
    parser = html.parser.HTMLParser()
    parser.handle_starttag = lambda tag, attributes: elements.append((tag, dict(attributes)))
    parser.feed(report._repr_html_())
    [(tag, attributes)] = elements
    assert (tag, attributes["sandbox"], attributes["srcdoc"]) == ("iframe", "allow-scripts", report.html)
    assert "<script>alert" not in report.html and "alert(1)" in report.html
    assert '"overlay":"y"' in report.html and "exponential(1)" in report.html
    assert '"overlay":"z"' in fit.report(overlays={"y_rep": "z"}, data={"z": np.arange(40)}).html
    assert "1234.5" not in fit.report(data={"z": np.full(40, 1234.5)}).html
    assert "1234.5" in fit.report(data={"z": np.full(40, 1234.5)}, offer="z").html
    report.save(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text() == report.html


@pytest.mark.parametrize("options", [{}, {"thin": 3, "save_warmup": True, "chain_id": 5}])
def test_a_saved_fit_reads_back(model, command, tmp_path, options):
    fit = model.sample(seed=3, **options)
    fit.save(tmp_path / "fit")
    again = ppc.read_fit(tmp_path / "fit")
    assert_array_equal(again.table, fit.table)
    assert [(c.seed, c.id, c.warmup) for c in again.chains] == [(c.seed, c.id, c.warmup) for c in fit.chains]
    assert_array_equal(ppc.read_fit(again.save(tmp_path / "again"), ["b"])["b"], fit["b"])
    assert "y_rep[40]" in command("summary", "fit")
    with pytest.raises(ppc.Error, match="already holds draws"):
        fit.save(tmp_path / "fit")


def test_a_saved_approximation_has_no_convergence_diagnostics(model, tmp_path):
    fit = model.pathfinder(seed=1)
    with pytest.warns(ppc.FitWarning, match="not from Markov chains"):
        assert_array_equal(ppc.read_fit(fit.save(tmp_path)).table, fit.table)


def test_separate_chains_merge_into_the_same_fit(model):
    options = {"seed": 5, "adaptation": "stan", "warn": False}
    parts = [pickle.loads(pickle.dumps(model.sample(chains=1, chain_id=k, **options))) for k in (1, 2, 3, 4)]
    merged, whole = ppc.merge(parts), model.sample(**options)
    assert_array_equal(merged.table, whole.table)
    assert merged.summary().equals(whole.summary()) and merged["positive"].dtype == np.int64


def test_merging_diagnoses_all_chains():
    model = ppc.Model("parameters { real x; } model { target += -1e3 * square(square(x) - 4); }")
    parts = [model.sample(seed=1, chain_id=k, chains=1, init={"x": x}, adaptation="stan") for k, x in [(1, -2), (2, 2)]]
    with pytest.warns(ppc.FitWarning, match="R-hat"):
        ppc.merge(parts)


def test_merging_keeps_findings_about_unsaved_variables(tmp_path):
    source = "parameters { real a; real v; vector[9] x; } "
    source += "model { a ~ std_normal(); v ~ normal(0, 3); x ~ normal(0, exp(v / 2)); }"
    part = ppc.Model(source).sample(seed=1, keep="a", thin=5, adaptation="stan", adapt_delta=0.5, warn=False)
    merged = ppc.merge([ppc.read_fit(part.save(tmp_path), warn=False)], warn=False)
    assert merged.divergences == part.divergences > merged["divergent__"].sum()
    assert {finding.kind for finding in merged.findings} >= {f.kind for f in part.findings if f.serious}


def test_what_cannot_be_merged(model, fit, data):
    others = {
        "same random numbers": fit,
        "data_fingerprint": model.with_data({**data, "y": -data["y"]}).sample(seed=2),
        "1000 and 900 draws": model.sample(seed=2, draws=900),
        "different columns": model.sample(seed=2, keep=["a"]),
        "only Markov chains": model.pathfinder(seed=1),
    }
    for message, other in others.items():
        with pytest.raises(ppc.Error, match=message):
            ppc.merge([fit, other])
    with pytest.raises(ppc.Error, match="no fits"):
        ppc.merge([])


def shift(x):
    return x + 1


def test_a_model_pickles_as_source_and_data(tmp_path):
    (tmp_path / "prior.stan").write_text("x ~ normal(shift(t.2[1]) + noise, t.1);")
    (tmp_path / "model.stan").write_text("""functions { real shift(real x); } data { tuple(int, vector[2]) t; }
        transformed data { real noise = std_normal_rng(); } parameters { real x; } model {\n#include prior.stan\n}""")
    model = ppc.Model(tmp_path / "model.stan", {"t": (2, [3, 4])}, seed=9, host_functions={"shift": shift})
    before = pickle.dumps(model)
    fit = model.sample(seed=1)
    assert pickle.dumps(model) == before
    for file in tmp_path.iterdir():
        file.unlink()
    assert_array_equal(pickle.loads(before).sample(seed=1).table, fit.table)


def test_results_pickle(model):
    for fit in [model.sample(seed=1, draws=20, save_warmup=True, warn=False), model.laplace(seed=1, warn=False)]:
        again = pickle.loads(pickle.dumps(fit))
        assert_array_equal(again.table, fit.table)
        assert (str(again), again.findings, again.pareto_k) == (str(fit), fit.findings, fit.pareto_k)
        assert again.report(data={}).html == fit.report(data={}).html
    optimum = model.optimize(seed=1)
    assert pickle.loads(pickle.dumps(optimum))["b"] == optimum["b"]


def test_a_stored_pickle_of_the_first_format_still_loads():
    model, fit = pickle.loads(STORED.read_bytes())
    assert model.gradient([0.0]).tolist() == [6]
    assert fit.by_chain("mu").shape == (2, 10) and [chain.id for chain in fit.chains] == [1, 2]
    assert_array_equal(fit["pair"], np.stack([fit["mu"], 2 * fit["mu"]], axis=1))
    assert fit.findings[0].help.startswith("raise `draws` and `warmup`;")
    assert "ess" in [finding.kind for finding in ppc.merge([fit], warn=False).findings]


def test_stored_findings_name_keywords_in_python_and_flags_on_the_command_line(model, command, tmp_path):
    fit = model.sample(seed=1, draws=10, warn=False)
    fit.save(tmp_path / "run")
    for stored in [fit, pickle.loads(pickle.dumps(fit)), ppc.read_fit(tmp_path / "run", warn=False)]:
        assert "raise `draws`" in [finding.help for finding in stored.findings]
    assert "help: raise --draws" in command("diagnose", "run")


def test_a_later_format_is_rejected(model, fit):
    for original in [model, model.program, fit]:
        with pytest.raises(ppc.Error, match="later version"):
            object.__new__(type(original)).__setstate__({**original.__getstate__(), "format": 3})


def test_a_summary_takes_tuples_and_their_fields():
    fit = ppc.Model("generated quantities { array[2] tuple(real, real) t = {(1, 2), (3, 4)}; }").sample(draws=4)
    assert fit.summary("t.2")["mean"].tolist() == [2, 4]
    assert len(fit.summary("t")) == 4


def test_a_file_name_need_not_be_utf8(tmp_path):
    file = tmp_path / os.fsdecode(b"mod\xe8le.stan")
    file.write_text("parameters { real x; } model { x ~ std_normal(); }")
    fit = ppc.Model(file).sample(seed=1)
    fit.save(file.with_suffix(""))
    assert_array_equal(ppc.read_fit(file.with_suffix(""))["x"], fit["x"])
