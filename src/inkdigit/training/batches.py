"""Lines of any length, packed end to end, so that every batch is a fair sample of the mixture."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from inkdigit.alphabet import in_alphabet
from inkdigit.imaging.line import PAPER
from inkdigit.models.outputs import FRAME_WIDTH
from inkdigit.training.samples import Sample

_GAP_FRAMES = 4  # as far as the widest convolution reaches


class LineBatch(NamedTuple):
    pictures: Tensor  # one picture: the lines, and a channel that is 1 on them and 0 between
    frames: Tensor  # for each line, its frames in that picture; the last is repeated to fill
    widths: Tensor  # for each line, how many frames it has
    unsaid: Tensor  # (frames, classes)
    owners: Tensor  # the line that each spelling belongs to
    symbols: Tensor  # all spellings end to end
    lengths: Tensor
    faults: Tensor  # for each line
    extents: Tensor  # for each frame


def line_batches(draw: Callable[[], Sample], alphabet: str, columns: int) -> Iterator[LineBatch]:
    waiting: list[Sample] = []
    used = 0
    while True:
        sample = draw()
        width = sample.picture.shape[1] + _GAP_FRAMES * FRAME_WIDTH
        if used + width > columns:
            if any(each.spellings for each in waiting):
                yield packed(waiting, alphabet, columns)
            waiting, used = [], 0
        waiting.append(sample)
        used += width


def packed(samples: list[Sample], alphabet: str, columns: int) -> LineBatch:
    picture = np.zeros((2, len(samples[0].picture), columns), np.uint8)
    picture[0] = PAPER
    unsaid = np.zeros((columns // FRAME_WIDTH, 1 + len(alphabet)), bool)
    extents = np.full((len(unsaid), 3), np.nan, np.float32)
    widths = np.array([sample.picture.shape[1] // FRAME_WIDTH for sample in samples])
    starts = np.cumsum([0, *(widths[:-1] + _GAP_FRAMES)])
    for sample, start, end in zip(samples, starts, starts + widths, strict=True):
        place = picture[..., start * FRAME_WIDTH : end * FRAME_WIDTH]
        place[0], place[1], extents[start:end] = sample.picture, 1, sample.extent
        unsaid[start:end, [alphabet.index(symbol) + 1 for symbol in sample.unsaid]] = True
    spellings = [
        (owner, spelling)
        for owner, sample in enumerate(samples)
        for spelling in dict.fromkeys(in_alphabet(each, alphabet) for each in sample.spellings)
    ]
    symbols = [alphabet.index(symbol) + 1 for _, spelling in spellings for symbol in spelling]
    return LineBatch(
        torch.from_numpy(picture[None]),
        torch.from_numpy(
            starts[:, None] + np.minimum(np.arange(widths.max()), widths[:, None] - 1)
        ),
        torch.from_numpy(widths),
        torch.from_numpy(unsaid),
        torch.tensor([owner for owner, _ in spellings]),
        torch.tensor(symbols, dtype=torch.long),
        torch.tensor([len(spelling) for _, spelling in spellings]),
        torch.tensor([sample.faults for sample in samples], dtype=torch.float32),
        torch.from_numpy(extents),
    )
