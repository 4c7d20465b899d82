#!/usr/bin/env python3
"""Check that every #include points down the layers of docs/architecture.md."""

from __future__ import annotations

import re
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]

# A layer may include those after it in its stack. A file belongs to the longest entry that its path starts with.
COMMANDS = ["interfaces/cli", "interfaces/bridgestan", "interfaces/cmdstan", "interfaces/console"]
COMPILER = ["lint", "analysis", "factors", "codegen", "passes", "lower", "autodiff", "ir", "derive", "tree", "frontend"]
LIBRARY = [
    *(f"runtime/{name}" for name in ("checks", "report", "driver", "storage", "optimize", "diagnostics", "mcmc")),
    *("runtime/model", "runtime/transform", "runtime/data", "runtime", "compiler/pipeline"),
    *(f"compiler/{name}" for name in COMPILER),
    "stdlib",
    "support",
]
STACKS = [COMMANDS, ["interfaces/c"], ["interfaces/python"], LIBRARY, ["include"]]
# These work on a `Density`, and must not reach a model even through a public header.
MODEL_INDEPENDENT_LAYERS = {"runtime/optimize", "runtime/diagnostics", "runtime/mcmc"}
MODEL_PATHS = ("runtime/model/", "runtime/data/", "compiler/", "include/ppc/model.h", "include/ppc/evaluator.h")


def get_layer(path: str) -> str | None:
    if path.startswith("compiler/pipeline."):
        return "compiler/pipeline"
    layers = (layer for stack in STACKS for layer in stack if path.startswith(f"{layer}/"))
    return max(layers, key=len, default=None)


def read_includes(file: Path) -> list[str]:
    """Returns the included paths, with those of public headers relative to the root."""
    headers = re.findall(r'^#include [<"](.+)[>"]', file.read_text(), re.MULTILINE)
    return [f"include/{header}" if header.startswith("ppc/") else header for header in headers]


def find_reachable(path: str, includes: dict[str, list[str]]) -> set[str]:
    reachable: set[str] = set()
    pending = list(includes[path])
    while pending:
        if (header := pending.pop()) not in reachable:
            reachable.add(header)
            pending += includes.get(header, [])
    return reachable


def may_include(layer: str, header: str) -> bool:
    if header.startswith("llvm/") and header != "llvm/Support/xxhash.h":
        return layer == "compiler/codegen"
    target = get_layer(header)
    if target in (None, "include"):  # None is the generated parser, or a dependency.
        return True
    stack = next(stack for stack in STACKS if layer in stack)
    return target in stack[stack.index(layer) :]


def main() -> int:
    includes = {
        file.relative_to(ROOT).as_posix(): read_includes(file)
        for directory in ("include", "interfaces", "runtime", "compiler", "stdlib", "support")
        for pattern in ("*.h", "*.c", "*.cpp")
        for file in sorted((ROOT / directory).rglob(pattern))
    }
    errors = []
    for path, headers in includes.items():
        if (layer := get_layer(path)) is None:
            errors.append(f"{path}: error: its directory is in no layer")
            continue
        forbidden = {header for header in headers if not may_include(layer, header)}
        if layer in MODEL_INDEPENDENT_LAYERS:
            forbidden |= {header for header in find_reachable(path, includes) if header.startswith(MODEL_PATHS)}
        errors += [f"{path}: error: {layer} may not depend on {header}" for header in sorted(forbidden)]
    for error in errors:
        print(error, file=sys.stderr)
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
