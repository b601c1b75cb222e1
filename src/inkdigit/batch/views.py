"""Saves exactly what each network was shown."""

from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from inkdigit.batch.annotate import picture_stem
from inkdigit.models.network import watching
from inkdigit.records import Record


def with_views_saved(records: Iterator[Record], folder: Path) -> Iterator[Record]:
    """Each picture is named for the record that follows it, its turn, and its network."""
    while True:
        with watching() as views:
            record = next(records, None)
        if record is None:
            return
        stem = picture_stem(record.source, record.page)
        for turn, (network, picture) in enumerate(views, 1):
            Image.fromarray(picture).save(folder / f"{stem}-{turn:03}-{network}.png")
        yield record
