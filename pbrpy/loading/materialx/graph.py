"""Follows a MaterialX graph upstream to find its images, and folds it if it needs no baking."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from pbrpy.loading import udim
from pbrpy.loading.maps import ColorSpace
from pbrpy.loading.materialx import values
from pbrpy.loading.materialx.color_spaces import LINEAR, SRGB, conversion
from pbrpy.loading.materialx.files import Files
from pbrpy.loading.materialx.generator import PROPERTY_READERS
from pbrpy.loading.materialx.nodes import NODES
from pbrpy.loading.materialx.reading import definitions
from pbrpy.loading.materialx.textures import placement
from pbrpy.loading.materialx.values import Coordinates, Image, UnsupportedError, Value, constant
from pbrpy.textures.texture import Texture

MAX_DEPTH = 64
MAX_STEPS = 20_000

# Directions are followed in tangent space.
GEOMETRY = {"Tworld": (1, 0, 0), "Bworld": (0, 1, 0), "Nworld": (0, 0, 1)}

_UV_SETS = 256
_WIDTHS = {"float": 1, "integer": 1, "boolean": 1, "vector2": 2, "color3": 3, "vector3": 3}
_WIDTHS |= {"color4": 4, "vector4": 4, "matrix33": 9, "matrix44": 16}
_WRAPS = {"periodic": "repeat", "repeat": "repeat", "clamp": "clamp", "mirror": "mirror"}

# By node and output: its value, or what is unsupported about it.
_Results = dict[tuple[str, str], Value | UnsupportedError]


@dataclass(eq=False)
class Use:
    """A node in use. `caller` is the node whose implementation holds it, if any."""

    node: Any
    caller: "Use | None" = None
    given: dict[str, Value] = field(default_factory=dict)
    results: _Results = field(default_factory=dict)
    """Of the nodes in its implementation."""

    def __post_init__(self) -> None:
        self.definition = self.node.getNodeDef() or _nearest_definition(self.node)


def _nearest_definition(node: Any) -> Any:
    """The library matches no definition to a node that has an input of the wrong name or type."""
    matches = definitions().getMatchingNodeDefs(node.getCategory())
    return next((match for match in matches if match.getType() == node.getType()), None)


class Graph:
    """Evaluates the inputs of one material, and keeps the record of doing so."""

    def __init__(self, path: Path, store: Files) -> None:
        self._path, self._store = path, store
        self.files: list[Path] = []
        self.images: dict[str, Image] = {}  # by the name path of the input that names each
        self.notes: list[str] = []
        self.unsupported: list[str] = []
        self._results: _Results = {}
        self._depth = self._steps = 0
        self.has_wide_gamut = self._wants_direction = False

    def direction(self, use: Use, name: str) -> Value:
        """`value`, in tangent space. For any other purpose, the surface's normal is no constant."""
        results, self._results, self._wants_direction = self._results, {}, True
        try:
            return self.value(use, name)
        finally:
            self._results, self._wants_direction = results, False

    def value(self, use: Use, name: str) -> Value:
        """The value of a node's input."""
        if name in use.given:
            return use.given[name]
        port, owner = self.port(use, name)
        if port is None:
            raise UnsupportedError(f"a {use.node.getCategory()} node without the input {name!r}")
        return self._port_value(port, owner)

    def port(self, use: Use, name: str) -> tuple[Any, Use | None]:
        """The element that sets an input, through any interfaces, and the caller that it is in."""
        port, caller = use.node.getInput(name), use.caller
        if port is not None and port.hasInterfaceName():
            if caller is not None:
                interface = port.getInterfaceName()
                return (port, caller) if interface in caller.given else self.port(caller, interface)
            port = port.getInterfaceInput()
        if port is None or not (port.hasValueString() or is_connected(port)):
            return use.definition and use.definition.getActiveInput(name), None
        return port, caller

    def images_for(self, shader: Any, inputs: Iterable[str]) -> dict[str, Image]:
        """Those that these inputs read. One that only a layer that is off reads may be missing."""
        graph, use = Graph(self._path, self._store), Use(shader)
        for name in sorted(inputs):
            with suppress(UnsupportedError), np.errstate(all="ignore"):
                graph.value(use, name)
        return graph.images

    def note_files(self, use: Use) -> None:
        """Records the images upstream of a node that is not used, which belong to this material."""
        for port in use.node.getInputs():
            with suppress(UnsupportedError, OSError):
                if port.getType() == "filename":
                    self._file(use, port.getName())
                elif is_connected(port):
                    self.value(use, port.getName())

    def _port_value(self, port: Any, caller: Use | None) -> Value:
        if caller is not None and port.hasInterfaceName():
            return self.value(caller, port.getInterfaceName())
        if is_connected(port):
            self._depth += 1
            self._steps += 1
            try:
                if self._depth > MAX_DEPTH or self._steps > MAX_STEPS:
                    raise ValueError(
                        f"its graph has a cycle, or is over {MAX_DEPTH} nodes deep "
                        f"or {MAX_STEPS:,} links large, at {port.getNamePath()!r}"
                    )
                return self._upstream(port, caller)
            finally:
                self._depth -= 1
        if geometry := port.getAttribute("defaultgeomprop"):
            if geometry in GEOMETRY:
                return constant(GEOMETRY[geometry])
            if geometry == "UV0":
                return values.variables(Coordinates(), 2)
            raise UnsupportedError(f"the geometric property {geometry}")
        return self._literal(port)

    def _upstream(self, port: Any, caller: Use | None) -> Value:
        output = port.getConnectedOutput() if port.getNodeGraphString() else None
        if output is not None:
            return self._port_value(output, caller)
        node = port.getConnectedNode()
        if node is None:
            target = port.getNodeName() or port.getNodeGraphString() or port.getOutputString()
            raise ValueError(f"{port.getNamePath()!r} is connected to {target!r}, which is missing")
        results = self._results if caller is None else caller.results
        key = (node.getNamePath(), port.getOutputString())
        if key not in results:
            use = Use(node, caller)
            try:
                results[key] = self._evaluate(use, port.getOutputString())
            except UnsupportedError as error:
                self.note_files(use)
                results[key] = error.with_traceback(None)
        if isinstance(result := results[key], UnsupportedError):
            raise type(result)(*result.args)
        return result

    def _evaluate(self, use: Use, output: str) -> Value:
        node, category = use.node, use.node.getCategory()
        width = _WIDTHS.get(node.getType())
        if category in NODES and width:
            return values.resize(NODES[category](lambda name: self.value(use, name)), width)
        if category == "convert" and width:
            return values.resize(self.value(use, "in"), width)
        if category == "image" and width:
            return self._image(use, width)
        if category in ("separate2", "separate3", "separate4"):
            index = max("rgba".find(output[-1:]), "xyzw".find(output[-1:]))
            return values.component(self.value(use, "in"), constant(index))
        if category == "texcoord" and width:
            index = values.index(self.value(use, "index"), "index", _UV_SETS)
            return values.resize(values.variables(Coordinates(index), 2), width)
        if category in ("tangent", "bitangent", "normal") and self._wants_direction:
            return constant(GEOMETRY[f"{category[0].upper()}world"])
        if category in PROPERTY_READERS and width:
            if width == 2:
                return values.variables(Coordinates(), 2)
            self.notes.append(f"the {category} node {node.getName()!r} gives its default")
            return self.value(use, PROPERTY_READERS[category])
        return self._expand(use, output)

    def _expand(self, use: Use, output: str) -> Value:
        """Evaluates a node that is itself made of nodes."""
        label = f"the {use.node.getCategory()} node {use.node.getName()!r}"
        graph = use.definition and use.definition.getImplementation()
        if not graph or graph.getCategory() != "nodegraph" or not graph.getOutputs():
            raise UnsupportedError(label)
        return self._port_value(graph.getOutput(output) or graph.getOutputs()[0], use)

    def _literal(self, port: Any) -> Value:
        text, kind = port.getValueString(), port.getType()
        if kind not in _WIDTHS or not text:
            raise UnsupportedError(f"the {kind} input {port.getName()!r}")
        try:
            parts = text.replace("true", "1").replace("false", "0").replace(",", " ").split()
            value = constant([float(part) for part in parts])
            if len(parts) not in (1, _WIDTHS[kind]):
                raise ValueError
        except ValueError:
            raise ValueError(f"{port.getNamePath()!r} must be a {kind}, not {text!r}") from None
        value = values.resize(value, _WIDTHS[kind])
        if unit := definitions().getUnitDef("UD_stdlib_distance").getUnit(port.getUnit()):
            value = values.multiply(value, constant(float(unit.getAttribute("scale"))))
        is_standard = port.getDocument() is definitions()  # == would compare every element.
        if kind.startswith("color") and not is_standard:
            return self._to_linear(value, port.getActiveColorSpace())
        return value

    def _to_linear(self, color: Value, space: str) -> Value:
        """Converts a constant with the library's own graph for its space."""
        if not space or space.lower() in LINEAR:
            return color
        graph = conversion(space)
        if graph is None:
            self.unsupported.append(f"the colour space {space!r}, taken as linear Rec.709")
            return color
        use = Use(graph.getNodes()[0], given={"in": values.resize(color, 3)})
        converted = self._port_value(graph.getOutputs()[0], use)
        self.has_wide_gamut |= bool(re.search("aces|ap1|p3|adobe|2020", graph.getName()))
        return constant([*converted.bias, *color.bias[3:]])

    def _text(self, use: Use, name: str) -> str:
        port, _ = self.port(use, name)
        return "" if port is None else str(port.getValueString())

    def _file(self, use: Use, name: str) -> Image | None:
        """The image that an input names, not yet placed."""
        port, _ = self.port(use, name)
        if port is None or not port.getValueString():
            return None
        if port.getNamePath() in self.images and use.node.getCategory() != "image":
            return self.images[port.getNamePath()]
        reference = port.getResolvedValueString()
        base = Path(port.getActiveSourceUri() or self._path).parent
        path = self._store.resolve(reference, base)
        tiles = {}
        if udim.is_tiled(path.name):
            names = udim.tiles_among(path, self._store.names(path.parent))
            tiles = {tile: self._store.resolve(x, path.parent) for tile, x in names.items()}
        is_color = use.node.getType().startswith("color")
        space = self._image_space(port, path) if is_color else "linear"
        options = (("color_space", "linear" if isinstance(space, ColorSpace) else space),)
        matrix = space if isinstance(space, ColorSpace) else None
        image = self.images[port.getNamePath()] = Image(path, options, matrix, (*tiles.items(),))
        self.files += image.files
        return image

    def _image(self, use: Use, width: int) -> Value:
        image = self._file(use, "file")
        if image is None:
            return self.value(use, "default")
        for name in ("layer", "framerange"):
            if self._text(use, name):
                self.unsupported.append(f"the {name} of {image.path.name!r}")
        coordinates = values.resize(self.value(use, "texcoord"), 2)
        modes = [self._text(use, f"{axis}addressmode") for axis in "uv"]
        if image.tiles:
            left, bottom, *counts = udim.layout_of(dict(image.tiles))
            coordinates = values.subtract(coordinates, constant((left, bottom)))
            coordinates, modes = values.divide(coordinates, constant(counts)), ["periodic"] * 2
        if not _WRAPS.keys() >= {*modes}:
            if coordinates.bias.any() or not np.array_equal(coordinates.weights, np.eye(2, 4)):
                raise UnsupportedError("a constant border")
            self.notes.append(f"{image.path.name} is clamped outside the unit square")
        options = {
            **placement(coordinates),
            "wrap": tuple(_WRAPS.get(mode, "clamp") for mode in modes),
            "filter": "nearest" if self._text(use, "filtertype") == "closest" else "linear",
        }
        image = image._replace(options=(*image.options, *options.items()))
        if width == 4 and not self.open(image.files[0]).has_alpha:
            return values.resize(values.variables(image, 3), 4)
        return values.variables(image, width)

    def open(self, path: Path) -> Texture:
        return self._store.opener([path])([path])[path]

    def _image_space(self, port: Any, path: Path) -> str | ColorSpace | None:
        space = port.getActiveColorSpace().lower()
        if not space:
            return None
        if space in LINEAR or space in SRGB:
            return "linear" if space in LINEAR else "srgb"
        if conversion(space):
            # Each space is a curve, then a matrix that keeps greys.
            colors = (*np.eye(3), np.full(3, 0.5))
            *columns, grey = (self._to_linear(constant(x), space).bias for x in colors)
            gamma = None if space.startswith("srgb") else round(-float(np.log2(grey[1])), 3)
            return ColorSpace(gamma, tuple(map(tuple, np.transpose(columns).tolist())))
        is_linear = space.startswith(("lin_", "aces"))
        taken = "linear Rec.709" if is_linear else "sRGB"
        self.unsupported.append(f"the colour space {space!r} of {path.name!r}, taken as {taken}")
        return "linear" if is_linear else "srgb"


def is_connected(port: Any) -> bool:
    return bool(port.getNodeName() or port.getNodeGraphString() or port.getOutputString())
