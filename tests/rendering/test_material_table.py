"""A scene's materials share one table, and each keeps its own look."""

import numpy as np
import pytest
import trimesh

import pbrpy
from pbrpy.rendering.materials import MaterialTable
from tests.rendering.triangles import quad

UVS = [(0.4, 0.6)] * 4


def side_by_side(materials):
    width = 2 / len(materials)
    edges = np.arange(len(materials)) * width - 1
    return pbrpy.Scene(zip([quad(x, x + width, uvs=UVS) for x in edges], materials, strict=True))


def test_each_part_looks_as_it_does_alone(backend, rng):
    noise = pbrpy.Texture(rng.random((4, 4, 3)))
    materials = [
        *(pbrpy.Material(rng.random(3), *rng.random(2)) for _ in range(4)),
        *(pbrpy.Material(noise, roughness=r) for r in (0.3, 0.8)),
        *(pbrpy.Phong(rng.random(3)) for _ in range(2)),
    ]
    materials = [materials[k] for k in rng.permutation(8)]
    options = {
        "size": 16,
        "camera": pbrpy.Camera((0, 0, 4), height=2),
        "environment": "outdoor",
        "antialias": False,
    }
    together = pbrpy.render(side_by_side(materials), backend=backend, **options)
    for k, material in enumerate(materials):
        alone = pbrpy.render(material, shape=quad(uvs=UVS), backend="cpu", **options)
        np.testing.assert_allclose(together[8, 2 * k], alone[8, 2 * k], rtol=2e-3)


def test_materials_that_differ_in_their_values_are_one_batch(rng):
    plain = [pbrpy.Material(rng.random(3)) for _ in range(50)]
    materials = [*plain, pbrpy.Material(clearcoat=1)]
    table = MaterialTable(side_by_side(materials)._flat, materials)
    assert [len(batch.parameters) for batch in table.batches] == [50, 1]


@pytest.mark.parametrize("across", [1, 0.3])
def test_each_instance_absorbs_by_its_own_depth(backend, across):
    glass = pbrpy.Material(1.0, 0, 0, ior=1.0, transmission=1, thickness=1)
    glass = glass.replace(attenuation_color=0.5, attenuation_distance=1)
    depths = np.array([0.25, 1, 2])
    places = np.array([np.diag([across * d, -d, d, 1.0]) for d in depths])
    places[:, 0, 3] = -3, 0, 3
    scene = pbrpy.Scene([(pbrpy.Mesh.from_trimesh(trimesh.creation.box()), glass, places)])
    camera = pbrpy.Camera((0, 0, 9), height=0.05)
    image = pbrpy.render(scene, size=(201, 1), environment="white", camera=camera, backend=backend)
    np.testing.assert_allclose(image[0, [40, 100, 160], 0], 0.5**depths, atol=0.005)
