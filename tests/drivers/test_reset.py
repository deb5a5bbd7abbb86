"""A GPU reset raises GLError, wherever in a call it comes, and the next call works."""

import subprocess
from pathlib import Path

import pytest

CALLS = {
    "picture": 'pbrpy.preview(model, size=(1100, 64), backend="gl")',
    "passes": 'pbrpy.render(model, size=16, samples=1024, backend="gl")',
    "mesh": 'pbrpy.preview(model, size=32, shape="shader_ball", backend="gl")',
    "arrays": 'model.eval(up, up, np.tile(up, (1_100_000, 1)), backend="gl")',
    "auto": "pbrpy.preview(model, size=1024, samples=600)",
}


@pytest.fixture(scope="module")
def injector(tmp_path_factory):
    library = tmp_path_factory.mktemp("reset") / "reset.so"
    source = Path(__file__).with_name("reset.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    return str(library)


@pytest.mark.parametrize("name", CALLS)
def test_a_reset_raises_and_the_next_call_works(run_on, injector, name):
    # Only some resets come while the driver still compiles, so the quickest call has many.
    positions = "list(range(total)) * 12" if name == "arrays" else "{0, total // 2, total - 1}"
    code = f"""
        import ctypes
        count, hanging = (
            ctypes.c_int.in_dll(ctypes.CDLL(None), name) for name in ("submissions", "hanging_one")
        )
        model, up = pbrpy.Material(), np.float32([0, 0, 1])

        def attempt():
            before = count.value
            try:
                {CALLS[name]}
            except pbrpy.GLError as error:
                return str(error)
            return count.value - before

        def reset_after(submissions):
            hanging.value = count.value + submissions
            while count.value <= hanging.value:  # The number of them in a call varies a little.
                outcome = attempt()
            return outcome

        # The first reset comes before the call has used, and so resolved, most GL functions.
        gl.current_device()
        print(reset_after(0))
        attempt()
        total = attempt()
        for position in {positions}:
            print(reset_after(position))
            assert attempt() > 0
            assert gl.current_device().hardware
            attempt()
    """
    outcomes = run_on("radeonsi", code, LD_PRELOAD=injector)
    assert len(outcomes) >= 2
    assert all("GPU was reset" in outcome for outcome in outcomes), outcomes
