"""Imports point down the layers that docs/architecture.md lists, inside functions too."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]

# Methods that hand over to a higher layer when they are called.
UPWARD = {
    ("_base.pictured", "notebook"),  # _repr_mimebundle_
    ("models.model", "export"),  # to_source
    ("models.model", "fitting"),  # jacobian
    ("models.material", "loading"),  # save and load
    ("meshes.scene", "rendering"),  # checks its cameras and lights
}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and f"{node.module}.".startswith("pbrpy."):
            yield from (f"{node.module}.{name.name}".removeprefix("pbrpy.") for name in node.names)


def test_imports_point_down():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    section = page.partition("## Layers")[2].partition("\n## ")[0]
    cells = (row.split("|")[2] for row in section.splitlines() if row.startswith("|"))
    layers = [name for cell in cells for name in re.findall(r"`([\w.]+)`", cell)]

    def layer_of(name):
        return max((x for x in layers if f"{name}.".startswith(f"{x}.")), key=len, default=None)

    upward = set()
    for path in (ROOT / "pbrpy").rglob("*.py"):
        module = ".".join(path.relative_to(ROOT / "pbrpy").with_suffix("").parts)
        if module not in ("__init__", "__main__"):
            assert layer_of(module), f"docs/architecture.md has no layer for {module}"
            above = layers[layers.index(layer_of(module)) + 1 :]
            upward |= {(module, x) for x in map(layer_of, imported_by(path)) if x in above}
    assert upward == UPWARD
