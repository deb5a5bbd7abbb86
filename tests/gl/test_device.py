import pytest

from pbrpy import gl
from pbrpy.backends.gl.runtime import device as device_module, self_test
from pbrpy.backends.gl.runtime.device import Route, default_order
from pbrpy.backends.gl.runtime.session import _Session, with_context


@pytest.fixture
def default_device_afterwards():
    yield
    gl.set_device(None)


@pytest.mark.usefixtures("default_device_afterwards")
def test_each_device_can_be_chosen_three_ways():
    assert gl.current_device() in gl.devices()
    for device in gl.devices():
        for choice in (device, device.index):
            gl.set_device(choice)
            assert gl.current_device() == device
            assert gl.hardware_available() == device.hardware
        gl.set_device(device.name[1:].swapcase())
        assert gl.current_device().name == device.name


@pytest.mark.parametrize("choice", [99, -1, "no such card"])
def test_a_wrong_choice_lists_the_devices_and_changes_nothing(choice):
    before = gl.current_device()
    with pytest.raises(gl.GLError, match=repr(choice)) as error:
        gl.set_device(choice)
    assert before.name in str(error.value)
    assert gl.current_device() == before


def test_a_choice_of_the_wrong_type():
    with pytest.raises(TypeError):
        gl.set_device(0.5)


def test_environment_chooses_the_device(run_script):
    device = gl.devices()[-1]
    for setting in (device.index, device.name):
        output = run_script("print(gl.current_device().name)", PBRPY_DEVICE=setting)
        assert output.strip() == device.name


def test_set_device_overrides_the_environment(run_script):
    refused, drew = run_script(
        """
        assert not gl.hardware_available()
        attempt()
        gl.set_device(gl.devices()[0])
        attempt()
        """,
        PBRPY_DEVICE="no such card",
    ).splitlines()
    assert "PBRPY_DEVICE" in refused
    assert drew == "drew"


def route(number, *, surfaceless=False, software=False, nvidia=False, cuda_index=-1):
    return Route(number, surfaceless, software, nvidia, cuda_index)


@pytest.mark.parametrize(
    ("restricted", "expected"), [(False, [4, 3, 1, 2, 0, 5]), (True, [4, 3, 1, 0, 5])]
)
def test_default_order(restricted, expected):
    routes = [
        route(0, software=True),
        route(1),
        route(2, nvidia=True),
        route(3, nvidia=True, cuda_index=1),
        route(4, nvidia=True, cuda_index=0),
        route(5, surfaceless=True),
    ]
    assert [r.number for r in default_order(routes, cuda_restricted=restricted)] == expected


def test_a_card_that_mesa_drives_in_software_is_not_hardware():
    assert not route(0).describe("llvmpipe (LLVM 15.0.6, 256 bits)", "Mesa", "4.5").hardware
    assert route(0).describe("NVIDIA L4/PCIe/SSE2", "NVIDIA Corporation", "3.3.0").hardware


def test_wsl_shows_a_card_as_a_software_device(monkeypatch, tmp_path):
    software = route(0, software=True)
    monkeypatch.setattr(device_module, "_WSL_GPU", tmp_path / "dxg")
    assert not software.may_be_hardware
    (tmp_path / "dxg").touch()
    assert software.may_be_hardware
    assert software.describe("D3D12 (NVIDIA GeForce RTX 3060)", "Microsoft", "4.6").hardware
    assert not software.describe("D3D12 (Microsoft Basic Render Driver)", "", "4.6").hardware


def test_softpipe_fails_the_self_test(run_script):
    """It misreads buffers of three floats."""
    output = run_script("attempt()", GALLIUM_DRIVER="softpipe", PBRPY_DEVICE="softpipe")
    assert "softpipe computes wrongly" in output


@pytest.mark.parametrize(
    "fault",
    ["discard", "result.y *= 1.0002", "result.z = uintBitsToFloat(0x7fc00000u)"],
    ids=["nothing", "coarse", "nan"],
)
def test_the_self_test_sees_a_fault(monkeypatch, fault):
    gl.current_device()
    monkeypatch.setattr(self_test, "_SHADER", self_test._SHADER.replace("}", fault + ";}"))
    with pytest.raises(gl.GLError, match="computes wrongly"):
        with_context(self_test.check)


@pytest.mark.parametrize(
    ("renderers", "wanted", "chosen"),
    [
        (["Radeon", "Arc", "llvmpipe"], None, 0),
        ([None, "Arc", "llvmpipe"], None, 1),
        (["llvmpipe", "Arc", "llvmpipe"], None, 1),
        ([None, None, "llvmpipe"], None, 2),
        ([None, None, None], None, 3),
        (["Radeon", "Arc", "llvmpipe"], "arc", 1),
        (["Radeon", "Arc", "llvmpipe"], "llvmpipe", 2),
        (["Radeon", "Arc", "llvmpipe"], 2, 2),
    ],
)
def test_choice_among_cards(monkeypatch, renderers, wanted, chosen):
    """Two cards, a software device and the surfaceless platform. None fails to open."""
    still_open = set()

    class SimulatedContext:
        def __init__(self, route):
            renderer = [*renderers, "llvmpipe"][route.number]
            if renderer is None:
                raise gl.GLError("eglInitialize failed")
            self.device = route.describe(renderer, "", "")
            still_open.add(route.number)

        def close(self):
            still_open.remove(self.device.index)

    monkeypatch.setattr("pbrpy.backends.gl.runtime.context.Context", SimulatedContext)
    monkeypatch.setattr(self_test, "check", lambda context: None)
    monkeypatch.delenv("PBRPY_DEVICE", raising=False)
    session = _Session()
    session.routes = [route(0), route(1), route(2, software=True), route(3, surfaceless=True)]
    session.choice = wanted
    assert session.detect_hardware() == (chosen < 2)
    assert still_open <= {0, 1}
    assert session.current().device.index == chosen
    assert still_open == {chosen}
