"""The 2DTUnet: a U-Net over a text's matrix, with a transformer at its narrowest point."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from callscope.analyses.quality.similarity import MATRIX_ROWS

SUMMARY_WIDTH = 192
_COLUMNS, _CHANNELS, _BRIDGE, _HEADS = 16, 16, 96, 4
_DROP_PATH = 0.1
_PLAIN_MIDDLE = 0.45


class PlainCosine(NamedTuple):
    """The say that the vectors' own cosine has once training is over.

    Training wears away whatever its material never needed, and a new item may need just that.
    """

    weight: float
    ordinary: Tensor
    """The mean direction of ordinary speech. Left in, it makes bland examples seem like everything."""


def _convolutions(given: int, made: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(given, made, 3, padding=1), nn.ReLU(), nn.Conv2d(made, made, 3, padding=1), nn.ReLU()
    )


class TransformerBlock(nn.Module):
    """Equation 4, with drop path on both branches."""

    def __init__(self) -> None:
        super().__init__()
        self.before_attention, self.before_mlp = nn.LayerNorm(_BRIDGE), nn.LayerNorm(_BRIDGE)
        self.queries_keys_values, self.mix = nn.Linear(_BRIDGE, 3 * _BRIDGE), nn.Linear(_BRIDGE, _BRIDGE)
        self.mlp = nn.Sequential(nn.Linear(_BRIDGE, 4 * _BRIDGE), nn.GELU(), nn.Linear(4 * _BRIDGE, _BRIDGE))

    def forward(self, tokens: Tensor) -> Tensor:
        parts = self.queries_keys_values(self.before_attention(tokens)).unflatten(-1, (3, _HEADS, -1))
        attended = nn.functional.scaled_dot_product_attention(*parts.permute(2, 0, 3, 1, 4).unbind())
        tokens = tokens + self._drop_path(self.mix(attended.transpose(1, 2).flatten(2)))
        return tokens + self._drop_path(self.mlp(self.before_mlp(tokens)))

    def _drop_path(self, branch: Tensor) -> Tensor:
        return branch * nn.functional.dropout(torch.ones_like(branch[:, :1, :1]), _DROP_PATH, self.training)


class Bridge(nn.Module):
    """Reads each row of the smallest map, a span of four words, as one token."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        flat = channels * _COLUMNS // 4
        self.enter, self.block, self.leave = nn.Linear(flat, _BRIDGE), TransformerBlock(), nn.Linear(_BRIDGE, flat)
        self.positions = nn.Parameter(0.02 * torch.randn(MATRIX_ROWS // 4, _BRIDGE))

    def forward(self, maps: Tensor) -> Tensor:
        rows = maps.transpose(1, 2)
        read: Tensor = self.leave(self.block(self.enter(rows.flatten(2)) + self.positions))
        return maps + read.view_as(rows).transpose(1, 2)


class Unet(nn.Module):
    def __init__(self, *, transformer: bool) -> None:
        super().__init__()
        size = _CHANNELS
        self.down = nn.ModuleList([_convolutions(size // 2, size), _convolutions(size, 2 * size)])
        self.bottom = nn.Sequential(nn.Conv2d(2 * size, 2 * size, 3, padding=1), nn.ReLU())
        self.bridge = Bridge(2 * size) if transformer else nn.Identity()
        self.widen = nn.ModuleList([nn.ConvTranspose2d(2 * size, 2 * size, 2, 2), nn.ConvTranspose2d(size, size, 2, 2)])
        self.up = nn.ModuleList([_convolutions(4 * size, size), _convolutions(2 * size, size)])

    def forward(self, maps: Tensor) -> Tensor:
        skips = []
        for convolve in self.down:
            skips.append(convolve(maps))
            maps = nn.functional.max_pool2d(skips[-1], 2)
        widened: Tensor = self.bridge(self.bottom(maps))
        for widen, convolve in zip(self.widen, self.up, strict=True):
            widened = convolve(torch.cat([widen(widened), skips.pop()], dim=1))
        return widened


class SimilarityNetwork(nn.Module):
    """Each text is summed up alone, so a scorecard's side is worked out once and only the merge is repeated."""

    def __init__(self, basis: Tensor, centre: Tensor, plain: PlainCosine, *, transformer: bool = True) -> None:
        """`basis` projects a mean vector onto its main directions about `centre`."""
        super().__init__()
        self.width, self._plain_weight = len(centre), plain.weight
        self.ordinary = nn.Buffer(plain.ordinary)
        self.narrow = nn.Sequential(nn.Dropout(0.2), nn.Linear(self.width, _COLUMNS * _CHANNELS // 2, bias=False))
        self.unet = Unet(transformer=transformer)
        self.from_maps = nn.Sequential(nn.Dropout(0.2), nn.Linear(_COLUMNS * _CHANNELS, SUMMARY_WIDTH))
        # The mean vector bypasses the U-Net, so the network starts out as cosine similarity and learns what that lacks.
        self.from_mean = nn.Linear(self.width, SUMMARY_WIDTH)
        self.from_mean.weight.data, self.from_mean.bias.data = basis.clone(), -basis @ centre
        self.merge = nn.Sequential(nn.Linear(2 * SUMMARY_WIDTH, 32), nn.Tanh(), nn.Linear(32, 1))

    def forward(self, rows: Tensor, mean: Tensor, others: Tensor) -> tuple[Tensor, Tensor]:
        summary = self.summarise(rows, mean)
        return self.logits(summary[:, None], others[None]).sigmoid(), summary

    def summarise(self, rows: Tensor, mean: Tensor) -> Tensor:
        image = self.narrow(rows).unflatten(-1, (_CHANNELS // 2, _COLUMNS)).transpose(1, 2)
        is_word = (rows.abs().amax(-1) > 0)[:, None, :, None]
        pooled = (self.unet(image.contiguous(memory_format=torch.channels_last)) * is_word).amax(2).flatten(1)
        parts = self.from_mean(mean) + self.from_maps(pooled).tanh(), nn.functional.normalize(mean) - self.ordinary
        return torch.cat([nn.functional.normalize(part, dim=-1) for part in parts], dim=-1) / 2**0.5

    def logits(self, one: Tensor, other: Tensor) -> Tensor:
        (one, one_plain), (other, other_plain) = map(_parts, (one, other))
        product = one * other
        merged: Tensor = self.merge(torch.cat([4 * (one - other).abs(), 20 * product], dim=-1))[..., 0]
        learnt, weight = merged + 8 * (product.sum(-1) - 0.5), 0 if self.training else self._plain_weight
        return (learnt + weight * ((one_plain * other_plain).sum(-1) - _PLAIN_MIDDLE)) / (1 + weight / 16)


def _parts(summary: Tensor) -> list[Tensor]:
    """What the network made of a text, and its mean vector, each of unit length."""
    return [
        nn.functional.normalize(part, dim=-1) for part in (summary[..., :SUMMARY_WIDTH], summary[..., SUMMARY_WIDTH:])
    ]
