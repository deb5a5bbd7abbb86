"""The process's one GL context: which device it is on, and who may use it when."""

from __future__ import annotations

import atexit
import operator
import os
import threading
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import TYPE_CHECKING, TypeVar

from pbrpy import _core
from pbrpy._base import stopping
from pbrpy._base.errors import ContextLostError, DeviceResetError, GLError
from pbrpy.backends.gl.runtime import self_test
from pbrpy.backends.gl.runtime.device import Device, Route, default_order

if TYPE_CHECKING:
    from pbrpy.backends.gl.runtime.context import Context

_T = TypeVar("_T")

_WHAT_TO_INSTALL = (
    "Install libepoxy, EGL, OpenGL and a driver: on Debian or Ubuntu, "
    "`apt install libepoxy0 libegl1 libopengl0 libegl-mesa0 libgl1-mesa-dri`. "
    "In an NVIDIA container, add `graphics` to NVIDIA_DRIVER_CAPABILITIES. "
    'backend="cpu" needs none of these.'
)
_NOT_BUILT = (
    "OpenGL is not available: this pbrpy was built with PBRPY_GL=0, and so without pbrpy._gl. "
    "Install it again without that setting, with the headers of libepoxy (Debian or Ubuntu: "
    '`apt install libepoxy-dev`), or use backend="cpu".'
)
_FORKED = (
    "OpenGL cannot be used in a process forked after its parent used it: the driver would hang. "
    'Start workers with multiprocessing.get_context("spawn"), or use backend="cpu".'
)


def _unavailable(reason: object) -> GLError:
    return GLError(f"OpenGL is not available: {reason}. {_WHAT_TO_INSTALL}")


class _Session:
    """All attributes change only under `lock`, or in a child that has just been forked."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.context: Context | None = None
        self.reset_context: Context | None = None
        self.choice: int | str | None = None
        self.routes: list[Route] | None = None
        self.devices: list[Device] | None = None
        self.passed_over: list[str] = []
        self.in_use = False
        self.hardware: bool | None = None
        self.driver_started = False
        self.forked = False
        self.inherited_driver = False
        self.exiting_thread: int | None = None

    def locked(self, action: Callable[[], _T]) -> _T:
        # Checked first, because the lock may belong to a thread that the fork left behind.
        if self.inherited_driver:
            raise GLError(_FORKED)
        caller = threading.get_ident()

        def in_turn() -> _T:
            with self.lock:
                if self.exiting_thread not in (None, caller):
                    raise SystemExit  # ends a daemon thread quietly
                stopping.check()
                return action()

        return _core.with_large_stack(in_turn)  # The driver compiles on the caller's stack.

    def after_fork(self) -> None:
        self.forked = True
        self.hardware = False
        if self.driver_started or not self.lock.acquire(blocking=False):
            self.inherited_driver = True
        else:
            self.lock = threading.RLock()

    def before_exit(self) -> None:
        """Wait for the draw in progress: the driver's exit handlers would crash it."""
        if not self.inherited_driver:
            with self.lock:
                self.exiting_thread = threading.get_ident()

    def find_routes(self) -> list[Route]:
        if self.routes is None:
            if find_spec("pbrpy._gl") is None:
                raise GLError(_NOT_BUILT)
            try:
                from pbrpy.backends.gl.runtime.context import find_routes

                self.routes = find_routes()
            except ImportError as error:
                raise _unavailable(f"the extension pbrpy._gl did not load ({error})") from error
            except GLError as error:
                raise _unavailable(error) from None
        return self.routes

    def open_each(self, routes: list[Route], failures: list[str]) -> Iterator[Context]:
        """A context on each route that works. The surfaceless one only repeats a device."""
        from pbrpy.backends.gl.runtime.context import Context

        opened = False
        for route in routes:
            if route.surfaceless and opened:
                continue
            self.driver_started = True
            context = None
            try:
                context = Context(route)
                self_test.check(context)
            except GLError as error:
                if context:
                    context.close()
                failures.append(f"{route}: {error}")
            else:
                opened = True
                yield context

    def list_devices(self) -> list[Device]:
        if self.devices is None:
            found: list[Device] = []
            failures: list[str] = []
            for context in self.open_each(self.find_routes(), failures):
                found.append(context.device)
                context.close()
            if not found:
                raise _unavailable("; ".join(failures))
            self.devices, self.passed_over = found, failures
        return list(self.devices)

    def wanted(self) -> int | str | None:
        if self.choice is not None:
            return self.choice
        setting = os.environ.get("PBRPY_DEVICE", "").strip()
        return int(setting) if setting.isdecimal() else setting or None

    def candidates(self, wanted: int | str | None) -> list[Route]:
        routes = self.find_routes()
        if isinstance(wanted, int):
            return [route for route in routes if route.number == wanted]
        restricted = wanted is None and "CUDA_VISIBLE_DEVICES" in os.environ
        return default_order(routes, cuda_restricted=restricted)

    def open(self, wanted: int | str | None, *, hardware_only: bool = False) -> Context:
        """A context on the first device that is `wanted`, hardware before software."""
        routes = [r for r in self.candidates(wanted) if r.may_be_hardware or not hardware_only]
        failures: list[str] = []
        software: Context | None = None
        for context in self.open_each(routes, failures):
            device = context.device
            if isinstance(wanted, str) and wanted.lower() not in device.name.lower():
                context.close()
            elif device.hardware:
                if software:
                    software.close()
                return context
            elif software:
                context.close()
            else:
                software = context
        if software:
            return software
        if wanted is None or hardware_only:
            raise _unavailable("; ".join(failures) or "CUDA_VISIBLE_DEVICES hides every device")
        known = "; ".join(map(str, self.list_devices()))
        raise GLError(
            f"no working GL device matches {wanted!r}, chosen by set_device or PBRPY_DEVICE. "
            + "".join(f"Tried {failure}. " for failure in failures)
            + f"The devices are {known}"
        )

    def replace_context(self, context: Context | None) -> None:
        previous, self.context = self.context, context
        self.hardware = False if self.forked else None
        if previous:
            previous.close()

    def current(self) -> Context:
        if self.context is None:
            self.context = self.open(self.wanted())
        return self.context

    def run(self, action: Callable[[Context], _T]) -> _T:
        # Only the outermost call changes the context, which may hold half of its picture.
        if self.in_use:
            return action(self.current())
        self.in_use = True
        try:
            try:
                return action(self.current())
            except ContextLostError:
                self.replace_context(None)
                return action(self.current())
        except DeviceResetError:
            # radeonsi crashes if a context is destroyed while its last shaders are still compiling,
            # so the lost context is kept, and the one that an earlier reset lost is closed.
            self.context, self.reset_context = self.reset_context, self.context
            self.replace_context(None)
            raise
        finally:
            self.in_use = False

    def choose(self, choice: int | str | None) -> None:
        self.replace_context(None if choice is None else self.open(choice))
        self.choice = choice

    def detect_hardware(self) -> bool:
        try:
            if self.context is None:
                self.context = self.open(self.wanted(), hardware_only=True)
            self.hardware = self.context.device.hardware
        except GLError:
            self.hardware = False
        return self.hardware


_session = _Session()
os.register_at_fork(after_in_child=_session.after_fork)
atexit.register(_session.before_exit)


def with_context(action: Callable[[Context], _T]) -> _T:
    """Call `action` with the context, alone. Calls inside it get the same context.

    If another library has destroyed the context, `action` starts again with a new one. After a
    reset it does not, since it may be the cause.
    """
    return _session.locked(lambda: _session.run(action))


def devices() -> list[Device]:
    """The devices that have OpenGL 3.3 and pass a self-test. Raises `GLError` if there is none."""
    return _session.locked(_session.list_devices)


def passed_over() -> list[str]:
    """Why each device that `devices` leaves out does not work."""
    devices()
    return list(_session.passed_over)


def current_device() -> Device:
    """The device that GL calls run on. Opens its context."""
    return with_context(lambda context: context.device)


def set_device(device: int | str | Device | None) -> None:
    """Choose a device by its index, by part of its name, or from `devices()`.

    None goes back to `PBRPY_DEVICE` or, without it, to the default. If nothing matches, this
    raises `GLError` and the present device stays.
    """
    if isinstance(device, Device):
        device = device.index
    choice = device if device is None or isinstance(device, str) else operator.index(device)
    _session.locked(lambda: _session.choose(choice))


def hardware_available() -> bool:
    """Whether GL calls would run on a hardware GPU; always False in a forked child.

    Never raises, and starts no software renderer to find out.
    """
    known = _session.hardware
    return _session.locked(_session.detect_hardware) if known is None else known
