"""GLSL for a shader's inputs, from MaterialX's own generator. It runs in another process."""

import importlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pbrpy.loading.materialx.color_spaces import library_name
from pbrpy.loading.materialx.reading import definitions, library

# Nodes that read a mesh's own data, and the input that gives their value where it has none.
PROPERTY_READERS = {"geompropvalue": "default", "UsdPrimvarReader": "fallback"}
PROPERTY_READERS["geompropvalueuniform"] = "default"


class Generated(NamedTuple):
    """`samplers` has the name path of the input that names each one's file, or ""."""

    source: str
    samplers: dict[str, str]


def generate(
    xml: str, shader: str, inputs: Sequence[str], files: Sequence[str]
) -> dict[str, Generated | str]:
    """For each input of the node `shader`, its code or why there is none.

    files: the name paths of the inputs whose images will be given, as linear values.
    """
    mx = library()
    document = mx.createDocument()
    mx.readFromXmlString(document, xml)
    _prepare(document, {path: str(index) for index, path in enumerate(files)})
    document.setDataLibrary(definitions())
    results: dict[str, Generated | str] = {}
    for name in inputs:
        try:
            source, samplers = _generate(document.getDescendant(shader), name)
        except Exception as error:  # The binding has no common base for the library's.
            results[name] = str(error).strip().partition("\n")[0]
        else:
            paths = {x: files[int(value)] if value else "" for x, value in samplers.items()}
            results[name] = Generated(source, paths)
    return results


def _prepare(document: Any, files: Mapping[str, str]) -> None:
    # A document's own source code could name any file, and loop for ever.
    for implementation in document.getImplementations():
        if implementation.hasAttribute("file") or implementation.hasAttribute("sourcecode"):
            document.removeChild(implementation.getName())
    for element in list(document.traverseTree()):
        element.removeAttribute("fileprefix")
        if element.hasColorSpace():
            element.setColorSpace(library_name(element.getColorSpace()))
        if element.getAttribute("type") == "filename" and element.hasAttribute("value"):
            element.setAttribute("value", files.get(element.getNamePath(), ""))
            element.setColorSpace("lin_rec709")
    for node in [x for x in document.traverseTree() if x.getCategory() in PROPERTY_READERS]:
        kept = PROPERTY_READERS[node.getCategory()]
        is_uv = node.getType() == "vector2"
        for port in node.getInputs():
            if port.getName() == kept and not is_uv:
                port.setName("value")
            else:
                node.removeInput(port.getName())
        node.setCategory("texcoord" if is_uv else "constant")
        node.removeAttribute("nodedef")


def _generate(shader: Any, name: str) -> tuple[str, dict[str, str]]:
    mx = library()
    common = importlib.import_module("MaterialX.PyMaterialXGenShader")
    generator = importlib.import_module("MaterialX.PyMaterialXGenGlsl").GlslShaderGenerator.create()
    colors = common.DefaultColorManagementSystem.create(generator.getTarget())
    colors.loadLibrary(definitions())
    generator.setColorManagementSystem(colors)
    units = common.UnitSystem.create(generator.getTarget())
    units.loadLibrary(definitions())
    converters = mx.UnitConverterRegistry.create()
    for kind in map(definitions().getUnitTypeDef, ("distance", "angle")):
        converters.addUnitConverter(kind, mx.LinearUnitConverter.create(kind))
    units.setUnitConverterRegistry(converters)
    generator.setUnitSystem(units)
    context = common.GenContext(generator)
    context.registerSourceCodeSearchPath(mx.getDefaultDataSearchPath())
    options = context.getOptions()
    options.targetColorSpaceOverride, options.targetDistanceUnit = "lin_rec709", "meter"

    # Files connect a float to a colour, so the type is the one upstream.
    port, graph = shader.getInput(name), shader.getParent()
    upstream = port.getConnectedOutput() or port.getConnectedNode() or port
    kind = port.getType() if upstream.getType() == "multioutput" else upstream.getType()
    node = graph.addNode("dot", graph.createValidChildName("pbr_input"), kind)
    link = node.addInput("in", kind)
    for attribute in "nodename", "nodegraph", "output", "interfacename":
        if port.hasAttribute(attribute):
            link.setAttribute(attribute, port.getAttribute(attribute))
    output = graph.addOutput(graph.createValidChildName("pbr_output"), kind)
    output.setConnectedNode(node)
    try:
        generated = generator.generate("pattern", output, context)
    finally:
        graph.removeChild(output.getName())
        graph.removeChild(node.getName())
    stage = generated.getStage("pixel")
    uniforms = stage.getUniformBlock("PublicUniforms")
    files = [x for x in map(uniforms.__getitem__, range(uniforms.size())) if _is_file(x)]
    return stage.getSourceCode(), {x.getVariable(): x.getValueString() for x in files}


def _is_file(uniform: Any) -> bool:
    return bool(uniform.getType().getName() == "filename")
