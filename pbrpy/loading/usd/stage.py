"""Reads what pbrpy needs of a stage into plain values. It runs in another process."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pbrpy._base.arguments import FloatArray, suggestion
from pbrpy._base.errors import prefixed
from pbrpy.loading.usd.layers import Layers, pxr
from pbrpy.loading.usd.meshes import TYPES, Gprim, array_of
from pbrpy.loading.usd.networks import Network, translate
from pbrpy.loading.usd.packages import Packages
from pbrpy.meshes.polygons import Arrays
from pbrpy.meshes.surface import check_count
from pbrpy.scenes.camera import Camera

MAX_PRIMS = 2**20
MAX_INSTANCES = 2**22

_Z_UP = np.array([(1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)], float)


class Piece(NamedTuple):
    """The faces of a prim that have one material, which is a key of `Contents.networks`."""

    name: str
    arrays: Arrays
    material: str
    transforms: FloatArray


class Contents(NamedTuple):
    files: tuple[Path, ...]
    has_surfaces: bool
    networks: dict[str, Network]
    pieces: list[Piece]
    cameras: list[Camera]
    unsupported: list[str]


def read_stage(path: Path, root: Path, variant: str | None, geometry: bool) -> Contents:
    """With `geometry`, the pieces and their materials. Without it, every material."""
    with Packages(root) as store:
        reader = _Reader(Layers(path, store), store)
        if variant is not None:
            reader.select(variant)
        return reader.scene() if geometry else reader.materials()


class _Reader:
    def __init__(self, layers: Layers, store: Packages) -> None:
        self._layers, self._store = layers, store
        usd = pxr("Usd")
        self._stage = stage = usd.Stage.Open(layers.root)
        is_animated = stage.HasAuthoredTimeCodeRange()
        self._time = stage.GetStartTimeCode() if is_animated else usd.TimeCode.EarliestTime()
        self._networks: dict[str, Network] = {}
        self._unsupported = layers.unsupported
        self._instances = 0

    def select(self, variant: str) -> None:
        """In every variant set that has it."""
        known, chosen = set(), []
        for prim in self._stage.Traverse():
            for name in prim.GetVariantSets().GetNames():
                names = prim.GetVariantSet(name).GetVariantNames()
                known.update(names)
                chosen += [(prim.GetPath(), name)] * (variant in names)
        if not chosen:
            listed = ", ".join(sorted(known)[:50]) or "none"
            raise ValueError(
                f"it has no variant {variant!r}; it has {listed}.{suggestion(variant, known)}"
            )
        sdf, session = pxr("Sdf"), self._stage.GetSessionLayer()
        with sdf.ChangeBlock():
            for path, name in chosen:
                sdf.CreatePrimInLayer(session, path).variantSelections[name] = variant

    def _contents(self, has_surfaces: bool, pieces: list[Piece], cameras: list[Camera]) -> Contents:
        errors = self._stage.GetCompositionErrors()
        self._unsupported += (f"a reference of {x.rootSite.path}, which is broken" for x in errors)
        files = tuple(dict.fromkeys(self._layers.files))
        return Contents(files, has_surfaces, self._networks, pieces, cameras, self._unsupported)

    def materials(self) -> Contents:
        has_surfaces = False
        for top in self._stage.GetPseudoRoot(), *self._stage.GetPrototypes():
            for prim in pxr("Usd").PrimRange(top):
                has_surfaces |= prim.GetTypeName() in (*TYPES, "PointInstancer")
                if prim.GetTypeName() == "Material":
                    self._network(prim)
        return self._contents(has_surfaces, [], [])

    def _network(self, material: Any) -> str:
        """Its key, which instances share."""
        key = str(_shared(material).GetPath())
        if key not in self._networks:
            self._networks[key] = translate(material, self._time, self._layers, self._store)
        return key

    def _bound(self, prim: Any) -> str:
        binding = pxr("UsdShade").MaterialBindingAPI(prim)
        materials = (binding.ComputeBoundMaterial(purpose)[0] for purpose in ("full", "preview"))
        return next((self._network(material.GetPrim()) for material in materials if material), "")

    def _pose(self) -> None:
        start = self._stage.GetStartTimeCode()
        try:
            pxr("UsdSkel").BakeSkinning(self._stage.Traverse(), pxr("Gf").Interval(start, start))
        except pxr("Tf").ErrorException:
            self._unsupported.append("a skeleton's pose")

    def scene(self) -> Contents:
        geom, lux = pxr("UsdGeom"), pxr("UsdLux")
        self._pose()
        alike: dict[object, tuple[Any, list[tuple[Any, str]], list[FloatArray]]] = {}
        cameras: list[Camera] = []
        for prim, places in self._visible():
            kind = prim.GetTypeName()
            if kind in TYPES:
                subsets = pxr("UsdShade").MaterialBindingAPI(prim).GetMaterialBindSubsets()
                bound = [(x, self._bound(x.GetPrim())) for x in subsets]
                bound.append((None, self._bound(prim)))
                # An instance may inherit its colour.
                color = geom.PrimvarsAPI(prim).FindPrimvarWithInheritance("displayColor")
                owner = _shared(color.GetAttr().GetPrim()).GetPath() if color else None
                key = _shared(prim).GetPath(), owner, *(material for _, material in bound)
                alike.setdefault(key, (prim, bound, []))[2].append(places)
            elif kind == "Camera":
                with suppress(ValueError):
                    cameras.append(_camera(geom.Camera(prim).GetCamera(self._time), places[0]))
            elif prim.HasAPI(lux.LightAPI):
                self._unsupported.append("lights")
            elif prim.IsA(geom.Gprim):
                self._unsupported.append(f"{kind} prims")
        pieces, triangles = [], 0
        for prim, bound, stacks in alike.values():
            with prefixed(prim.GetPath()), np.errstate(all="ignore"):
                for piece in self._pieces(prim, bound, np.concatenate(stacks)):
                    triangles += len(piece.arrays["triangles"]) * len(piece.transforms)
                    check_count("triangles", triangles)
                    pieces.append(piece)
        self._networks = {x.material: self._networks[x.material] for x in pieces if x.material}
        return self._contents(bool(pieces), pieces, cameras)

    def _pieces(
        self, prim: Any, bound: list[tuple[Any, str]], places: FloatArray
    ) -> Iterator[Piece]:
        gprim = Gprim(prim, self._time, self._unsupported)
        is_left = gprim.is_drawn
        for subset, material in bound:
            if subset is None:
                faces = np.flatnonzero(is_left)
            else:
                faces = np.unique(array_of(subset.GetIndicesAttr(), self._time, np.intp))
                faces = faces[(faces >= 0) & (faces < len(is_left))]
                faces = faces[is_left[faces]]
            is_left[faces] = False
            if len(faces):
                arrays = gprim.arrays(faces, self._networks.get(material))
                name = str((subset or prim).GetPath())
                yield Piece(name, arrays, material, places[0] if len(places) == 1 else places)

    def _visible(self) -> Iterator[tuple[Any, FloatArray]]:
        """Each prim that a render shows, with the (N, 4, 4) transforms of its copies."""
        usd, geom = pxr("Usd"), pxr("UsdGeom")
        world = (_Z_UP if geom.GetStageUpAxis(self._stage) == "Z" else np.eye(4))[None]
        # A point instancer's prototypes often lie under an `over`.
        plain = usd.TraverseInstanceProxies()
        undefined = usd.TraverseInstanceProxies(usd.PrimIsActive & usd.PrimIsLoaded)
        pending = [(self._stage.GetPseudoRoot(), world, plain)]
        for _ in range(MAX_PRIMS):
            if not pending:
                return
            prim, places, children = pending.pop()
            if prim.GetTypeName() in ("Material", "GeomSubset") or self._is_hidden(prim):
                continue
            if movable := geom.Xformable(prim):
                parent = world if movable.GetResetXformStack() else places
                places = parent @ np.array(movable.GetLocalTransformation(self._time)).T
            if prim.GetTypeName() == "PointInstancer":
                copies = self._copies(geom.PointInstancer(prim), places)
                pending += ((prototype, stack, undefined) for prototype, stack in copies)
                continue
            yield prim, places
            pending += ((x, places, children) for x in prim.GetFilteredChildren(children)[::-1])
        raise ValueError(f"it has more than the limit of {MAX_PRIMS:,} prims, counting instances")

    def _is_hidden(self, prim: Any) -> bool:
        imageable = pxr("UsdGeom").Imageable(prim)
        return bool(imageable) and (
            imageable.GetVisibilityAttr().Get(self._time) == "invisible"
            or imageable.GetPurposeAttr().Get() in ("guide", "proxy")
        )

    def _copies(self, instancer: Any, places: FloatArray) -> Iterator[tuple[Any, FloatArray]]:
        indices = array_of(instancer.GetProtoIndicesAttr(), self._time, np.intp)
        self._instances += len(indices) * len(places)
        if self._instances > MAX_INSTANCES:
            raise ValueError(f"it has more than the limit of {MAX_INSTANCES:,} instances")
        own = instancer.ComputeInstanceTransformsAtTime(
            self._time, self._time, instancer.ExcludeProtoXform, instancer.IgnoreMask
        )
        if len(own) != len(indices):
            self._unsupported.append(f"{instancer.GetPath()}, whose arrays do not match")
            return
        matrices = np.array(own).reshape(-1, 4, 4).swapaxes(1, 2)
        if mask := instancer.ComputeMaskAtTime(self._time):
            indices = np.where(mask, indices, -1)
        targets = instancer.GetPrototypesRel().GetForwardedTargets()
        order = np.argsort(indices, kind="stable")
        bounds = np.searchsorted(indices[order], np.arange(len(targets) + 1))
        for target, start, end in zip(targets, bounds, bounds[1:], strict=False):
            if end > start and (prototype := self._stage.GetPrimAtPath(target)):
                yield prototype, (places[:, None] @ matrices[order[start:end]]).reshape(-1, 4, 4)


def _shared(prim: Any) -> Any:
    return prim.GetPrimInPrototype() if prim.IsInstanceProxy() else prim


def _camera(camera: Any, place: FloatArray) -> Camera:
    position, up, back = place[:3, 3], place[:3, 1], place[:3, 2]
    target = position - back * max(float(np.linalg.norm(position)), 1)
    if camera.projection == camera.Orthographic:
        height = camera.verticalAperture * camera.APERTURE_UNIT
        return Camera(position, target, up, height=height, aspect=camera.aspectRatio)
    fov = camera.GetFieldOfView(camera.FOVVertical)
    return Camera(position, target, up, fov, aspect=camera.aspectRatio)
