"""The compilers of real cards accept each kind of program."""

import pytest


# nouveau's shim reads back stale memory, in which a mesh would seem to have endless layers.
@pytest.mark.parametrize(
    ("driver", "shape"), [("radeonsi", "shader_ball"), ("r600", "shader_ball"), ("nouveau", "cube")]
)
def test_programs_compile(run_on, driver, shape):
    code = """
        shape = os.environ["SHAPE"]
        texture = pbrpy.Texture(np.full((8, 8, 3), (0.5, 0.5, 1), np.float32))
        layered = pbrpy.Material(
            clearcoat=0.5, sheen_color=0.5, iridescence=0.5, anisotropy=0.5, transmission=0.5
        )
        up = np.float32([[0, 0, 1], [0, 0.6, 0.8]])
        for model in layered, pbrpy.CookTorrance(), pbrpy.Lambert(), pbrpy.Phong():
            model.eval(up, up, up, backend="gl")
            model.pdf(up, up, up, backend="gl")
            model.sample(up, up, up / 2, backend="gl")
            model.albedo(up[:, 2], backend="gl")
        for model, scene in [
            (layered, {"shadow": True, "background": "environment"}),
            (layered, {"samples": 16, "shape": "torus"}),
            (pbrpy.Material(roughness=[0.2, 0.8]), {"lights": pbrpy.PointLight((1, 2, 3))}),
            (pbrpy.Material(base_color=texture, normal=texture), {"shape": shape}),
            (pbrpy.Material(opacity=0.5), {"shape": shape}),
        ]:
            pbrpy.preview(model, size=32, backend="gl", **scene)
        print(gl.current_device().hardware, gl.object_counts()["programs"])
    """
    hardware, programs = run_on(driver, code, SHAPE=shape)[0].split()
    assert hardware == "True"
    assert int(programs) >= 21


@pytest.mark.parametrize("driver", ["radeonsi", "r600", "nouveau"])
def test_programs_that_refract_compile(run_on, driver):
    code = """
        weights = (f"{name}_weight" for name in ("transmission", "coat", "fuzz", "thin_film"))
        up = np.float32([[0, 0, 1], [0, 0.6, -0.8]])
        for model in [
            pbrpy.Dielectric(),
            pbrpy.Material(transmission=1, thickness=1, dispersion=1, anisotropy=0.5),
            pbrpy.OpenPBR(**dict.fromkeys(weights, 0.5)),
        ]:
            model.eval(up[0], up[0], up, backend="gl")
            model.sample(up[0], up, np.abs(up) / 2, backend="gl")
            pbrpy.preview(model, size=32, backend="gl")
        print(gl.current_device().hardware, gl.object_counts()["programs"])
    """
    hardware, programs = run_on(driver, code)[0].split()
    assert hardware == "True"
    assert int(programs) >= 9
