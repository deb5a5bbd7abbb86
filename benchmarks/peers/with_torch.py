"""PyTorch on the CPU: CookTorrance's defaults by hand, and split-sum shading."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch.nn.functional import grid_sample, interpolate, normalize

import pbrpy

from ..cases import Call
from ..workloads import Samples
from . import differentiable, formula

if TYPE_CHECKING:
    from ..suites.tensors import GBuffer


def _by_component(brdf: Callable[..., Any], *tensors: Any) -> Any:
    """With a tensor for each component, which avoids PyTorch's slow sums over a short axis."""
    *directions, color, metallic, roughness = tensors
    white, tinted = brdf(*(x.unbind(-1) for x in directions), metallic, roughness)
    return torch.stack([white + tinted * channel for channel in color.unbind(-1)], -1)


_CAREFUL = differentiable.cook_torrance(torch.sqrt, torch.rsqrt, torch.clamp_min, torch.where)
_UNGUARDED = formula.cook_torrance(torch.sqrt, torch.clamp_min, torch.where)


def components(*tensors: Any) -> Any:
    return _by_component(_CAREFUL, *tensors)


def unguarded(*tensors: Any) -> Any:
    return _by_component(_UNGUARDED, *tensors)


def vectors(n: Any, v: Any, l: Any, color: Any, metallic: Any, roughness: Any) -> Any:
    """As it is usually written, with the clamps that keep its gradients finite."""
    n, v, l = (normalize(x, dim=-1) for x in (n, v, l))
    h = normalize(v + l, dim=-1)
    nv, nl, nh, vh = ((a * b).sum(-1) for a, b in ((n, v), (n, l), (n, h), (v, h)))
    lit = (nv > 0) & (nl > 0)
    nv, nl = nv.clamp_min(1e-6), nl.clamp_min(1e-6)
    a2 = roughness.square().clamp_min(1e-4).square()
    d = a2 / (nh * nh * (a2 - 1) + 1).clamp_min(1e-8).square()
    smith = nl * (nv * nv * (1 - a2) + a2).sqrt() + nv * (nl * nl * (1 - a2) + a2).sqrt()
    specular = 0.5 / math.pi * d / smith
    schlick = (1 - vh).clamp_min(0) ** 5
    dielectric = (1 - metallic) * (0.04 + 0.96 * schlick)
    white = specular * (dielectric + metallic * schlick)
    tinted = specular * metallic * (1 - schlick) + (1 - metallic - dielectric) / math.pi
    return (white * lit)[:, None] + (tinted * lit)[:, None] * color


def evaluate(brdf: Callable[..., Any], samples: Samples) -> Call:
    tensors = list(map(torch.from_numpy, samples))
    return lambda: brdf(*tensors).numpy()


def differentiate(brdf: Callable[..., Any], compiled: bool, samples: Samples) -> Call:
    """Forward and backward, by every direction and parameter. It returns the normals' gradient."""
    tensors = [torch.from_numpy(x).requires_grad_() for x in samples]
    weights = torch.ones(samples.n.shape)
    brdf = torch.compile(brdf, fullgraph=True, dynamic=False) if compiled else brdf
    return lambda: torch.autograd.grad(brdf(*tensors), tensors, weights)[0].numpy()


def split_sum(points: "GBuffer") -> Call:
    """Karis 2013, with one fused lookup for each table."""

    def planes(image: np.ndarray) -> Any:
        return torch.from_numpy(np.array(image, np.float32)).permute(2, 0, 1)[None].contiguous()

    levels = pbrpy.bake.prefiltered(points.environment, 128, levels=8)
    chain = torch.stack([interpolate(planes(x), (128, 256), mode="bilinear") for x in levels], 2)
    irradiance = planes(pbrpy.bake.irradiance(points.environment)) / math.pi
    dfg = planes(pbrpy.bake.dfg(64))
    normal, view, color, metallic, roughness = map(torch.from_numpy, points[:5])

    def read(table: Any, *place: Any) -> Any:
        grid = torch.stack(place, -1)[(None,) * (len(place) - 1)]
        return grid_sample(table, grid, padding_mode="border", align_corners=False).squeeze()

    def angles(x: Any, y: Any, z: Any) -> tuple[Any, Any]:
        return torch.atan2(x, -z) / math.pi, y.clamp(-1, 1).acos() * (2 / math.pi) - 1

    def call() -> np.ndarray:
        n, v, albedo = (x.permute(2, 0, 1).contiguous() for x in (normal, view, color))
        n, v = (x * (x * x).sum(0).rsqrt() for x in (n, v))
        cosine = (n * v).sum(0)
        mirror = 2 * cosine * n - v
        depth = (2 * roughness - 1) * (1 - 1 / len(levels))
        scale, bias = read(dfg, 2 * cosine - 1, 2 * roughness - 1)
        f0 = 0.04 + (albedo - 0.04) * metallic
        specular = read(chain, *angles(*mirror), depth) * (f0 * scale + bias)
        diffuse = read(irradiance, *angles(*n)) * albedo * (0.96 * (1 - metallic))
        return (specular + diffuse).permute(1, 2, 0).numpy()

    return call
