"""A contact map from the attention maps, and what it says of each residue: the CRN's short-cuts between far sites."""

import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from eva_jury.core.records import Target
from eva_predictors.crn.arithmetic import quick_arithmetic
from eva_predictors.crn.optimiser import Optimiser
from eva_predictors.plm.projection import PAIR_CHANNELS, RADII

_WIDTH = 32
_DROPOUT = 0.15
_BANDS = (3, 6, 12, 24, 48)  # of separation along the chain, each from here to the next
_SHARED = 8  # columns that a residue is told of its partners
_LEVEL = (-1.5, -4.0, -3.0, -0.5)  # about the logit of each radius's share of pairs


class ContactNetwork(nn.Module):
    """It refines a map that starts from the pair channels, the residues' own columns and their places in the chain."""

    def __init__(self, columns: int) -> None:
        super().__init__()
        self.residues = nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(columns, 2 * _WIDTH))
        self.pairs = nn.Linear(PAIR_CHANNELS, _WIDTH, bias=False)
        self.separation = nn.Sequential(nn.Linear(3, 32), nn.GELU(), nn.Linear(32, _WIDTH))
        rounds = ((_Neighbours(reach), _Triangles(), _Crowding(columns), _Triangles()) for reach in (1, 2))
        self.blocks = nn.ModuleList(block for blocks in rounds for block in blocks)
        self.head = nn.Linear(_WIDTH, len(RADII))
        self.head.bias.data = torch.tensor(_LEVEL)

    def forward(self, columns: Tensor, pairs: Tensor) -> Tensor:
        """The logit that a pair lies within each of RADII: (radii, length, length)."""
        length = len(columns)
        steps = torch.arange(1, length + 1, device=columns.device)
        place = torch.stack([steps.log() - 3, 4 / steps, torch.full_like(steps.float(), math.log(length / 150))], 1)
        with quick_arithmetic(columns.device):
            added, paired = self.residues(columns).chunk(2, dim=1)
            x = self.pairs(pairs.permute(1, 2, 0)) + added[:, None] / 2 + added / 2 + paired[:, None] * (paired / 2)
            x = x + functional.embedding(_separations(length, x.device), self.separation(place))
            for block in self.blocks:
                x = x + block(x.relu(), columns)
            logits: Tensor = self.head(x.relu()).float().permute(2, 0, 1)
        return (logits + logits.mT) / 2


class _Neighbours(nn.Module):
    """Contacts come in patterns: ladders between strands, and stripes between helices."""

    def __init__(self, reach: int) -> None:
        super().__init__()
        self.convolve = nn.Conv2d(_WIDTH, _WIDTH, 3, padding=reach, dilation=reach)

    def forward(self, x: Tensor, columns: Tensor) -> Tensor:
        change: Tensor = self.convolve(x[None].permute(0, 3, 1, 2))
        return change.permute(0, 2, 3, 1)[0]


class _Triangles(nn.Module):
    """Two residues that have partners in common are near each other."""

    def __init__(self) -> None:
        super().__init__()
        self.edges, self.merge = nn.Linear(_WIDTH, _WIDTH // 2), nn.Linear(_WIDTH // 2, _WIDTH)

    def forward(self, x: Tensor, columns: Tensor) -> Tensor:
        edges = (self.edges(x) - 2).sigmoid().permute(2, 0, 1).contiguous()
        change: Tensor = self.merge((edges @ edges.mT).log1p().permute(1, 2, 0).contiguous())
        return change


class _Crowding(nn.Module):
    """A residue has room for only so many partners, and its columns tell how buried it is."""

    def __init__(self, columns: int) -> None:
        super().__init__()
        self.drop = nn.Dropout(_DROPOUT)
        self.residues, self.window = nn.Linear(_WIDTH + columns, 2 * _WIDTH), nn.Linear(5 * 2 * _WIDTH, _WIDTH)

    def forward(self, x: Tensor, columns: Tensor) -> Tensor:
        own = self.residues(torch.cat([x.sum(dim=1) / 100, self.drop(columns)], dim=1)).relu()
        change: Tensor = self.window(functional.pad(own, (0, 0, 2, 2)).unfold(0, 5, 1).flatten(1)) / 2
        return change[:, None] + change


def summarise(logits: Tensor, columns: Tensor) -> Tensor:
    """For each residue: CN and RWCO, its contacts in each band, and the mean of its far partners' first columns."""
    maps, apart = logits.sigmoid(), _separations(len(columns), logits.device)
    beyond = torch.stack([(maps * (apart >= least)).sum(dim=2) for least in _BANDS])
    bands = -beyond.diff(dim=0, append=torch.zeros_like(beyond[:1]))
    near = maps[RADII.index(8.0)] * (apart >= _BANDS[1])
    partners = near @ columns[:, :_SHARED] / (near.sum(dim=1, keepdim=True) + 0.5)
    return torch.cat([2 * _sums(maps[0]), bands.flatten(0, 1).T.log1p() - 1, partners], dim=1)


def fit_contact_network(
    example: Callable[[Target], tuple[Tensor, Tensor, Tensor]], chains: Sequence[Target], epochs: int
) -> ContactNetwork:
    """`example` gives a chain's columns, pair channels and true maps."""
    torch.manual_seed(0)
    network = ContactNetwork(example(chains[0])[0].shape[1])

    def loss(chain: Target) -> Tensor:
        columns, pairs, maps = example(chain)
        logits = network(columns, pairs)
        entropy = functional.binary_cross_entropy_with_logits(logits, maps, reduction="sum") / len(columns)
        return entropy / 100 + 0.2 * functional.mse_loss(_sums(logits[0].sigmoid()), _sums(maps[0]))

    optimiser = Optimiser(network, rate=0.01, decay=0.03)
    course = [chains[i] for _ in range(epochs) for i in torch.randperm(len(chains))]
    for done, chain in enumerate(course):
        optimiser.step(loss(chain), (done + 0.5) / len(course))
    return network.eval()


def _sums(contacts: Tensor) -> Tensor:
    """CN / ln L and RWCO / L, at about unit size."""
    length = len(contacts)
    apart = _separations(length, contacts.device)
    contacts = contacts * (apart > 2)
    cn, rwco = contacts.sum(dim=1) / math.log(max(length, 2)), (contacts * apart).sum(dim=1) / length
    return torch.stack([cn / 2 - 2, rwco / 4 - 1], dim=1)


def _separations(length: int, device: torch.device) -> Tensor:
    sites = torch.arange(length, device=device)
    return (sites[:, None] - sites).abs()
