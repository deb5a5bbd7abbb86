"""Maps from flash photographs, by Adam over a compiled PyTorch model, with pbrpy's loss."""

from typing import Any

import numpy as np
import torch

from ..cases import Call
from ..suites.fitting import Capture, errors
from . import differentiable

_STEPS, _RATE = 300, 0.08
_brdf = differentiable.cook_torrance(torch.sqrt, torch.rsqrt, torch.clamp_min, torch.where)


@torch.compile(fullgraph=True, dynamic=False)
def _loss(x: Any, v: Any, l: Any, target: Any) -> Any:
    """Texels lie along the last axis, which is the one that PyTorch vectorises."""
    n = x[5], x[6], torch.ones_like(x[5])
    white, tinted = _brdf(n, v.unbind(), l.unbind(), x[3], x[4])
    cosine = (n[0] * l[0] + n[1] * l[1] + l[2]).abs() * torch.rsqrt(n[0] ** 2 + n[1] ** 2 + 1)
    return sum(
        (torch.log((white + tinted * x[c]) * cosine + 0.01) - target[c]).square().sum()
        for c in range(3)
    )


def fit(data: Capture) -> Call:
    shape = data.photos.shape[:2]
    v, l, photos = (torch.from_numpy(a.reshape(-1, 12, 3).T.copy()) for a in data[:3])
    target = torch.log(photos + 0.01)

    def call() -> dict[str, float]:
        x = torch.tensor([0.5, 0.5, 0.5, 0.3, 0.5, 0, 0])[:, None].repeat(1, v.shape[-1])
        optimizer = torch.optim.Adam([x.requires_grad_()], _RATE, betas=(0.9, 0.9), fused=True)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, _STEPS)
        for _ in range(_STEPS):
            optimizer.zero_grad()
            _loss(x, v, l, target).backward()
            optimizer.step()
            schedule.step()
            x.data[:4].clamp_(0, 1)
            x.data[4].clamp_(0.05, 1)
        found = x.detach().numpy().T.reshape(*shape, 7)
        n = np.dstack([found[..., 5:], np.ones(shape)])
        maps = {"base_color": found[..., :3], "metallic": found[..., 3], "roughness": found[..., 4]}
        return errors(data, maps | {"n": n / np.linalg.norm(n, axis=-1, keepdims=True)})

    return call
