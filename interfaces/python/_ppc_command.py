"""The wheel's `ppc` command. It is outside the package so that it does not wait for NumPy to load."""

import os
import signal
import sys


def main() -> None:
    # Python ignores these, and the executed program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(os.path.join(os.path.dirname(__file__), "ppc", "bin", "ppc"), ["ppc", *sys.argv[1:]])
