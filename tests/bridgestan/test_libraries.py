"""What make does, and what becomes of its libraries."""

import os
import shutil
import subprocess
import sys

import bridgestan
import numpy as np
import pytest
from bridgestan import StanModel

SOURCE = "parameters { real x; } model { target += 3 * x; }"


def compute_gradient(library):
    return StanModel(library, warn=False).log_density(np.ones(1))


def compute_gradient_in_subprocess(library, **environment):
    script = "import bridgestan, numpy, sys; print(bridgestan.StanModel(sys.argv[1]).log_density(numpy.ones(1)))"
    command = [sys.executable, "-c", script, library]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("source", "arguments", "message"),
    [
        ("parameters { real x }", {}, r"program.stan:1:\d+: error"),
        ("model { target += y; }", {}, r"program.stan:1:19: error"),
        (SOURCE, {"make_args": ["USER_HEADER=mine.hpp"]}, r"cannot compile C\+\+"),
        (SOURCE, {"stanc_args": ["--nonsense"]}, "does not have --nonsense"),
    ],
)
def test_make_reports_errors(compile_source, tmp_path, source, arguments, message):
    with pytest.raises(RuntimeError, match=message):
        compile_source(source, **arguments)
    assert not list(tmp_path.glob("*.so"))


def test_a_library_outlives_its_directory(tmp_path):
    directory = tmp_path / "it's a $directory"
    directory.mkdir()
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/body.stan").write_text(SOURCE)
    (directory / "a b.stan").write_text("#include body.stan")
    flags = [f"--include-paths=/nowhere,{tmp_path}/parts", "--O1", "--name=named"]
    library = bridgestan.compile_model(directory / "a b.stan", stanc_args=flags, make_args=["STAN_THREADS=false"])
    copy = shutil.copy(library, tmp_path / "renamed.so")
    shutil.rmtree(directory)
    shutil.rmtree(tmp_path / "parts")
    assert copy.stat().st_size < 50_000
    assert compute_gradient(copy) == 3
    assert StanModel(copy, warn=False).name() == "named"


def test_a_changed_include_is_noticed_and_a_loaded_library_is_not_disturbed(compile_source, tmp_path):
    (tmp_path / "body.stan").write_text(SOURCE)
    library = compile_source("#include body.stan")
    assert compute_gradient(library) == 3
    (tmp_path / "body.stan").write_text(SOURCE.replace("3", "4"))
    bridgestan.compile_model(tmp_path / "program.stan")
    assert compute_gradient(library) == 3
    assert compute_gradient_in_subprocess(library).stdout == "4.0\n"


def test_a_library_reports_a_missing_ppc(ppc, compile_source, tmp_path, monkeypatch):
    old, new = tmp_path / "old", tmp_path / "new"
    old.mkdir()
    for file in [ppc, *ppc.parent.glob("libppc*.so*")]:
        shutil.copy(file, old, follow_symlinks=False)
    subprocess.run([old / "ppc", "stand-in", "bridgestan", tmp_path / "home"], check=True)
    monkeypatch.setenv("BRIDGESTAN", os.fspath(tmp_path / "home"))
    library = compile_source(SOURCE)
    old.rename(new)

    assert f"program_model needs the ppc that compiled it: {old}" in compute_gradient_in_subprocess(library).stderr
    assert compute_gradient_in_subprocess(library, LD_LIBRARY_PATH=new).stdout == "3.0\n"
    with pytest.raises(RuntimeError, match="the ppc that wrote this directory no longer exists"):
        compile_source(SOURCE)
    subprocess.run([new / "ppc", "stand-in", "bridgestan", tmp_path / "home"], check=True)
    assert compute_gradient_in_subprocess(compile_source(SOURCE)).stdout == "3.0\n"


def test_a_later_format_is_rejected(compile_source):
    library = compile_source(SOURCE)
    library.write_bytes(library.read_bytes().replace(b"ppc program 1", b"ppc program 9"))
    with pytest.raises(RuntimeError, match="later version of ppc"):
        StanModel(library)


def test_another_tools_directory_is_not_modified(ppc, tmp_path):
    (tmp_path / "Makefile").write_text("theirs")
    result = subprocess.run([ppc, "stand-in", "bridgestan", tmp_path], capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert "holds something else" in result.stderr
    assert (tmp_path / "Makefile").read_text() == "theirs"
