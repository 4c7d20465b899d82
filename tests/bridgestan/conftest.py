import os
import shutil
import subprocess
from pathlib import Path

import bridgestan
import pytest

BUILD = Path(__file__).parents[2] / "build"


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """The stand-in, with make as the only program on the path."""
    directory = tmp_path_factory.mktemp("stand-in")
    subprocess.run([BUILD / "ppc", "stand-in", "bridgestan", directory / "home"], check=True)
    (directory / "make").symlink_to(shutil.which("make"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", os.fspath(directory))
        patch.setenv("BRIDGESTAN", os.fspath(directory / "home"))
        yield directory / "home"


@pytest.fixture
def compile_source(tmp_path):
    def compile_source(source, name="program", **arguments):
        file = tmp_path / f"{name}.stan"
        file.write_text(source)
        return bridgestan.compile_model(file, **arguments)

    return compile_source


@pytest.fixture
def ppc():
    return BUILD / "ppc"
