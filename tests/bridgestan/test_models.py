"""The bridgestan package evaluates models, and nutpie samples them."""

import ctypes
import itertools
import json
import math
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import nutpie
import pytest
from bridgestan import StanModel
from numpy.testing import assert_allclose, assert_array_equal

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

NORMAL = """
data { int N; vector[N] y; }
parameters { real mu; real<lower=0> sigma; }
transformed parameters { real variance = square(sigma); }
model { y ~ normal(mu, sigma); }
generated quantities { array[2] real y_new = normal_rng([mu, mu + 100], sigma); }
"""
Y = np.array([1.0, 2, 4, 3, 2, 0])
POINT = np.array([0.5, 0.3])
FLAG_PAIRS = list(itertools.product([False, True], repeat=2))


def compute_closed_form(point, propto=True, jacobian=True):
    """The log density of NORMAL, its gradient and its Hessian."""
    mu, log_sigma = point
    n, precision = len(Y), math.exp(-2 * log_sigma)
    first, second = precision * np.sum(Y - mu), precision * np.sum((Y - mu) ** 2)
    value = -second / 2 - (n - jacobian) * log_sigma - (not propto) * n / 2 * math.log(2 * math.pi)
    return value, [first, second - n + jacobian], [[-n * precision, -2 * first], [-2 * first, -2 * second]]


@pytest.fixture
def normal(compile_source):
    return StanModel(compile_source(NORMAL, "normal"), {"N": len(Y), "y": Y})


def test_results_may_overwrite_the_point(normal):
    point = POINT.copy()
    assert_allclose(normal.param_constrain(point, out=point), [0.5, math.exp(0.3)])
    point = POINT.copy()
    for found, expected in zip(
        normal.log_density_hessian(point, out_grad=point), compute_closed_form(POINT), strict=True
    ):
        assert_allclose(found, expected)


@pytest.mark.parametrize(("propto", "jacobian"), FLAG_PAIRS)
def test_derivatives_match_closed_forms(normal, propto, jacobian):
    terms = {"propto": propto, "jacobian": jacobian}
    expected = value, gradient, hessian = compute_closed_form(POINT, **terms)
    direction = np.array([2.0, -1.0])
    found = [
        normal.log_density(POINT, **terms),
        *normal.log_density_gradient(POINT, **terms),
        *normal.log_density_hessian(POINT, **terms),
        *normal.log_density_hessian_vector_product(POINT, direction, **terms),
    ]
    for ours, exact in zip(found, [value, value, gradient, *expected, value, hessian @ direction], strict=True):
        assert_allclose(ours, exact, rtol=1e-12)


@pytest.mark.parametrize(("tp", "gq"), FLAG_PAIRS)
def test_each_choice_of_blocks_has_its_columns(normal, tp, gq):
    blocks = {"include_tp": tp, "include_gq": gq}
    assert normal.param_names(**blocks) == ["mu", "sigma"] + tp * ["variance"] + gq * ["y_new.1", "y_new.2"]
    values = normal.param_constrain(np.array([3.0, -20.0]), rng=normal.new_rng(1), **blocks)
    assert_allclose(values, [3, math.exp(-20)] + tp * [math.exp(-40)] + gq * [3, 103], rtol=1e-7)


def test_names_and_coordinates_have_stans_orders(compile_source):
    model = StanModel(compile_source("parameters { array[2] vector[2] v; simplex[3] s; }", "orders"))
    assert model.name() == "orders_model"
    assert "STAN_THREADS=true" in model.model_info()
    assert model.param_unc_names() == ["v.1.1", "v.2.1", "v.1.2", "v.2.2", "s.1", "s.2"]
    point = model.param_unconstrain_json({"v": [[1, 2], [3, 4]], "s": [0.2, 0.3, 0.5]})
    assert_array_equal(point[:4], [1, 2, 3, 4])
    values = model.param_constrain(point)
    assert_allclose(values, [1, 3, 2, 4, 0.2, 0.3, 0.5])
    assert_allclose(model.param_unconstrain(values), point)


def test_seeds_decide_random_draws(compile_source):
    library = compile_source("""
        transformed data { real t = std_normal_rng(); }
        generated quantities { real fixed = t; real fresh = std_normal_rng(); }""")

    def draw(model_seed, rng_seed):
        model = StanModel(library, seed=model_seed, warn=False)
        return model.param_constrain(np.zeros(0), include_gq=True, rng=model.new_rng(rng_seed))

    fixed, fresh = first = draw(1, 1)
    assert fixed != fresh
    assert [list(draw(*seeds) == first) for seeds in [(1, 1), (1, 2), (2, 1)]] == [[1, 1], [1, 0], [0, 1]]


def test_starts_keep_what_is_given_and_avoid_rejections(compile_source):
    model = StanModel(compile_source("parameters { real a; real<lower=0> b; } model { 1 ~ normal(b, a - 1); }"))
    rng = model.new_rng(1)
    starts = np.array([model.param_initialize(rng, {"b": math.e}) for _ in range(20)])
    assert len(set(starts[:, 0])) == 20
    assert 1 < starts[:, 0].min() < starts[:, 0].max() < 2
    assert_allclose(starts[:, 1], 1)
    with pytest.raises(RuntimeError, match=r"(?s)none of 7 starting points.*must be positive"):
        model.param_initialize(rng, init_radius=0.5, max_tries=7)


def test_a_rejection_is_an_error_and_a_zero_density_is_not(compile_source):
    model = StanModel(
        compile_source("""
            parameters { real<lower=0> x; }
            model { if (x > 2) reject("too big: ", round(x)); if (x < 1) target += negative_infinity(); }
            generated quantities { real<upper=1> y = x; }""")
    )
    for evaluate in [model.log_density, model.log_density_gradient, model.log_density_hessian]:
        with pytest.raises(RuntimeError, match="too big: 3"):
            evaluate(np.ones(1))
    assert model.log_density(-np.ones(1)) == model.log_density_gradient(-np.ones(1))[0] == -math.inf
    with pytest.raises(RuntimeError, match="y is 2.71"):
        model.param_constrain(np.ones(1), include_gq=True, rng=model.new_rng(1))
    with pytest.raises(RuntimeError, match="x is -1"):
        model.param_unconstrain(-np.ones(1))
    with pytest.raises(RuntimeError, match=r"\bx\b"):
        model.param_unconstrain_json("{}")


def test_bad_data_are_explained(compile_source):
    with pytest.raises(RuntimeError, match="y is of size 2, but is declared to be of size 3"):
        StanModel(compile_source(NORMAL), {"N": 3, "y": [1, 2]})


def test_what_only_other_clients_pass(normal, tmp_path):
    """A path for the data, no output for the error message, and no generator."""
    (tmp_path / "data.json").write_text(json.dumps({"N": 1, "y": [2]}))
    library = normal.stanlib
    assert library.bs_model_construct(None, 1, None) is None
    model = library.bs_model_construct(bytes(tmp_path / "data.json"), 1, None)
    value, message = ctypes.c_double(), ctypes.c_char_p()
    assert library.bs_log_density(model, True, True, np.zeros(2), ctypes.byref(value), None) == 0
    assert value.value == -2
    assert library.bs_param_constrain(model, True, True, POINT, np.zeros(5), None, ctypes.byref(message)) == -1
    assert b"random number generator" in message.value
    library.bs_model_destruct(model)


def test_the_r_wrappers(normal):
    def call(name, *arguments):
        function = getattr(normal.stanlib, f"bs_{name}_R")
        function.restype = None
        function(*map(ctypes.byref, arguments))

    def doubles(*values):
        return (ctypes.c_double * len(values))(*values)

    model, rng, owner = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    no, yes, status, text = ctypes.c_int(0), ctypes.c_int(1), ctypes.c_int(), ctypes.c_char_p()
    outcome = status, text, owner
    call("model_construct", ctypes.c_char_p(normal.data.encode()), yes, model, text, owner)
    call("rng_construct", yes, rng, text, owner)
    call("param_names", model, yes, no, text)
    assert text.value == b"mu,sigma,variance"

    point, value, gradient, hessian = doubles(*POINT), doubles(0), doubles(0, 0), doubles(0, 0, 0, 0)
    call("log_density_hessian", model, no, yes, point, value, gradient, hessian, *outcome)
    for ours, exact in zip([value, gradient, hessian], compute_closed_form(POINT, propto=False), strict=True):
        assert_allclose(ours, np.ravel(exact))
    values = doubles(0, 0, 0, 0)
    call("param_constrain", model, no, yes, point, values, rng, *outcome)
    assert_array_equal(values, normal.param_constrain(POINT, include_gq=True, rng=normal.new_rng(1)))
    assert status.value == 0

    call("param_unconstrain", model, doubles(0, -1), point, *outcome)
    assert status.value == -1
    assert b"sigma is -1" in text.value
    call("free_error_msg", owner)
    call("rng_destruct", rng)
    call("model_destruct", model)


def test_many_threads_share_two_models(normal, compile_source):
    other = StanModel(compile_source("parameters { vector[500] x; } model { x ~ normal(1, 2); }", "other"))
    threads = 40
    all_alive = threading.Barrier(threads, timeout=60)

    def work(seed):
        rng = np.random.default_rng(seed)
        all_alive.wait()
        for _ in range(25):
            point, x = rng.normal(size=2), rng.normal(size=500)
            assert_allclose(normal.log_density_gradient(point)[1], compute_closed_form(point)[1], atol=1e-9)
            assert_allclose(other.log_density_gradient(x)[1], (1 - x) / 4)
        all_alive.wait()

    for _ in range(2):  # The second thread pool reuses the first's scratch memory.
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(work, range(threads)))


def test_each_library_prints_in_its_own_way(compile_source, capfd):
    source = 'transformed data { print("from NAME"); }'
    heard = []
    callback = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_size_t)(lambda text, size: heard.append(text[:size]))
    hooked, plain = (compile_source(source.replace("NAME", name), name) for name in ["hooked", "plain"])
    assert ctypes.CDLL(hooked).bs_set_print_callback(callback, None) == 0
    for library in [hooked, plain]:
        StanModel(library, capture_stan_prints=False, warn=False)
    assert heard == [b"from hooked\n"]
    assert capfd.readouterr() == ("from plain\n", "")


def test_nutpie_finds_a_conjugate_posterior():
    compiled = nutpie.compile_stan_model(
        code="""
        data { array[2, 3] int counts; }
        parameters { array[2] simplex[3] p; }
        model { for (i in 1:2) counts[i] ~ multinomial(p[i]); }
        generated quantities { int next = categorical_rng(p[1]); }"""
    )
    for counts in np.array([[[1, 5, 14], [30, 2, 8]], [[9, 0, 3], [4, 4, 20]]]):
        fit = nutpie.sample(compiled.with_data(counts=counts), seed=1, progress_bar=False).posterior
        total = (counts + 1).sum(axis=1, keepdims=True)
        mean = (counts + 1) / total
        assert_allclose(fit["p"].mean(["chain", "draw"]), mean, atol=0.01)
        assert_allclose(fit["p"].std(["chain", "draw"]), np.sqrt(mean * (1 - mean) / (total + 1)), rtol=0.1)
        assert float(fit["next"].mean()) == pytest.approx(mean[0] @ [1, 2, 3], abs=0.05)
