"""Opens a stage's layers from inside the root, so that the library follows no reference itself."""

import tempfile
from pathlib import Path
from typing import Any

from pbrpy._base.extras import require
from pbrpy._base.files import as_text, reading
from pbrpy.loading.materialx import Excerpts, read_document
from pbrpy.loading.usd.packages import Packages

MAX_LAYERS = 10_000
MAX_BYTES = 2**31

_SUFFIXES = ".usd", ".usda", ".usdc"
# On the stand-in for a MaterialX file's material: the file, and the material's name.
ORIGIN = "pbrpy:materialx"


def pxr(module: str) -> Any:
    return require(f"pxr.{module}", "usd")


class Layers:
    """Each layer is an anonymous copy, whose references name other such copies."""

    def __init__(self, path: Path, store: Packages) -> None:
        pxr("Usd")  # Older releases read no layer without it.
        self._store = store
        self._layers: dict[Path, Any] = {}
        self._pending: list[Path] = []
        self._assets: dict[str, tuple[str, Path]] = {}
        self.documents: dict[str, Excerpts] = {}
        self.files = [path]
        self.unsupported: list[str] = []
        first = self._in_package(store.resolve(path.name, path.parent))
        self._top = first.parent
        self.root = self._open(first)
        for file in self._pending:
            self._link(file)

    def locate(self, reference: str, base: Path) -> Path:
        """A path that does not start with a dot may also be relative to the first layer."""
        path = self._store.resolve(reference, base)
        if not self._store.exists(path) and not reference.startswith("."):
            other = self._store.resolve(reference, self._top)
            return other if self._store.exists(other) else path
        return path

    def asset(self, value: Any) -> tuple[str, Path]:
        """What an attribute's asset path said, and the folder of its layer."""
        return self._assets.get(value.path, (value.path, self._top))

    def _in_package(self, path: Path) -> Path:
        if path.suffix.lower() != ".usdz":
            return path
        first = self._store.archive(path).first(_SUFFIXES)
        if first is None:
            raise ValueError(f"{path.name} holds no USD layer")
        return first

    def _open(self, path: Path) -> Any:
        if path not in self._layers:
            if len(self._layers) == MAX_LAYERS:
                raise ValueError(f"it refers to more than the limit of {MAX_LAYERS:,} layers")
            if path.suffix.lower() == ".mtlx":
                self._layers[path] = self._stand_in(path)
            else:
                with reading(path.name):
                    self._layers[path] = _parse(self._store.read(path, MAX_BYTES))
                self._pending.append(path)
            self.files.append(self._store.on_disk(path))
        return self._layers[path]

    def _stand_in(self, path: Path) -> Any:
        """The prims that USD's MaterialX plug-in would make, which usd-core comes without."""
        sdf = pxr("Sdf")
        document, files = read_document(path, self._store)
        self.documents[str(path)] = Excerpts(document)
        self.files += map(self._store.on_disk, files)
        layer = sdf.Layer.CreateAnonymous()
        top = sdf.PrimSpec(layer, "MaterialX", sdf.SpecifierDef)
        folder = sdf.PrimSpec(top, "Materials", sdf.SpecifierDef)
        layer.defaultPrim = top.name
        for name in (node.getName() for node in document.getMaterialNodes()):
            valid = pxr("Tf").MakeValidIdentifier(name)
            prim = sdf.PrimSpec(folder, valid, sdf.SpecifierDef, "Material")
            sdf.AttributeSpec(prim, ORIGIN, sdf.ValueTypeNames.StringArray).default = [
                str(path),
                name,
            ]
        return layer

    def _link(self, path: Path) -> None:
        layer = self._layers[path]
        references = filter(None, layer.GetCompositionAssetDependencies())
        targets = {reference: self._target(reference, path.parent) for reference in references}

        def replace(reference: str) -> str:
            if reference in targets or not reference:
                return targets.get(reference, "")
            name = f"/dev/null/{len(self._assets)}"  # which no file can be
            self._assets[name] = reference, path.parent
            return name

        def drop_clips(place: Any) -> None:
            prim = None if place.IsPropertyPath() else layer.GetPrimAtPath(place)
            if prim and prim.HasInfo("clips"):
                prim.ClearInfo("clips")
                self.unsupported.append("value clips")

        layer.Traverse("/", drop_clips)
        pxr("UsdUtils").ModifyAssetPaths(layer, replace)

    def _target(self, reference: str, base: Path) -> str:
        """The identifier of the layer, or "" to drop the reference."""
        path = self.locate(reference, base)
        if not self._store.exists(path):
            self.files.append(self._store.on_disk(path))
            self.unsupported.append(f"the layer {reference!r}, which is missing")
        elif path.suffix.lower() not in (*_SUFFIXES, ".usdz", ".mtlx"):
            self.unsupported.append(f"the layer {reference!r}, which is neither USD nor MaterialX")
        else:
            return str(self._open(self._in_package(path)).identifier)
        return ""


def _parse(data: bytes) -> Any:
    is_binary = data.startswith(b"PXR-USDC")
    with tempfile.NamedTemporaryFile(
        prefix="pbrpy-", suffix=".usdc" if is_binary else ".usda"
    ) as file:
        file.write(data if is_binary else as_text(data).lstrip().encode() + b"\n")
        file.flush()
        try:
            layer = pxr("Sdf").Layer.OpenAsAnonymous(file.name)
        except pxr("Tf").ErrorException as error:
            cause = error.args[0].commentary.replace(file.name, "").strip(" :\n")
            raise ValueError(f"it is damaged or no USD layer ({cause:.300})") from None
    if not layer:
        raise ValueError("it is damaged or no USD layer")
    return layer
