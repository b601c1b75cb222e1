"""A workbench experiment. It runs in a process of its own, so that it can be cancelled."""

import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, Field
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.preprocessing import MinMaxScaler

from inkdigit import classic
from inkdigit.classic.images import ImageTransformer
from inkdigit.classic.pipelines import character_model, loaded_pipeline
from inkdigit.imaging.line import Grey, resized
from inkdigit.models.file import ModelFile
from inkdigit.studies.datasets import Datasets

FEATURES = {
    name: kind
    for name in classic.__all__
    if isinstance(kind := getattr(classic, name), type)
    and issubclass(kind, ImageTransformer)
    and name != "Normaliser"
}
# Each with the parameters that the page offers, at their defaults.
CLASSIFIERS: dict[str, tuple[Callable[..., Any], dict[str, float]]] = {
    "SVM": (classic.PairwiseSVC, {"C": 10.0, "gamma": 0.02}),
    "SVM-KNN": (classic.SVMKNNClassifier, {"n_neighbors": 3, "C": 0.5}),
    "k-NN": (
        lambda n_neighbors: KNeighborsClassifier(n_neighbors, algorithm="brute"),
        {"n_neighbors": 3},
    ),
    "Random forest": (lambda trees: RandomForestClassifier(trees, random_state=0), {"trees": 100}),
    "Neural network": (
        lambda hidden, epochs: MLPClassifier((hidden,), max_iter=epochs, random_state=0),
        {"hidden": 100, "epochs": 60},
    ),
}
DataName = Literal["Small digits", "Dot matrix", "MNIST", "Chars74K"]
_AT_ONCE = 500


class Experiment(BaseModel):
    data: DataName
    samples: int = Field(ge=300, le=60_000)
    features: list[str] = Field(min_length=1)
    classifier: str
    parameters: dict[str, float]


class Outcome(NamedTuple):
    model: ModelFile
    images: Grey  # of the test set; bright ink
    truth: Grey
    answers: Grey


def _data(name: DataName, count: int, folder: Path | None) -> tuple[Grey, Grey]:
    if name == "Small digits":
        images, labels = (digits := load_digits()).images * 15, digits.target
    elif name == "Dot matrix":
        images, labels = classic.make_dot_digits(count, 0.05, 0)
        images = images * 255
    elif name == "MNIST":
        images, labels = Datasets(folder).mnist()
    else:
        (scans, labels), _ = Datasets(folder).chars74k
        images = np.array([resized(255 - scan, 100, 75) for scan in scans])
    some = np.random.default_rng(0).permutation(len(images))[:count]
    return images[some].astype(np.uint8), labels[some].astype(str)


def _trained(
    experiment: Experiment, images: Grey, labels: Grey, report: Callable[[float, str], None]
) -> Pipeline:
    features = make_union(*(FEATURES[name]() for name in experiment.features))
    front = make_pipeline(classic.Normaliser(24), features).fit(images[:1])
    table = []
    for start in range(0, len(images), _AT_ONCE):
        report(0.1 + 0.3 * start / len(images), "Computing features")
        table.append(front.transform(images[start : start + _AT_ONCE]))
    report(0.4, "Training")
    make, defaults = CLASSIFIERS[experiment.classifier]
    classifier = make(
        **{
            name: type(value)(experiment.parameters.get(name, value))
            for name, value in defaults.items()
        }
    )
    back = make_pipeline(MinMaxScaler(), classifier).fit(np.concatenate(table), labels)
    return Pipeline(front.steps + back.steps)


def conduct(
    experiment: Experiment, model: ModelFile | None, folder: Path | None, pipe: Connection
) -> None:
    """Train unless given a model, then test. Sends progress, then an `Outcome` or a message."""
    warnings.simplefilter("ignore")
    try:
        pipe.send((0.02, "Loading the data"))
        images, labels = _data(experiment.data, experiment.samples, folder)
        train, test, taught, truth = train_test_split(
            images, labels, test_size=0.25, random_state=0
        )
        pipeline = (
            loaded_pipeline(model)
            if model
            else _trained(experiment, train, taught, lambda *now: pipe.send(now))
        )
        answers = []
        for start in range(0, len(test), _AT_ONCE):
            pipe.send((0.8 + 0.2 * start / len(test), "Testing"))
            answers.append(pipeline.predict(test[start : start + _AT_ONCE]))
        pipe.send(
            Outcome(
                model or character_model(pipeline, "workbench"),
                test,
                truth,
                np.concatenate(answers),
            )
        )
    except Exception as error:  # whatever the chosen parameters cause goes to the page
        pipe.send(str(error))
