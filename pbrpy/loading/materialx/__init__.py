"""Materials from MaterialX files, through the MaterialX library. See docs/loading.md."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pbrpy.loading.found import Found
from pbrpy.loading.materialx.building import build
from pbrpy.loading.materialx.files import Files, Folder
from pbrpy.loading.materialx.graph import Graph, Use
from pbrpy.loading.materialx.inputs import Inputs
from pbrpy.loading.materialx.reading import LOCK, library, read_document
from pbrpy.loading.materialx.surfaces import SURFACES
from pbrpy.loading.materialx.textures import Map
from pbrpy.loading.parameters import AnyMaterial


def find(path: Path, root: Path) -> Iterator[Found]:
    return find_in(path, Folder(root))


def find_in(path: Path, store: Files) -> Iterator[Found]:
    """Each material node, or each surface shader if the file has no material node."""
    with LOCK:
        document, files = read_document(path, store)
        nodes = document.getMaterialNodes() or [
            node for node in document.getNodes() if node.getType() == "surfaceshader"
        ]
    for node in nodes:
        with LOCK:
            found = _describe(node, path, store, files)
        yield found


def _describe(node: Any, path: Path, store: Files, files: list[Path]) -> Found:
    mx = library()
    graph = Graph(path, store)
    name = node.getName()
    place = f"{path.name}, {name!r}"
    try:
        with np.errstate(all="ignore"):  # `Inputs` reports a NaN by name.
            model, arguments = _arguments(node, graph)
        opener = store.opener([x.image.path for x in arguments.values() if isinstance(x, Map)])
    except (ValueError, OSError, LookupError, mx.Exception, mx.ExceptionFoundCycle) as error:
        return Found.failed(name, path, f"{place}: {error}", [*files, *graph.files])
    return Found(
        name,
        path,
        partial(build, place, model, arguments, opener, graph.has_wide_gamut),
        tuple(dict.fromkeys([*files, *graph.files])),
        tuple(dict.fromkeys(graph.notes)),
        tuple(dict.fromkeys(graph.unsupported)),
    )


def _arguments(node: Any, graph: Graph) -> tuple[type[AnyMaterial], dict[str, Any]]:
    shader = _surface_shader(node, graph) if node.getType() == "material" else node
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
