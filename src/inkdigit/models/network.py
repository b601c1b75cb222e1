"""An ONNX graph that takes grey pictures."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np

from inkdigit.imaging.line import Grey
from inkdigit.models.file import ModelFile

_watcher: ContextVar[list[tuple[str, Grey]] | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(on: bool = True) -> Iterator[list[tuple[str, Grey]]]:
    """Collects each picture that this thread shows a network, with that network's name."""
    views: list[tuple[str, Grey]] = []
    token = _watcher.set(views if on else None)
    try:
        yield views
    finally:
        _watcher.reset(token)


class Network:
    def __init__(self, model: ModelFile, name: str) -> None:
        self.session, self._name = model.session(), name

    def run(self, pictures: Sequence[Grey]) -> Any:
        """They must be of one size."""
        if (views := _watcher.get()) is not None:
            views += [(self._name, picture) for picture in pictures]
        return self.session.run(None, {"pictures": np.array(pictures, np.float32)[:, None]})
