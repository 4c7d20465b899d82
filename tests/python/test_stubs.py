"""mypy checks the package against the stubs. This checks the stubs against the module, which stubtest cannot read."""

import ast
import re
from pathlib import Path

from ppc import _native

SIMPLE_TYPES = {"str", "bytes", "int", "float", "bool", "None", "Values", "Program", "Functions", "Model", "Posterior"}


def get_simple_type(annotation):
    """The module knows its simple types exactly, and others only roughly."""
    text = ast.unparse(annotation).removeprefix("ppc._native.") if annotation else None
    return text if text in SIMPLE_TYPES else None


def get_signature(function):
    arguments = [*function.args.posonlyargs, *function.args.args]
    return [get_simple_type(argument.annotation) for argument in arguments], get_simple_type(function.returns)


def check(stubs, owner):
    declared = {getattr(node, "name", None) or node.target.id: node for node in stubs if not is_import(node)}
    public = [name for name in declared if not name.startswith("_")]
    assert sorted(public) == sorted(name for name in vars(owner) if not name.startswith("_"))
    for name in public:
        node, actual = declared[name], getattr(owner, name)
        if isinstance(node, ast.ClassDef):
            check(node.body, actual)
        elif isinstance(node, ast.FunctionDef):
            [(signature, *_)] = actual.__nb_signature__
            assert get_signature(node) == get_signature(
                ast.parse(re.sub(r"\\=?\d+", "...", signature) + ": ...").body[0]
            ), name


def is_import(node):
    return isinstance(node, (ast.Import, ast.ImportFrom))


def test_the_stubs_match_the_module():
    check(ast.parse(Path(_native.__file__).with_name("_native.pyi").read_text()).body, _native)
