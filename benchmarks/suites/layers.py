"""Combinations of layers and of terms, drawn afresh in each run so that none can be tuned for."""

from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

import pbrpy
from pbrpy._base.schema import OPTIONS

from ..cases import Call, Peer, SpeedCase
from ..workloads import SIZES
from .sampling import METHODS, Job, make_job, mitsuba_peers, timed

RNG = np.random.default_rng()
DRAWS = 3
COLOR = (0.6, 0.1, 0.1)
ROUGHNESS, COAT_ROUGHNESS = RNG.uniform(0.35, 0.6), RNG.uniform(0.15, 0.3)

# Material's parameters, and those of Mitsuba's `principled`.
BASE = (
    {"base_color": COLOR, "roughness": ROUGHNESS},
    {"type": "principled", "base_color": {"type": "rgb", "value": COLOR}, "roughness": ROUGHNESS},
)
LAYERS: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    # `principled` maps clearcoat_gloss from 0..1 to an alpha of 0.1..0.001.
    "coat": (
        {"clearcoat": 0.5, "clearcoat_roughness": COAT_ROUGHNESS},
        {"clearcoat": 1.0, "clearcoat_gloss": (0.1 - COAT_ROUGHNESS**2) / 0.099},
    ),
    "sheen": ({"sheen_color": 0.2, "sheen_roughness": 0.5}, {"sheen": 0.5}),
    "anisotropy": ({"anisotropy": 0.3}, {"anisotropic": 0.4}),
    "transmission": ({"transmission": 0.2}, {"spec_trans": 0.2}),
}


def _arguments(layers: tuple[str, ...], side: int) -> dict[str, Any]:
    return BASE[side] | {key: value for name in layers for key, value in LAYERS[name][side].items()}


def _material(layers: tuple[str, ...], job: Job, **more: Any) -> Call:
    return timed(pbrpy.Material(**_arguments(layers, 0), **more), job)


def _varying(layers: tuple[str, ...], job: Job) -> Call:
    """With a value for each sample, of every parameter that the layers name."""
    arguments = {
        name: RNG.uniform(0.2, 0.8, (len(job.v), 3)[: 1 + name.endswith("color")]).astype("f")
        for name in _arguments(layers, 0)
    }
    return timed(pbrpy.Material(**arguments), job)


def _albedo(layers: tuple[str, ...], job: Job) -> Call:
    return partial(pbrpy.Material(**_arguments(layers, 0)).albedo, job.v[:, 2].copy())


def _textbook(terms: dict[str, str], job: Job) -> Call:
    return timed(pbrpy.CookTorrance(base_color=COLOR, roughness=ROUGHNESS, **terms), job)


def _case(name: str, method: str, size: str, prepare: Any, peers: list[Peer]) -> SpeedCase:
    job = partial(make_job, name, method, SIZES[size])
    return SpeedCase(f"{name} .{method} {size}", job, prepare, peers, SIZES[size])


def _name(layers: tuple[str, ...]) -> str:
    return "all" if len(layers) == len(LAYERS) else "+".join(layers) or "plain"


_SOME = [layers for count in (1, 2, 3) for layers in combinations(LAYERS, count)]
DRAWN = [(), *(_SOME[k] for k in sorted(RNG.choice(len(_SOME), DRAWS, False))), tuple(LAYERS)]
TERMS = [
    {
        name: str(RNG.choice([c for c in OPTIONS[name] if c not in {"none", "exact", "fixed"}]))
        for name in ("masking", "fresnel", "diffuse", "balance")
    }
    for _ in range(DRAWS)
]
TERMS += [{"fresnel": "exact"}, {"distribution": "beckmann"}, {"distribution": "blinn_phong"}]
PLAIN = [Peer("plain", partial(_material, ()), None)]

CASES = [
    *(
        # The two models' lobes differ, and so do the shares of their samples.
        _case(
            _name(layers),
            method,
            size,
            partial(_material, layers),
            mitsuba_peers(_arguments(layers, 1), method, 1.0 if method == "pdf" else 0.5),
        )
        for layers in DRAWN
        for method in METHODS
        for size in ("64Ki", "4Mi")
    ),
    *(
        _case(
            f"varying {_name(layers)}",
            method,
            "64Ki",
            partial(_varying, layers),
            [Peer("uniform", partial(_material, layers), None)],
        )
        for layers in DRAWN
        for method in METHODS
    ),
    *(
        _case("film", method, "64Ki", partial(_material, (), iridescence=1), PLAIN)
        for method in METHODS
    ),
    *(
        _case(
            _name(layers),
            "albedo",
            "64Ki",
            partial(_albedo, layers),
            [
                Peer(
                    "eval",
                    lambda job, layers=layers: _material(layers, job._replace(method="eval")),
                    None,
                )
            ],
        )
        for layers in (DRAWN[0], DRAWN[-1])
    ),
    *(
        _case(
            "+".join(terms.values()),
            "eval",
            "64Ki",
            partial(_textbook, terms),
            [Peer("default", partial(_textbook, {}), None)],
        )
        for terms in TERMS
    ),
]
