import re
import shutil
from pathlib import Path

import ppc

ROOT = Path(__file__).parents[2]


def test_the_manuals_examples_run(python, tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    assert len(blocks) > 3
    python("\n".join(["import warnings; warnings.simplefilter('error', UserWarning)", *blocks]))
    assert (tmp_path / "report.html").exists()


def test_the_dask_example_uses_separate_processes(python, tmp_path):
    shutil.copy(ROOT / "examples/python/on_dask.py", tmp_path)
    assert python("""
        import os
        from dask.distributed import Client, LocalCluster
        import on_dask

        if __name__ == "__main__":
            cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
            with cluster, Client(cluster) as client:
                print(len({os.getpid(), *client.run(os.getpid).values()}))
                fit = on_dask.sample_chains(client)
                print([chain.id for chain in fit.chains], fit.ok, 0.8 < on_dask.coverage(client, 100) < 0.98)
    """).splitlines() == ["3", "[1, 2, 3, 4] True True"]


def test_the_command_is_of_the_same_version(command):
    assert ppc.__version__ in command("--version")
