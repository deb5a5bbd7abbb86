"""Bakes a material's solid textures for the mesh that it is drawn on."""

from functools import cache, partial
from weakref import WeakKeyDictionary

from pbrpy._base.cache import Cache
from pbrpy.meshes.mesh import Mesh
from pbrpy.models.model import Model
from pbrpy.textures.source import Source, as_source

_SIDES = 256, 2048

_with_atlas: WeakKeyDictionary[Mesh, Mesh] = WeakKeyDictionary()
_baked: Cache[Source] = Cache(2**28, lambda source: source.pixels(0, as_stored=True)[0].nbytes)


def is_solid(model: Model) -> bool:
    return any(mapped.texture._source.bake for mapped in model._maps)


def baked_for(mesh: Mesh, model: Model, share: float = 1.0) -> tuple[Mesh, Model]:
    """The mesh with an atlas for its second set of UVs, and the model with maps for that.

    share: how much of a whole picture's texels this mesh deserves.
    """
    if not is_solid(model):
        return mesh, model
    from pbrpy.meshes.atlas import atlas_points, with_atlas

    solids = {x.field.name: x.texture for x in model._maps if x.texture._source.bake}
    if mesh.uvs1 is not None and any(x.texture.uv_set for x in model._maps):
        raise ValueError(
            f"{next(iter(solids))} is a pattern over position, which needs the mesh's second set "
            "of UVs, and another map of the material reads that set"
        )
    if mesh not in _with_atlas:
        _with_atlas[mesh] = Mesh(**with_atlas(mesh._for(model)._surface(None))._asdict())
    mesh = _with_atlas[mesh]
    wanted = max(max(texture.size) for texture in solids.values()) * share**0.5
    side = min(max(1 << (int(wanted) - 1).bit_length(), _SIDES[0]), _SIDES[1])
    points = cache(partial(atlas_points, mesh._surface(None), side))

    def bake(source: Source) -> Source:
        assert source.bake
        at, triangles = points()
        pixels = source.bake(at)
        # Coarse mip levels reach between the charts.
        pixels[triangles < 0] = pixels[triangles >= 0].mean(0, dtype=float)
        return as_source(pixels)

    changes = {}
    for name, texture in solids.items():
        # Not by its pixels: patterns that agree on the sphere may differ here.
        key = texture._source.bake, id(mesh), side
        source = _baked.get(key, partial(bake, texture._source), mesh)
        placement = {"scale": 1, "offset": 0, "rotation": 0, "wrap": "clamp", "uv_set": 1}
        changes[name] = texture.replace(source=source, **placement)
    return mesh, model.replace(**changes)
