"""The Workbench page's requests."""

import multiprocessing
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Annotated, Any, get_args

import numpy as np
from fastapi import APIRouter, Query, Request, Response
from sklearn.metrics import confusion_matrix

from inkdigit.errors import UsageError
from inkdigit.grammar import Char
from inkdigit.models.file import ModelFile, parsed_model
from inkdigit.pipeline import Reader
from inkdigit.web import experiments
from inkdigit.web.experiments import Experiment, Outcome
from inkdigit.web.uploads import computed, data_url, uploads

_SAMPLES_A_PAGE = 60


class Workbench:
    """One experiment at a time."""

    def __init__(self, data: Path | None) -> None:
        self._data = data
        self._process: Any = None
        self._status: dict[str, Any] = {"running": False, "share": 0, "message": ""}
        self._outcome: Outcome | None = None
        self._reader: Reader | None = None
        self._lock = threading.RLock()
        self.router = APIRouter(prefix="/ui/workbench", include_in_schema=False)
        for get in (self.choices, self.status, self.samples, self.save):
            self.router.get(f"/{get.__name__}")(get)
        for post in (self.train, self.test, self.cancel, self.load, self.read):
            self.router.post(f"/{post.__name__}")(post)

    def choices(self) -> dict[str, Any]:
        classifiers = {name: defaults for name, (_, defaults) in experiments.CLASSIFIERS.items()}
        return {
            "data": get_args(experiments.DataName),
            "features": list(experiments.FEATURES),
            "classifiers": classifiers,
        }

    def status(self) -> dict[str, Any]:
        status, outcome = self._status | {"model": self._reader is not None}, self._outcome
        if outcome is not None:
            classes = np.union1d(outcome.truth, outcome.answers)
            matrix = confusion_matrix(outcome.truth, outcome.answers, labels=classes)
            status |= {"classes": classes.tolist(), "confusion": matrix.tolist()}
        return status

    def samples(
        self, page: Annotated[int, Query(ge=0)] = 0, wrong: bool = False
    ) -> list[dict[str, str]]:
        if self._outcome is None:
            return []
        _, images, truth, answers = self._outcome
        shown = np.flatnonzero((truth != answers) | (not wrong))[page * _SAMPLES_A_PAGE :][
            :_SAMPLES_A_PAGE
        ]
        return [
            {
                "picture": data_url(255 - images[i], suffix=".png"),
                "truth": truth[i],
                "answer": answers[i],
            }
            for i in shown
        ]

    def train(self, experiment: Experiment) -> dict[str, Any]:
        if (
            experiment.classifier not in experiments.CLASSIFIERS
            or set(experiment.features) - experiments.FEATURES.keys()
        ):
            raise UsageError("unknown feature or classifier")
        return self._start(experiment, None)

    def test(self, experiment: Experiment) -> dict[str, Any]:
        return self._start(experiment, self._current().model("character"))

    def cancel(self) -> dict[str, Any]:
        with self._lock:
            if self._process is not None:
                self._process.kill()
                self._process, self._status = (
                    None,
                    {"running": False, "share": 0, "message": "Cancelled."},
                )
        return self.status()

    def save(self) -> Response:
        headers = {"content-disposition": 'attachment; filename="workbench.inkmodel"'}
        return Response(self._current().model("character").to_bytes(), headers=headers)

    async def load(self, request: Request) -> dict[str, Any]:
        [(name, content)] = await uploads(request)
        model = parsed_model(content, name)
        if (model.role, model.engine) != ("character", "sklearn"):
            raise UsageError(f"{name} was not made by the workbench")
        reader = Reader(model)
        await computed(request, lambda: reader.recogniser_for(Char()))
        self._reader, self._outcome = reader, None
        self._status = self._status | {"message": f"Loaded {name}."}
        return self.status()

    async def read(self, request: Request) -> dict[str, Any]:
        [(_, content)] = await uploads(request)
        return (await computed(request, lambda: self._current().read(content, Char()))).to_dict()

    def _current(self) -> Reader:
        if self._reader is None:
            raise UsageError("there is no workbench model yet: train or load one")
        return self._reader

    def _start(self, experiment: Experiment, model: ModelFile | None) -> dict[str, Any]:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe(duplex=False)
        with self._lock, theirs:
            self.cancel()
            self._process = context.Process(
                target=experiments.conduct,
                args=(experiment, model, self._data, theirs),
                daemon=True,
            )
            self._status = {"running": True, "share": 0, "message": "Starting"}
            self._process.start()
            threading.Thread(target=self._follow, args=(self._process, ours), daemon=True).start()
        return self.status()

    def _follow(self, process: Any, pipe: Connection) -> None:
        message = "The experiment's process died."
        with pipe, suppress(EOFError, OSError):
            while True:
                news = pipe.recv()
                with self._lock:
                    if process is not self._process:
                        break
                    if isinstance(news, Outcome):
                        self._outcome, self._reader = news, Reader(news.model)
                        right = np.mean(news.truth == news.answers)
                        message = f"{right:.1%} right on {len(news.truth)} test samples."
                    elif isinstance(news, str):
                        message = news
                    else:
                        self._status = {"running": True, "share": news[0], "message": news[1]}
        process.join()
        with self._lock:
            if process is self._process:
                self._process, self._status = (
                    None,
                    {"running": False, "share": 0, "message": message},
                )
