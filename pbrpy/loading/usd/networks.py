"""A USD material as a MaterialX document, whose library defines UsdPreviewSurface's nodes too."""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pbrpy.loading import udim
from pbrpy.loading.materialx import MAX_DEPTH, definitions, library, write_document
from pbrpy.loading.usd.layers import ORIGIN, Layers, pxr
from pbrpy.loading.usd.packages import Packages

_DEFINITIONS = {"UsdPreviewSurface": "ND_UsdPreviewSurface_surfaceshader"}
_DEFINITIONS |= {
    f"UsdPrimvarReader_{usd}": f"ND_UsdPrimvarReader_{own}"
    for usd, own in {"float2": "vector2", "float3": "vector3", "float4": "vector4"}.items()
}
_PRIMVAR_INPUTS = {"UsdPrimvarReader": "varname", "geompropvalue": "geomprop"}
_WRAPS = {"black": "constant", "clamp": "clamp", "mirror": "mirror"}
_COLOR_SPACES = {"raw": "lin_rec709", "sRGB": "srgb_texture"}
_COLOR_INPUTS = "diffuseColor", "base_color"


class Network(NamedTuple):
    """`xml` holds the material or shader `node`. If it is empty, `error` says why.

    uv_sets, colors: the primvars that its sets of UVs and its base colour come from.
    """

    name: str
    xml: str = ""
    node: str = ""
    uv_sets: tuple[str, ...] = ()
    colors: str = ""
    files: tuple[Path, ...] = ()
    unsupported: tuple[str, ...] = ()
    error: str = ""
    leaves_root: bool = False


class _RefusedError(Exception):
    pass


def translate(prim: Any, time: Any, layers: Layers, store: Packages) -> Network:
    try:
        return _Translator(time, layers, store).network(prim)
    except (_RefusedError, ValueError) as error:
        is_refused = isinstance(error, _RefusedError)
        return Network(prim.GetName(), error=str(error), leaves_root=is_refused)


class _Translator:
    def __init__(self, time: Any, layers: Layers, store: Packages) -> None:
        self._time, self._layers, self._store = time, layers, store
        self._document = library().createDocument()
        self._nodes: dict[Any, Any] = {}
        self._uv_sets: list[str] = []
        self._colors = ""
        self._files: list[Path] = []
        self._unsupported: list[str] = []

    def network(self, prim: Any) -> Network:
        """MaterialX comes before the preview that stands in for it."""
        material, origin = pxr("UsdShade").Material(prim), prim.GetAttribute(ORIGIN)
        if origin and len(origin.Get() or ()) == 2 and origin.Get()[0] in self._layers.documents:
            node = self._from_file(material, *origin.Get())
        else:
            shaders = (material.ComputeSurfaceSource(context)[0] for context in ("mtlx", ""))
            shader = next((x for x in shaders if x and _definition(x)), None)
            if shader is None:
                raise ValueError("it has neither a UsdPreviewSurface nor a MaterialX surface")
            node = self._node(shader, 0)
            if material.ComputeDisplacementSource("mtlx")[0].GetPath() not in (
                shader.GetPath(),
                material.ComputeSurfaceSource()[0].GetPath(),
                pxr("Sdf").Path(),
            ):
                self._unsupported.append("displacement")
        return Network(
            prim.GetName(),
            write_document(self._document),
            node.getName(),
            tuple(self._uv_sets),
            self._colors,
            tuple(map(self._store.on_disk, self._files)),
            tuple(self._unsupported),
        )

    def _from_file(self, material: Any, file: str, name: str) -> Any:
        excerpts = self._layers.documents[file]
        original = excerpts.document
        self._document = excerpts.of(original.getNode(name))
        node = self._document.getNode(name)
        shader = node.getConnectedNode("surfaceshader")
        for port in self._document.traverseTree():
            if port.getAttribute("type") == "filename" and port.getAttribute("value"):
                element = original.getDescendant(port.getNamePath())
                base = Path(element.getActiveSourceUri()).parent
                port.setFilePrefix("")
                port.setValueString(self._file(element.getResolvedValueString(), base))
        if shader and (definition := original.getDescendant(shader.getNamePath()).getNodeDef()):
            self._set_inputs(shader, definition, material, 0)
        return node

    def _file(self, reference: str, base: Path) -> str:
        """An image that is missing costs only itself."""
        try:
            path = self._layers.locate(reference, base)
        except ValueError as error:
            raise _RefusedError(error) from None
        files = [path]
        if udim.is_tiled(path.name):
            tiles = udim.tiles_among(path, self._store.names(path.parent))
            files = [path.with_name(name) for name in tiles.values()] or files
        self._files += files
        if self._store.exists(files[0]):
            return str(path)
        self._unsupported.append(f"{reference!r}, which is missing")
        return ""

    def _value(self, shader: Any, name: str) -> Any:
        port = shader.GetInput(name)
        attributes = port.GetValueProducingAttributes() if port else ()
        return attributes[0].Get(self._time) if attributes else None

    def _node(self, shader: Any, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise ValueError(f"its network is over {MAX_DEPTH} nodes deep")
        if shader.GetPath() in self._nodes:
            return self._nodes[shader.GetPath()]
        definition = _definition(shader)
        category = definition.getNodeString()
        # USD names a shader after its definition, which would then hide it.
        name = self._document.createValidChildName(shader.GetPrim().GetName().removeprefix("ND_"))
        if category in _PRIMVAR_INPUTS and definition.getType() == "vector2":
            primvar = str(self._value(shader, _PRIMVAR_INPUTS[category]) or "st")
            self._uv_sets += [primvar] * (primvar not in self._uv_sets)
            node = self._document.addNode("texcoord", name, "vector2")
            node.addInput("index", "integer").setValueString(str(self._uv_sets.index(primvar)))
            return self._nodes.setdefault(shader.GetPath(), node)
        node = self._nodes[shader.GetPath()] = self._document.addNodeInstance(definition, name)
        self._set_inputs(node, definition, shader, depth)
        if category == "UsdUVTexture":
            self._complete_texture(node, shader)
        return node

    def _set_inputs(self, node: Any, definition: Any, shader: Any, depth: int) -> None:
        for given in shader.GetInputs():
            name, attributes = given.GetBaseName(), given.GetValueProducingAttributes()
            declared = definition.getActiveInput(name)
            if declared is None or not attributes:
                continue
            source = attributes[0]
            if source.GetName().startswith("outputs:"):
                settings = self._link(name, source, depth)
            elif (value := source.Get(self._time)) is not None:
                settings = {"value": self._text(value, declared)}
                settings |= {"colorspace": space} if (space := source.GetColorSpace()) else {}
            else:
                continue
            if settings:
                node.removeInput(name)
                port = node.addInput(name, declared.getType())
                for attribute, text in settings.items():
                    port.setAttribute(attribute, text)

    def _link(self, name: str, output: Any, depth: int) -> dict[str, str]:
        shader = pxr("UsdShade").Shader(output.GetPrim())
        definition = _definition(shader)
        if definition is None:
            self._unsupported.append(f"{name}: the {shader.GetShaderId()} shader")
            return {}
        primvar_input = _PRIMVAR_INPUTS.get(definition.getNodeString())
        if primvar_input and name in _COLOR_INPUTS and not depth:
            self._colors = str(self._value(shader, primvar_input) or "displayColor")
            return {"value": "1, 1, 1"}
        node = self._node(shader, depth + 1)
        if not depth and (file := node.getInput("file")) and not file.getValueString():
            return {}  # The surface's default looks better than a missing image's black.
        if node.getType() != "multioutput":
            return {"nodename": node.getName()}
        # Apple's tools, among others, leave out what decodes a normal map.
        is_normal_map = name == "normal" and node.getCategory() == "UsdUVTexture"
        if is_normal_map and not (node.getInput("scale") or node.getInput("bias")):
            node.addInput("scale", "color4").setValueString("2, 2, 2, 1")
            node.addInput("bias", "color4").setValueString("-1, -1, -1, 0")
        return {"nodename": node.getName(), "output": output.GetBaseName()}

    def _text(self, value: Any, declared: Any) -> str:
        if isinstance(value, pxr("Sdf").AssetPath):
            return self._file(*self._layers.asset(value)) if value.path else ""
        if declared.getType() == "filename":  # Some write a string.
            return self._file(*self._layers.asset(pxr("Sdf").AssetPath(str(value))))
        if isinstance(value, str):
            with suppress(ValueError):
                if declared.getType() == "integer":
                    names = declared.getAttribute("enum").replace(" ", "").split(",")
                    return str(names.index(value))
            return value
        if declared.getType() == "boolean":
            return str(bool(value)).lower()
        numbers = np.array(value, np.float64).ravel()
        if declared.getType() in ("color3", "vector3"):
            numbers = numbers[:3]
        return ", ".join(f"{number:.7g}" for number in numbers)

    def _complete_texture(self, node: Any, shader: Any) -> None:
        for name in "wrapS", "wrapT":
            node.removeInput(name)
            mode = _WRAPS.get(self._value(shader, name), "periodic")
            node.addInput(name, "string").setValueString(mode)
        if (port := node.getInput("st")) and not port.getNodeName():
            node.removeInput("st")
        space = _COLOR_SPACES.get(self._value(shader, "sourceColorSpace"))
        if space and (port := node.getInput("file")):
            port.setColorSpace(space)


def _definition(shader: Any) -> Any:
    """Before 1.39, some definitions' names had no type."""
    name = shader.GetShaderId() or ""
    names = _DEFINITIONS.get(name, name), f"ND_{name}", f"{name}_float"
    return next(filter(None, map(definitions().getNodeDef, names)), None)
