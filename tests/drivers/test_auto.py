"""backend="auto" on a machine with a GPU. A shim draws nothing, so a true picture is the CPU's."""

import textwrap

ON_THE_CPU = """
def on_the_cpu(model, **scene):
    expected = pbrpy.preview(model, backend="cpu", **scene)
    return np.array_equal(pbrpy.preview(model, **scene), expected)
"""
LARGE = "size=1024, samples=600, camera=pbrpy.Camera((0, 0, 200))"


def test_small_jobs_do_not_load_gl(run_on):
    code = """
        import sys, tempfile
        with tempfile.TemporaryDirectory() as folder:
            for name in pbrpy.materials.names():
                pbrpy.preview(pbrpy.materials.get(name))
                pbrpy.materials.get(name).save(f"{folder}/{name}.json")
            report = pbrpy.preview_many(folder, f"{folder}/out", size=64, shape="shader_ball")
        assert len(report.rendered) == len(pbrpy.materials.names())
        print("pbrpy._gl" in sys.modules, gl.hardware_available())
    """
    assert run_on("radeonsi", code)[-1] == "False True"


def test_a_large_job_takes_the_gpu_and_a_small_one_after_it_does_not(run_on):
    code = f"print(on_the_cpu(pbrpy.Material(), {LARGE}), on_the_cpu(pbrpy.Material(), samples=8))"
    assert run_on("radeonsi", ON_THE_CPU + code) == ["False True"]


def test_a_gpu_that_fails_the_self_test_is_not_used(run_on):
    code = f"print(on_the_cpu(pbrpy.Material(), {LARGE}), gl.current_device().hardware)"
    source = "del os.environ['PBRPY_DEVICE']" + ON_THE_CPU + code
    assert run_on("radeonsi", source, self_test=True) == ["True False"]


def test_more_textures_than_the_gpu_has_samplers(run_on):
    code = f"""
        names = '''base_color metallic roughness emissive occlusion normal specular specular_color
            clearcoat clearcoat_roughness clearcoat_normal sheen_color sheen_roughness anisotropy
            iridescence transmission'''.split()
        flat = np.full((4, 4, 3), (0.5, 0.5, 1))
        images = {{"normal": flat, "clearcoat_normal": flat}}
        maps = {{name: pbrpy.Texture(images.get(name, flat[..., 0])) for name in names}}
        model = pbrpy.Material(**maps)
        print(gl.limits().max_samplers, on_the_cpu(model, {LARGE}))
        try:
            pbrpy.preview(model, backend="gl", {LARGE})
        except pbrpy.GLError as error:
            print("samplers" in str(error))
    """
    assert run_on("r600", ON_THE_CPU + textwrap.dedent(code)) == ["16 True", "True"]
