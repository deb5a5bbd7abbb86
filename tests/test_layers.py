"""Imports form no cycle and follow the layers of docs/architecture.md, inside functions too."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pbrpy

ROOT = Path(__file__).parents[1]
TREES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_bytes()
    )
    for path in (ROOT / "pbrpy").rglob("*.py")
}


def is_within(module, package):
    return f"{module}.".startswith(f"{package}.")


def imports(nodes):
    """Pairs of the module that a statement names, and each module that it takes from there."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((name.name, name.name) for name in node.names if name.name in TREES)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            for name in node.names if node.module in TREES else ():
                inner = f"{node.module}.{name.name}"
                is_module = inner in TREES or inner in ("pbrpy._core", "pbrpy._gl")
                yield node.module, inner if is_module else node.module


def needs(module, nodes):
    """The modules imported, with the `__init__` of each package that is entered on the way."""
    targets = {target for _, target in imports(nodes)}
    entered = {
        x for x in TREES if not is_within(module, x) and any(is_within(t, x) for t in targets)
    }
    return (targets | entered) & TREES.keys()


GRAPH = {module: needs(module, ast.walk(tree)) for module, tree in TREES.items()}


def test_there_is_no_cycle():
    assert {f"pbrpy.{home}" for home in pbrpy._HOMES} <= GRAPH["pbrpy"]
    TopologicalSorter(GRAPH).prepare()


def test_no_module_is_entered_ahead_of_a_package_that_imports_it():
    """Python locks a module before it runs its package's `__init__`, so that too is a cycle.

    A thread that enters by the module could then deadlock with one that enters by the package.
    """
    loaded, pending = set(), {"pbrpy"}  # Whatever `import pbrpy` loads is complete beforehand.
    while pending:
        loaded |= pending
        pending = {x for module in pending for x in needs(module, TREES[module].body)} - loaded
    packages = {x for x in TREES.keys() - loaded if any(is_within(y, x) for y in GRAPH[x])}
    named = {module: {x for x, _ in imports(ast.walk(tree))} for module, tree in TREES.items()}
    named["pbrpy"] = {f"pbrpy.{home}" for home in pbrpy._HOMES}
    assert "pbrpy.images" in packages
    assert not [
        f"{module} must import {name} through {package}"
        for module, names in named.items()
        for name in names
        for package in packages
        if name.startswith(f"{package}.") and not is_within(module, package)
    ]


def test_imports_point_down():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    section = page.partition("## Layers")[2].partition("\n## ")[0]
    cells = (row.split("|")[2] for row in section.splitlines() if row.startswith("|"))
    layers = [name for cell in cells for name in re.findall(r"`(\w+)`", cell)]
    layers += ["__main__"]

    def height(module):
        return layers.index(module.split(".")[1])

    inner = TREES.keys() - {"pbrpy"}
    assert {module.split(".")[1] for module in inner} == set(layers)
    assert not [(x, y) for x in inner for y in GRAPH[x] & inner if height(y) > height(x)]
