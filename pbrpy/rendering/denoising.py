"""Takes the last noise out of a traced picture, with Intel's Open Image Denoise."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait
from importlib.util import find_spec

import numpy as np

from pbrpy._base import stopping
from pbrpy._base.extras import require
from pbrpy._base.kernel import Rows
from pbrpy.backends.cpu import get_threads

_MODULE = "mitsuba_oidn"
_MOST_MEGABYTES = 1024


def will_denoise(wanted: bool | None) -> bool:
    """By default, if the extra is installed."""
    if wanted:
        require(_MODULE, "denoise")
    return find_spec(_MODULE) is not None if wanted is None else wanted


def denoised(color: Rows, **guides: Rows) -> Rows:
    """(H, W, 3) radiance. It keeps the detail that the guides, `albedo` and `normal`, have too."""
    oidn = require(_MODULE, "denoise")
    # A device that outlived this call would leave a forked child waiting for its threads.
    device = oidn.Device(oidn.DeviceType.CPU)
    device.num_threads = get_threads()
    output = np.empty(color.shape, np.float32)
    network = device.new_filter("RT")
    images = {"color": color, "output": output, **guides}
    images = {name: np.ascontiguousarray(image, np.float32) for name, image in images.items()}
    for name, image in images.items():
        network.set_image(name, image)
    network.hdr, network.max_memory_mb = True, _MOST_MEGABYTES
    over = threading.Event()
    network.set_progress_monitor(lambda _: not over.is_set())
    with ThreadPoolExecutor(1) as pool:  # This thread stays free for Ctrl-C.
        try:
            running = pool.submit(network.execute)
            while wait([running], 0.1).not_done:
                stopping.check()
        finally:
            over.set()
    running.result()
    return output
