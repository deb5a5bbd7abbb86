"""What eval costs away from its best case: tiny calls, awkward layouts, memory and GL."""

from functools import partial

import numpy as np

from ..cases import Call, Case, MemoryCase, Peer, SpeedCase
from ..checks import same_values
from ..workloads import SIZES, Samples, uniform_samples, varying_samples
from .evaluation import model_of, prepare_eval

COUNT = SIZES["1Mi"]
LIGHTS = 4
# One call is near the clock's own cost, so a timed call is many.
REPEATS = 1000


def _one_sample() -> Samples:
    samples = uniform_samples(1)
    return samples._replace(n=samples.n[0], v=samples.v[0], l=samples.l[0])


def _repeat_eval(samples: Samples) -> Call:
    model, (n, v, l) = model_of(samples), samples[:3]
    return lambda: [model.eval(n, v, l) for _ in range(REPEATS)]


def _repeat_add(samples: Samples) -> Call:
    v, l = samples.v, samples.l
    return lambda: [np.add(v, l) for _ in range(REPEATS)]


def _broadcast(count: int) -> Samples:
    """(N, 1, 3) surface points under (1, 4, 3) lights."""
    samples = uniform_samples(count // LIGHTS)
    return samples._replace(n=samples.n[:, None], v=samples.v[:, None], l=samples.l[None, :LIGHTS])


def _strided() -> Samples:
    """Directions that are columns of one (N, 9) table."""
    samples = uniform_samples(COUNT)
    n, v, l = np.hsplit(np.hstack(samples[:3]), 3)
    return samples._replace(n=n, v=v, l=l)


def _eval_contiguous(samples: Samples) -> Call:
    n, v, l = (np.ascontiguousarray(x) for x in np.broadcast_arrays(*samples[:3]))
    return prepare_eval(samples._replace(n=n, v=v, l=l))


def _eval_allocating(samples: Samples) -> Call:
    return partial(model_of(samples).eval, *samples[:3])


_CONTIGUOUS = [Peer("contiguous", _eval_contiguous, same_values)]

CASES: list[Case] = [
    SpeedCase(
        "one-sample", _one_sample, _repeat_eval, [Peer("np.add", _repeat_add, None)], REPEATS
    ),
    SpeedCase("broadcast 1Mi", partial(_broadcast, COUNT), prepare_eval, _CONTIGUOUS, COUNT),
    SpeedCase("strided 1Mi", _strided, prepare_eval, _CONTIGUOUS, COUNT),
    *(
        MemoryCase(f"memory 8Mi {kind}", partial(make, SIZES["8Mi"]), _eval_allocating)
        for kind, make in (("varying", varying_samples), ("broadcast", _broadcast))
    ),
    SpeedCase(
        "gl-eval 1Mi varying",
        partial(varying_samples, COUNT),
        partial(prepare_eval, backend="gl"),
        [Peer("cpu", prepare_eval, same_values)],
        COUNT,
    ),
]
