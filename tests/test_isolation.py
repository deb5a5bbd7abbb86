"""A library that crashes or hangs in a worker costs only that call."""

import os
import signal
import time

import pytest

from pbrpy._base import isolation

pytestmark = pytest.mark.unsanitized


def test_a_worker_is_kept_and_replaced_after_a_crash():
    worker = isolation.call("it", os.getpid)
    with pytest.raises(ValueError, match="invalid literal"):
        isolation.call("it", int, "many")
    assert isolation.call("it", os.getpid) == worker != os.getpid()
    with pytest.raises(ValueError, match=r"USD crashed on it \(exit status -9\)"):
        isolation.call("USD", signal.raise_signal, signal.SIGKILL)
    assert isolation.call("it", os.getpid) != worker


@pytest.mark.parametrize(("limit", "cause"), [("MAX_SECONDS", "0 seconds"), ("MAX_BYTES", "0 GiB")])
def test_limits(monkeypatch, limit, cause):
    monkeypatch.setattr(isolation, limit, 0)
    with pytest.raises(ValueError, match=f"limit of {cause}"):
        isolation.call("it", time.sleep, 100)


def test_a_forked_child_leaves_its_parents_worker_alone(run_python):
    run_python(
        "import os\n"
        "from pbrpy._base.isolation import call\n"
        "worker = call('it', os.getpid)\n"
        "if not os.fork():\n"
        "    os._exit(call('it', os.getpid) == worker)\n"
        "assert os.wait()[1] == 0 and call('it', os.getpid) == worker\n"
    )
