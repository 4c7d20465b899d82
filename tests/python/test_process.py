"""How ppc shares a process: signals, threads, forks and other compilers."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import ppc
import pytest
from numpy.testing import assert_array_equal

LOOP = "real t = 0; while (x == 9 && t < 2) t = sin(t + x);"
ENDLESS = f"parameters {{ real x; }} model {{ {LOOP} target += t - x^2; }}"
ENDLESS_QUANTITY = f"parameters {{ real a; }} generated quantities {{ real x = 9; {LOOP} }}"
ENDLESS_DATA = f"data {{ real x; }} transformed data {{ {LOOP} }}"
ENDLESS_FUNCTION = f"functions {{ real f(real x) {{ {LOOP} return t; }} }}"


def schedule_call(action):
    """Calls `action` after 0.4 s from another thread, which can only run if ppc releases the GIL."""
    threading.Timer(0.4, action).start()


def send_sigint():
    os.kill(os.getpid(), signal.SIGINT)


@pytest.fixture(autouse=True)
def default_sigint_handler():
    """A process that is started in the background inherits an ignored SIGINT."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize(
    "call",
    [
        lambda model: model.gradient([9]),
        lambda model: model.log_density([9]),
        lambda model: model.hessian([9]),
        lambda model: model.sample(init={"x": 9}),
        lambda model: model.optimize(init={"x": 9}),
        lambda model: model.laplace({"x": 9}),
        lambda model: model.pathfinder(init={"x": 9}),
        lambda model: ppc.Model(ENDLESS_DATA, {"x": 9}),
        lambda model: ppc.Model(ENDLESS_DATA, {"x": 0}).with_data({"x": 9}),
        lambda model: ppc.Model(ENDLESS_QUANTITY).simulate({"a": 0}),
        lambda model: ppc.Program(ENDLESS_FUNCTION).call("f", 9),
        lambda model: ppc.Density(lambda x: (-(x @ x), -2 * x), 1).sample(draws=10**9),
    ],
)
def test_ctrl_c_stops_an_endless_loop(call):
    model = ppc.Model(ENDLESS)
    with pytest.raises(KeyboardInterrupt):
        schedule_call(send_sigint)
        call(model)
    assert model.gradient([1]).tolist() == [-2]


def test_ctrl_c_stops_generate(fit):
    with pytest.raises(KeyboardInterrupt):
        schedule_call(send_sigint)
        ppc.Model(ENDLESS_QUANTITY).generate(fit)


def test_ctrl_c_in_a_host_function():
    source = "functions { real f(real x); } parameters { real x; } model { target += f(x); }"
    model = ppc.Model(source, host_functions={"f": lambda x: time.sleep(20)})
    with pytest.raises(KeyboardInterrupt):
        schedule_call(send_sigint)
        model.log_density([0])


def test_ctrl_c_keeps_the_draws_so_far(model):
    sent = []

    def interrupt_after_warmup(positions):
        if not sent and all(not position.warmup and position.done > 10 for position in positions):
            sent.append(send_sigint())

    with pytest.raises(ppc.Interrupted) as stop:
        model.sample(seed=1, draws=10**9, keep="b", progress=interrupt_after_warmup)
    assert_array_equal(stop.value.fit.by_chain("b")[:, :10], model.sample(seed=1).by_chain("b")[:, :10])


def test_work_continues_if_the_handler_does_not_raise():
    calls = []

    def raise_on_second_signal(number, frame):
        calls.append(number)
        if len(calls) == 2:
            raise TimeoutError
        schedule_call(send_sigint)

    signal.signal(signal.SIGINT, raise_on_second_signal)
    with pytest.raises(TimeoutError):
        schedule_call(send_sigint)
        ppc.Model(ENDLESS).gradient([9])


def test_a_long_run_shows_its_progress(capsys):
    def slow(x):
        time.sleep(0.002)
        return -(x @ x), -2 * x

    ppc.Density(slow, 1).sample(chains=1, draws=300, seed=1, progress=True, warn=False)
    assert "/300" in capsys.readouterr().err


def test_threads_share_a_model(model, data):
    points = np.random.default_rng(1).normal(size=(300, 3))

    def work(shared, seed):
        gradients = [shared.gradient(point).tolist() for point in points]
        return gradients, shared.with_data(data).sample(seed=seed, draws=50, warn=False).table.tolist()

    fresh = ppc.Model(model.program, data)
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(work, [fresh] * 6, range(6))) == [work(model, seed) for seed in range(6)]


def test_it_works_after_fork_even_while_a_thread_compiles(python):
    assert (
        python(f"""
        import multiprocessing, os, signal, threading, ppc
        signal.signal(signal.SIGINT, signal.default_int_handler)
        source = {ENDLESS!r}
        model = ppc.Model(source)
        expected = model.sample(seed=1)["x"].tolist()
        done = threading.Event()

        def compile_until_done():
            while not done.is_set():
                ppc.Model(source).gradient([0])

        def child():
            assert model.sample(seed=1)["x"].tolist() == ppc.Model(source).sample(seed=1)["x"].tolist() == expected
            try:
                threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
                model.gradient([9])
            except KeyboardInterrupt:
                pass

        def parse():
            ppc.Program(source)

        def parse_until_done():
            while not done.is_set():
                parse()

        threading.Thread(target=compile_until_done).start()
        threading.Thread(target=parse_until_done).start()
        for work in [child] * 3 + [parse] * 17:
            process = multiprocessing.get_context("fork").Process(target=work, daemon=True)
            process.start()
            process.join(20)
            print(process.exitcode, end=" ")
            process.kill()
        done.set()
    """).split()
        == ["0"] * 20
    )


def test_threads_obey_the_affinity(python):
    assert python("""
        import os, threading, ppc
        cpu = min(os.sched_getaffinity(0))
        os.sched_setaffinity(0, {cpu})
        seen = set()

        def note(x):
            seen.add((threading.get_native_id(), *os.sched_getaffinity(0)))
            return -x * x, [-2 * x]

        source = "functions { real f(real x); } parameters { real x; } model { target += f(x); }"
        model = ppc.Model(source, host_functions={"f": note})
        model.sample(seed=1, draws=200, warn=False)
        print(len(seen))
        model.sample(seed=1, draws=200, threads=4, warn=False)
        print(len(seen) > 2, {cpus == [cpu] for _, *cpus in seen})
    """).split() == ["1", "True", "{True}"]


def test_python_may_exit_while_a_daemon_thread_samples(python):
    assert (
        python("""
        import threading, time, ppc
        model = ppc.Model("parameters { real x; } model { x ~ std_normal(); }")
        density = ppc.Density(lambda x: (-(x @ x), -2 * x), 1)
        threading.Thread(target=lambda: density.sample(draws=10**9), daemon=True).start()
        def evaluate():
            while True:
                model.gradient([0])
        threading.Thread(target=lambda: model.sample(draws=10**9, thin=1000), daemon=True).start()
        threading.Thread(target=evaluate, daemon=True).start()
        time.sleep(0.5)
        print("leaving")
    """)
        == "leaving\n"
    )


@pytest.mark.parametrize("modules", ["numba, ppc", "ppc, numba"])
def test_another_llvm_in_the_process(python, modules):
    assert python(f"""
        import {modules}
        source = "functions {{ real f(real x); }} parameters {{ real x; }} model {{ target += f(x) + x; }}"
        for power in (2, 3):
            f = numba.njit(lambda x: (x**power, (power * x ** (power - 1),)))
            print(ppc.Model(source, host_functions={{"f": f}}).gradient([2])[0])
    """).split() == ["5.0", "13.0"]
