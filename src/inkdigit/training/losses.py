"""What the networks are trained to minimise."""

import torch
from torch import Tensor
from torch.nn import functional

from inkdigit.neural.layout import BOTTOM, FAULTS, INSIDE, SIDE_OUTPUTS, THINGS, TOP
from inkdigit.training.pages import PageBatch
from inkdigit.training.samples import LineBatch

_NEVER = -1e4
# Lines that cost far more than this are mostly illegible or mislabelled, and count for less.
_TOLERANCE = 4


def spelling_loss(scores: Tensor, batch: LineBatch) -> Tensor:
    """For each line, minus the log of the summed probability of all that agrees with its label.

    Symbols that the label is silent about count as CTC blanks, which sums over every place and
    number of them. A label of digits alone therefore says nothing against separators.
    """
    lines, frames, _ = scores.shape
    silent = batch.unsaid[:, None, :]
    blank = torch.logaddexp(scores[..., 0], scores.masked_fill(~silent, _NEVER).logsumexp(-1))
    merged = torch.cat([blank[..., None], scores.masked_fill(silent, _NEVER)[..., 1:]], -1)
    each = functional.ctc_loss(
        merged.log_softmax(-1)[batch.owners].transpose(0, 1),
        batch.symbols,
        torch.full_like(batch.lengths, frames),
        batch.lengths,
        reduction="none",
        zero_infinity=True,
    )
    owned = batch.owners == torch.arange(lines, device=scores.device)[:, None]
    return -torch.where(owned, -each, _NEVER).logsumexp(1) * owned.any(1)


def _known_mean(losses: Tensor, target: Tensor) -> Tensor:
    known = ~target.isnan()
    return (losses * known).sum() / known.sum().clamp(min=1)


def line_loss(outputs: Tensor, batch: LineBatch) -> Tensor:
    scores, side = outputs[..., :-SIDE_OUTPUTS], outputs[..., -SIDE_OUTPUTS:]

    def logistic(logits: Tensor, target: Tensor) -> Tensor:
        losses = functional.binary_cross_entropy_with_logits(
            logits, target.nan_to_num(), reduction="none"
        )
        return _known_mean(losses, target)

    edges = batch.extents[..., 1:]
    return (
        _TOLERANCE * (spelling_loss(scores, batch) / _TOLERANCE).log1p().mean()
        + 3 * logistic(side[..., : len(FAULTS)].amax(1), batch.faults)
        + logistic(side[..., INSIDE], batch.extents[..., 0])
        + 3 * _known_mean((side[..., TOP : BOTTOM + 1] - edges.nan_to_num()).abs(), edges)
    )


def detector_loss(maps: Tensor, batch: PageBatch) -> Tensor:
    logits, wanted = maps[:, : len(THINGS)], batch.maps[:, : len(THINGS)]
    each = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
    found = logits.sigmoid()
    overlap = (found * wanted).sum((0, 2, 3))
    dice = 1 - (2 * overlap + 1) / ((found**2 + wanted**2).sum((0, 2, 3)) + 1)
    shapes = batch.maps[:, len(THINGS) :]
    errors = (maps[:, len(THINGS) :] - shapes.nan_to_num()).abs()
    return 25 * each.mean() + dice.mean() + 2 * _known_mean(errors, shapes)
