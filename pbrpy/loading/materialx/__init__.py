"""Materials from MaterialX files, through the MaterialX library. See docs/loading.md."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pbrpy.loading.found import Found
from pbrpy.loading.materialx.baking import Recipe
from pbrpy.loading.materialx.building import build, files_of
from pbrpy.loading.materialx.excerpts import Excerpts
from pbrpy.loading.materialx.files import Files, Folder
from pbrpy.loading.materialx.graph import MAX_DEPTH, Graph, Use
from pbrpy.loading.materialx.inputs import Inputs
from pbrpy.loading.materialx.reading import (
    LOCK,
    definitions,
    library,
    parse,
    read_document,
    write_document,
)
from pbrpy.loading.materialx.surfaces import SURFACES
from pbrpy.loading.materialx.values import Pattern, Value
from pbrpy.loading.parameters import AnyMaterial

__all__ = ["LOCK", "MAX_DEPTH", "Folder", "definitions", "describe", "find", "find_in", "library"]
__all__ += ["Excerpts", "parse", "read_document", "write_document"]


def find(path: Path, root: Path, resolution: int | None) -> Iterator[Found]:
    return find_in(path, Folder(root), resolution)


def find_in(path: Path, store: Files, resolution: int | None) -> Iterator[Found]:
    """Each material node, or each surface shader if the file has no material node."""
    with LOCK:
        document, files = read_document(path, store)
        nodes = document.getMaterialNodes() or [
            node for node in document.getNodes() if node.getType() == "surfaceshader"
        ]
    excerpts = Excerpts(document)
    for node in nodes:
        with LOCK:
            found = describe(node, excerpts, path, store, files, resolution)
        yield found


def describe(
    node: Any,
    excerpts: Excerpts,
    path: Path,
    store: Files,
    files: list[Path],
    resolution: int | None,
) -> Found:
    """Hold `LOCK` while calling it."""
    mx = library()
    graph = Graph(path, store)
    name = node.getName()
    place = f"{path.name}, {name!r}"
    try:
        with np.errstate(all="ignore"):  # `Inputs` reports a NaN by name.
            shader = _surface_shader(node, graph) if node.getType() == "material" else node
            model, arguments = _arguments(shader, graph)
        recipe = None
        sources = [x.source for x in arguments.values() if isinstance(x, Value)]
        if baked := {x.input for x in sources if isinstance(x, Pattern)}:
            xml = write_document(excerpts.of(shader))
            recipe = Recipe(xml, shader.getNamePath(), graph.images_for(shader, baked), resolution)
        opener = store.opener(files_of(arguments, recipe))
    except (ValueError, OSError, LookupError, mx.Exception, mx.ExceptionFoundCycle) as error:
        return Found.failed(name, path, f"{place}: {error}", [*files, *graph.files])
    return Found(
        name,
        path,
        partial(build, place, model, arguments, recipe, opener, graph.has_wide_gamut),
        tuple(dict.fromkeys([*files, *graph.files])),
        tuple(dict.fromkeys(graph.notes)),
        tuple(dict.fromkeys(graph.unsupported)),
    )


def _arguments(shader: Any, graph: Graph) -> tuple[type[AnyMaterial], dict[str, Any]]:
    use = Use(shader)
    if shader.getCategory() not in SURFACES or use.definition is None:
        graph.note_files(use)
        raise ValueError(
            f"its surface shader is a {shader.getCategory()} node, "
            f"and pbrpy reads {', '.join(SURFACES)}"
        )
    inputs = Inputs(graph, use)
    model, translate = SURFACES[shader.getCategory()]
    parameters = translate(inputs)
    inputs.report_the_rest()
    arguments = inputs.arguments(parameters)
    graph.note_files(use)
    return model, arguments


def _surface_shader(material: Any, graph: Graph) -> Any:
    shader = None
    for port in material.getInputs():
        upstream = port.getConnectedNode()
        if port.getName() == "surfaceshader":
            shader = upstream
        elif upstream is not None:
            graph.unsupported.append(
                f"{port.getName()}: the {upstream.getCategory()} node {upstream.getName()!r}"
            )
            graph.note_files(Use(upstream))
    if shader is None:
        raise ValueError("it is connected to no surface shader")
    return shader
