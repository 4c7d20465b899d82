import math

import numpy as np
import ppc
import pytest
from numpy.testing import assert_allclose, assert_array_equal

GAMMA = "parameters { real x; real<lower=0> s; } transformed parameters { real t = x * s; } "
GAMMA += "model { x ~ normal(0, s); s ~ gamma(3, 2); }"

FUNCTIONS = """functions {
  vector scale(vector v, real by) { return v * by; }
  int twice(int n) { return 2 * n; }
  tuple(real, matrix) turn(tuple(matrix, real) t) { return (t.2, t.1'); }
  real noise_rng() { return std_normal_rng(); }
  void insist(real x) { if (x < 0) reject("negative: ", x); }
}"""

HOSTED = "functions { real bowl(vector v, real scale); } parameters { vector[2] v; } model { target += bowl(v, 2); }"


def test_derivatives_match_their_formulas():
    model = ppc.Model(GAMMA)
    x, u = 0.7, -0.2
    s = math.exp(u)
    z = (x / s) ** 2
    gradient = np.array([-x / s**2, z + 2 - 2 * s])
    hessian = np.array([[-1 / s**2, 2 * x / s**2], [2 * x / s**2, -2 * z - 2 * s]])
    direction = np.array([0.3, -1.1])
    value, found = model.log_density_gradient([x, u])
    assert_allclose([value, model.log_density([x, u])], -z / 2 + 2 * u - 2 * s)
    assert_allclose(found, gradient)
    assert_allclose(model.gradient([x, u], jacobian=False), gradient - [0, 1])
    assert_allclose(model.log_density([x, u], jacobian=False), value - u)
    assert_allclose(model.log_density([x, u], drop_constants=False), value + math.log(4 / math.sqrt(2 * math.pi)))
    assert_allclose(model.directional_derivative([x, u], direction), gradient @ direction)
    assert_allclose(model.hessian_product([x, u], direction), hessian @ direction)
    assert_allclose(model.hessian([x, u]), hessian)


def test_valid_and_invalid_points():
    model = ppc.Model(GAMMA)
    expected = model.gradient(np.array([1.0, 2.0]))
    for point in [(1, 2), np.array([1, 2], dtype="f4"), np.array([1, 2], dtype=">f8"), np.array([2.0, 9, 1])[::-2]]:
        assert_array_equal(model.gradient(point), expected)
    with pytest.raises(ppc.Error, match="has 3 elements, but the model needs 2"):
        model.gradient(np.zeros(3))
    with pytest.raises(ppc.Error, match="one axis"):
        model.gradient(np.zeros((1, 2)))
    with pytest.raises(ppc.Error, match="masked"):
        model.gradient(np.ma.array([1.0, 2.0], mask=[False, True]))
    with pytest.raises(TypeError):
        model.gradient(np.array([1j, 2]))


def test_constrain_and_unconstrain():
    model = ppc.Model(GAMMA)
    assert model.constrain([2, 0], transformed=True) == {"x": 2, "s": 1, "t": 2}
    assert model.shapes == {"x": (), "s": (), "t": ()}
    with pytest.raises(ppc.Error, match="`s` has no value"):
        model.unconstrain({"x": 1})
    with pytest.raises(ppc.Error, match="-1"):
        model.unconstrain({"x": 1, "s": -1})
    model = ppc.Model("parameters { array[2] simplex[3] p; array[2] tuple(real<lower=0>, matrix[2, 3]) t; }")
    point = np.linspace(-1, 1, model.dimension)
    assert_allclose(model.constrain(point)["p"].sum(axis=1), 1)
    assert_allclose(model.unconstrain(model.constrain(point)), point, atol=1e-12)


def test_a_rejected_point_is_explained():
    model = ppc.Model("parameters { real s; } model { 1 ~ normal(0, s); }")
    value, gradient = model.log_density_gradient([-1])
    assert value == -math.inf and np.isnan(gradient).all()
    assert "1 ~ normal(0, s)" in model.explain_rejection([-1])
    assert model.explain_rejection([1]) is None


def test_errors_keep_their_location_and_source(tmp_path):
    with pytest.raises(ppc.Error, match=r"model.stan:1:\d+: error(.|\n)*1--nothing"):
        ppc.Model("model { target += 1--nothing; }")
    with pytest.raises(ppc.Error, match="absent.stan"):
        ppc.Model("absent.stan")
    (tmp_path / "latin.stan").write_bytes(b"model { target += nothing; } // caf\xe9")
    with pytest.raises(ppc.Error, match="nothing"):
        ppc.Model(tmp_path / "latin.stan")


def test_a_flag_in_the_users_text_is_not_rewritten():
    with pytest.raises(ppc.Error) as raised:
        ppc.Model('transformed data {\n  reject("pass --my", "-flag, --dr", "aws or --se", "t");\n}')
    assert "pass --my-flag, --draws or --set" in str(raised.value)
    with pytest.raises(ppc.Error, match="--my-flag.stan"):
        ppc.Model("--my-flag.stan")


def test_print_goes_to_pythons_stdout(capsys):
    ppc.Model('transformed data { print("sum ", 1 + 2); }')
    assert capsys.readouterr().out == "sum 3\n"


def test_seeds():
    source = "transformed data { real t = std_normal_rng(); } "
    source += "generated quantities { real u = t; real v = std_normal_rng(); }"
    first = ppc.Model(source, seed=1).simulate(seed=5)
    assert first == ppc.Model(source).with_data({}, seed=1).simulate(seed=5)
    assert first["u"] != ppc.Model(source, seed=2).simulate(seed=5)["u"]
    assert first["v"] != ppc.Model(source, seed=1).simulate()["v"]
    with pytest.raises(ppc.Error, match="seed"):
        ppc.Model(source, seed=-1)


def test_calling_functions():
    program = ppc.Program(FUNCTIONS)
    assert sorted(program.function_names) == ["insist", "noise_rng", "scale", "turn", "twice"]
    assert_array_equal(program.call("scale", [1, 2], 1.5), [1.5, 3])
    assert program.call("twice", 21) == 42 and isinstance(program.call("twice", 21), int)
    number, matrix = program.call("turn", ([[1, 2, 3], [4, 5, 6]], 7))
    assert (number, matrix.tolist()) == (7, [[1, 4], [2, 5], [3, 6]])
    assert program.call("noise_rng", seed=1) == program.call("noise_rng", seed=1) != program.call("noise_rng", seed=2)
    assert program.call("insist", 1) is None
    for name, argument, message in [
        ("insist", -1, "negative: -1"),
        ("twice", [1, 2], "twice"),
        ("twice", None, "missing"),
    ]:
        with pytest.raises(ppc.Error, match=message):
            program.call(name, argument)


def test_a_host_function_is_differentiated_and_sampled():
    def bowl(v, scale):
        if v[0] > 50:
            raise ppc.Reject("too far")
        return -0.5 * (v @ v) / scale**2, (-v / scale**2, None)

    model = ppc.Model(HOSTED, host_functions={"bowl": bowl})
    assert_allclose(model.gradient([1, 2]), [-0.25, -0.5])
    assert model.log_density([60, 0]) == -math.inf
    assert "too far" in model.explain_rejection([60, 0])
    assert_allclose(model.sample(seed=1)["v"].std(axis=0), 2, rtol=0.1)


@pytest.mark.parametrize(
    ("bowl", "message"),
    [
        (lambda v, scale: 1 // 0, "ZeroDivisionError"),
        (lambda v, scale: 1.0, "argument 1 depends on parameters"),
        (lambda v, scale: (1.0, v), "a tuple of 2 gradients"),
        (lambda v, scale: (1.0, (np.zeros(3), None)), r"the shape \(3,\)"),
    ],
)
def test_a_failing_host_function_ends_the_run(bowl, message):
    with pytest.raises(ppc.Error, match=message):
        ppc.Model(HOSTED, host_functions={"bowl": bowl}).sample(seed=1)


def test_a_thousand_rebinds_agree_with_fresh_compiles():
    program = ppc.Program("""
    data { int N; int J; int<lower=0, upper=1> robust; real<lower=0> scale; vector[N] y; array[N] int g; }
    transformed data { real centre = mean(y); }
    parameters { vector[J] mu; real<lower=0> sigma; }
    model {
      mu ~ normal(centre, scale);
      if (robust) y ~ student_t(4, mu[g], sigma); else y ~ normal(mu[g], sigma);
    }""")
    rng = np.random.default_rng(7)
    model = None
    for _ in range(1000):
        # Sizes, switches and constants come again and again, so that code is both reused and not.
        size = rng.choice([12, 12, 12, 30])
        data = {"J": 3, "robust": rng.random() < 0.2, "scale": rng.choice([1, 2, rng.random() + 0.5])}
        data |= {"y": rng.normal(size=size).round(rng.choice([0, 9])), "g": rng.integers(1, 4, size)}
        model = model.with_data(data) if model else ppc.Model(program, data)
        point = rng.normal(size=4)
        ours, fresh = model.log_density_gradient(point), ppc.Model(program, data).log_density_gradient(point)
        assert (ours[0], ours[1].tolist()) == (fresh[0], fresh[1].tolist())


def test_other_data_keep_the_seed():
    model = ppc.Model("transformed data { real x = std_normal_rng(); } generated quantities { real y = x; }", seed=7)
    assert model.with_data({}).simulate() == model.simulate() != model.with_data({}, seed=0).simulate()


def test_a_path_may_look_like_a_program(tmp_path):
    (tmp_path / "{a}.stan").write_text("parameters { vector[3] x; }")
    assert ppc.Model(str(tmp_path / "{a}.stan")).dimension == 3
