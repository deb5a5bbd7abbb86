"""Turns WGSL into GLSL. wgpu has no call for that, but its GL backend logs what it generates."""

import importlib
import json
import logging
import logging.handlers
import os
import sys

_LOGGED = "Naga generated shader:\n"


def answer(text: str, vertex: str, fragment: str) -> dict[str, str]:
    wgpu = importlib.import_module("wgpu")
    try:
        extras = importlib.import_module("wgpu.backends.wgpu_native.extras")
        extras.set_instance_extras(backends=["GL"])
        device = wgpu.gpu.request_adapter_sync().request_device_sync()
    except RuntimeError as error:
        return {"unavailable": str(error)}
    log = logging.handlers.BufferingHandler(sys.maxsize)
    wgpu.logger.addHandler(log)
    wgpu.logger.propagate = False
    failure = "it logged no GLSL"
    try:
        module = device.create_shader_module(code=text)
        wgpu.logger.setLevel(logging.DEBUG)
        device.create_render_pipeline(
            layout="auto",
            vertex={"module": module, "entry_point": vertex},
            fragment={
                "module": module,
                "entry_point": fragment,
                "targets": [{"format": "r8unorm"}],
            },
        )
    except wgpu.GPUError as error:
        failure = str(error)
    messages = (record.getMessage() for record in log.buffer)
    shaders = [message.removeprefix(_LOGGED) for message in messages if message.startswith(_LOGGED)]
    return {"code": shaders[1]} if len(shaders) > 1 else {"log": failure}


if __name__ == "__main__":
    print("\n" + json.dumps(answer(**json.load(sys.stdin))), flush=True)
    os._exit(0)  # A driver can crash as it is unloaded.
