"""Do a model's `sample`, `pdf`, `eval` and `albedo` tell the same story?"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pbrpy._base.arguments import FloatArray, integer, number
from pbrpy.directions import from_spherical, sobol
from pbrpy.models.external import External
from pbrpy.models.model import Model, Sample
from pbrpy.models.stacks import pick, picked_values
from pbrpy.testing.inputs import Directions, generator
from pbrpy.testing.pearson import chi_square
from pbrpy.testing.results import (
    CheckResult,
    backend_of,
    device,
    numbers,
    require,
    table,
    title,
)
from pbrpy.testing.sampler_faults import Draws, explain
from pbrpy.testing.stacks import shape_of, subscript
from pbrpy.testing.tolerance import measure
from pbrpy.testing.trial import DEFAULT_MIN_COSINE, assignments

DEFAULT_SAMPLES = 50_000
DEFAULT_SIGNIFICANCE = 1e-4

_N, _TANGENT = (0.0, 0.0, 1.0), (1.0, 0.0, 0.0)
_VIEWS = ((0.9, 0.5), (0.25, 2.0))  # n·v and azimuth
_VIEWS_BELOW = ((-0.95, 0.5), (-0.6, 2.0))  # inside glass, on each side of the critical angle
_MOST_STRETCH = 0.01  # of a unit vector, which may be in half precision
_MODELS = 8  # of a stack
_DRAWS, _COMPARED, _EXPLAINED = 1 << 14, 1 << 11, 1 << 18

# A summary, its evidence, and the call that shows it.
Fault = tuple[str, dict[str, str], str]


@dataclass(frozen=True)
class _View:
    model: Model
    n_dot_v: float
    azimuth: float
    backend: Any

    @property
    def v(self) -> FloatArray:
        return from_spherical(math.acos(self.n_dot_v), self.azimuth)

    def sample(self, u: FloatArray) -> Sample:
        return self.model.sample(_N, self.v, u, tangent=_TANGENT, backend=self.backend)

    def pdf(self, l: FloatArray) -> FloatArray:
        return self.model.pdf(_N, self.v, l, tangent=_TANGENT, backend=self.backend)

    def call(self, u: str) -> str:
        v = tuple(self.v.tolist())
        return f"sample({_N}, {v}, {u}, tangent={_TANGENT}, backend={self.backend!r})"


def _disagreements(view: _View, u: FloatArray, drawn: Sample) -> Iterator[Fault]:
    """Draws whose pdf or weight is not what `pdf` and `eval` say of their direction."""
    kept = np.flatnonzero((drawn.pdf > 0) & (np.abs(drawn.l[:, 2]) > DEFAULT_MIN_COSINE))
    kept = kept[:_COMPARED]
    if not kept.size:
        return
    l, pdf, weight = drawn.l[kept], drawn.pdf[kept, None], drawn.weight[kept]
    directions = Directions(*np.broadcast_arrays(_N, view.v, l, _TANGENT))
    claims = {
        "pdf": ("the pdf that sample returns", pdf),
        "eval": ("weight × pdf / |n·l|", weight * pdf / np.abs(l[:, 2:])),
    }
    for name, (claim, claimed) in claims.items():
        method = getattr(view.model, name)

        def run(p: Directions, method: Any = method) -> FloatArray:
            result = method(p.n, p.v, p.l, tangent=p.tangent, backend=view.backend)
            return np.reshape(result, (len(p.n), -1))

        expected = measure(run, directions)
        excess = expected._replace(rounding=2 * expected.rounding).excess(claimed).max(-1)
        if excess.max() > 1:
            row = np.argmax(excess)
            values = {"sample": numbers(claimed[row]), name: numbers(expected.values[row])}
            call = view.call(str(tuple(u[kept[row]].tolist())))
            yield f"{claim} is not what {name} gives", values, call


def _cause(view: _View, seed: int) -> str:
    """What is wrong with the pdf of a user's sampler, if that can be told."""
    if not isinstance(view.model, External):
        return ""
    u = generator(seed).random((_EXPLAINED, 3), np.float32)
    views = (replace(view, n_dot_v=n_dot_v, azimuth=azimuth) for n_dot_v, azimuth in _VIEWS)
    return explain(
        [Draws(each.v.astype(float), each.sample(u).l.astype(float), each.pdf) for each in views]
    )


def _faults(view: _View, samples: int, significance: float, seed: int) -> Iterator[Fault]:
    u = sobol(_DRAWS, seed=seed)
    drawn = view.sample(u)
    valid = np.isfinite(np.column_stack(drawn)).all(-1) & (drawn.pdf >= 0)
    if not valid.all():
        row = np.argmin(valid)
        values = {name: numbers(part[row]) for name, part in drawn._asdict().items()}
        yield "a draw is not finite", values, view.call(str(tuple(u[row].tolist())))
    stretch = np.abs(np.linalg.norm(drawn.l, axis=-1) - 1) * (drawn.pdf > 0)
    if stretch.max() > _MOST_STRETCH:
        row = np.argmax(stretch)
        values = {"l": numbers(drawn.l[row]), "length": numbers(np.linalg.norm(drawn.l[row]))}
        yield "a drawn direction is not normalised", values, view.call(str(tuple(u[row].tolist())))
    yield from _disagreements(view, u, drawn)

    every_draw = view.call(f"pbrpy.directions.sobol({_DRAWS}, seed={seed})")
    try:
        fit = chi_square(view.sample, view.pdf, view.v, samples=samples, seed=seed)
    except ValueError as error:
        yield str(error), {}, every_draw
        return
    if fit.p_value < significance:
        summary = "the draws do not follow the pdf"
        if cause := _cause(view, seed):
            summary = f"{cause}; the draws do not follow it"
        elif fit.pdf_integral > 1.02:
            summary += f", which is not normalised: it integrates to {fit.pdf_integral:.3g}"
        yield summary, {"chi-square": str(fit)}, every_draw

    weights = drawn.weight.astype(np.float64)
    albedo = view.model._integrate(view.n_dot_v, view.azimuth, view.backend)
    allowed = 6 * weights.std(0) / math.sqrt(_DRAWS) + 0.01 * np.abs(albedo) + 1e-3
    if not np.all(np.abs(weights.mean(0) - albedo) <= allowed):
        values = {"mean weight": numbers(weights.mean(0)), "albedo": numbers(albedo)}
        yield "the weights do not average to the albedo", values, every_draw


@np.errstate(all="ignore")
def check_sampling(
    model: Model,
    *,
    samples: int = DEFAULT_SAMPLES,
    significance: float = DEFAULT_SIGNIFICANCE,
    seed: int,
    backend: str,
) -> CheckResult:
    shape = shape_of(model=model)
    samples = integer("samples", samples, 1000, 10**7)
    backend = backend_of(model, backend)
    if isinstance(model, External) and not model._has_own_sampler:
        advice = "give Shader sample= and pdf=" * ("gl" in model.backends)
        summary = "not checked, because the sampler is pbrpy's"
        return CheckResult("sampling", "note", f"{summary}: {advice}" if advice else summary)
    size = math.prod(shape)
    between = 1 + generator(seed).permutation(max(size - 2, 0))[: _MODELS - 2]
    members = sorted({0, size - 1, *between.tolist()})
    views = _VIEWS + _VIEWS_BELOW * model._is_two_sided
    # Bonferroni's correction: `significance` is the chance of any false alarm.
    level = number("significance", significance, 0, 1) / (len(members) * len(views))
    for member in members:
        single = pick(model, shape, member)
        for n_dot_v, azimuth in views:
            view = _View(single, n_dot_v, azimuth, backend)
            for summary, values, call in _faults(view, samples, level, seed):
                index = subscript(model, shape, member)
                where = f"n·v = {n_dot_v}" + f", model {index} of the stack" * bool(index)
                rows = {"checked": title(single), "worst input": where, **values}
                own = {k: x.tolist() for k, x in picked_values(model, shape, member).items()}
                line = "model" + f".replace({assignments(own)})" * bool(own) + f".{call}"
                rows |= {"device": device(backend), "reproduce": line}
                return CheckResult("sampling", "fail", f"{summary}, at {where}", table(rows))
    tested = f", in {len(members)} of the {size:,} models" * (size > len(members))
    summary = f"draws follow the pdf, and their weights agree with eval and albedo{tested}"
    return CheckResult("sampling", "pass", summary)


def assert_sampling(
    model: Model,
    *,
    samples: int = DEFAULT_SAMPLES,
    significance: float = DEFAULT_SIGNIFICANCE,
    seed: int = 0,
    backend: str = "auto",
) -> CheckResult:
    """Checks that draws follow `pdf`, and that their weights agree with `eval` and `albedo`.

    It runs a chi-square test on `samples` draws at each of two views, and at two more from inside
    glass, which a true sampler fails with the chance `significance`. Of a stack it takes the first,
    the last and six other models. For a `Shader` without `sample=`, it checks nothing and returns
    a note.
    """
    __tracebackhide__ = True
    return require(
        check_sampling(
            model, samples=samples, significance=significance, seed=seed, backend=backend
        )
    )
