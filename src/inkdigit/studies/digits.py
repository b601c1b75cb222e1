"""Five classifiers on MNIST, and digits in photos (Chychkarov and others)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from inkdigit.alphabet import digits_of
from inkdigit.classic import Normaliser, segment
from inkdigit.evaluation.metrics import edits
from inkdigit.imaging.line import Grey
from inkdigit.pipeline import default_reader
from inkdigit.studies.datasets import MissingData
from inkdigit.studies.study import SEED, Study

Predict = Callable[[Grey], Grey]
_BORDER = 0.2


def _rows(images: Grey) -> Grey:
    return images.reshape(len(images), -1).astype(np.float32) / 255


def _mlp(width: int = 100, depth: int = 1, **options: Any) -> Any:
    return MLPClassifier((width,) * depth, random_state=SEED, **{"max_iter": 15} | options)


def _sweeps(study: Study) -> None:
    count, tested = study.size(3000, 60_000), study.size(2000, 10_000)
    (images, labels), (test, truth) = study.data.mnist(), study.data.mnist("t10k")
    train, queries = _rows(images[:count]), _rows(test[-tested:])

    def curve(make: Callable[[Any], Any], *settings: Any) -> dict[Any, float]:
        return {
            s: make(s).fit(train, labels[:count]).score(queries, truth[-tested:]) for s in settings
        }

    def svm(kernel: str) -> Callable[[float], Any]:
        return lambda C: make_pipeline(
            PCA(50, random_state=SEED), SVC(C=C, kernel=kernel, max_iter=10**6)
        )

    study.note(f"The sweeps train on {count:,} digits and test on {tested:,}.")
    study.sweep(
        "svm",
        "SVM",
        "C",
        {k: curve(svm(k), 0.1, 1, 10, 50, 100) for k in ("linear", "poly", "rbf")},
    )
    sweeps: dict[str, tuple[Callable[[Any], Any], tuple[Any, ...]]] = {
        "k-NN neighbours": (KNeighborsClassifier, (1, 3, 5, 9, 15)),
        "Forest trees": (
            lambda n: RandomForestClassifier(n, random_state=SEED),
            (10, 30, 100, 200),
        ),
        "MLP width": (_mlp, (25, 100, 400, 800)),
        "MLP depth": (lambda depth: _mlp(depth=depth), (1, 4, 8)),
        "MLP solver": (lambda solver: _mlp(solver=solver), ("sgd", "adam", "lbfgs")),
        "MLP learning rate": (lambda rate: _mlp(learning_rate_init=rate), (1e-4, 1e-3, 1e-2, 1e-1)),
        "MLP epochs": (lambda epochs: _mlp(max_iter=epochs), (2, 5, 15, 40)),
    }
    for title, (make, settings) in sweeps.items():
        study.sweep(
            title.lower().replace(" ", "-"),
            title,
            title.split(" ", 1)[1],
            {title: curve(make, *settings)},
        )


def _best_of_each(study: Study) -> None:
    (images, labels), (test, truth) = study.data.mnist(), study.data.mnist("t10k")
    classifiers = {
        "SVM, RBF, C = 50": make_pipeline(PCA(50, random_state=SEED), SVC(C=50, cache_size=1000)),
        "k-NN, k = 3": make_pipeline(PCA(50, random_state=SEED), KNeighborsClassifier(3)),
        "Random forest": RandomForestClassifier(study.size(60, 500), random_state=SEED, n_jobs=-1),
        "MLP": _mlp(study.size(256, 800), max_iter=study.size(12, 40)),
    }
    for name, classifier in classifiers.items():
        study.figure(
            f"MNIST: {name}", classifier.fit(_rows(images), labels).score(_rows(test), truth), 0.975
        )
    study.note("The original gives one range for all five classifiers, 97.5 to 98.5%.")


def _cnn(images: Grey, labels: Grey, epochs: float, study: Study) -> Predict:
    try:
        from inkdigit.training.characters import trained_classifier
    except ModuleNotFoundError as error:
        raise MissingData("The CNN needs inkdigit[train].") from error
    said = 0

    def progress(done: float, loss: float) -> None:
        nonlocal said
        if int(done * 5) > said:
            said = int(done * 5)
            study.say(f"  training the CNN: {done:.0%}, loss {loss:.3f}")

    return trained_classifier(images, labels, epochs, progress)


def _mnist_cnn(study: Study) -> None:
    test, truth = study.data.mnist("t10k")
    answers = _cnn(*study.data.mnist(), study.size(12, 60), study)(test)
    study.figure("MNIST: CNN", np.mean(answers == truth), 0.985)
    study.confusion("confusion", "The CNN on MNIST", truth, answers)


def _squares(inks: Any, border: float = _BORDER) -> Grey:
    return Normaliser(28, border, binary=True).transform(inks).reshape(-1, 28, 28).astype(np.uint8)


def _photos(study: Study) -> None:
    images, labels = (part[: study.size(20_000, 60_000)] for part in study.data.mnist())
    binarised, dense = _squares(images), _mlp(256, max_iter=10)
    dense.fit(_rows(binarised), labels)
    readers: dict[str, Predict] = {"dense network": lambda squares: dense.predict(_rows(squares))}
    try:
        readers["CNN"] = _cnn(binarised, labels, study.size(3, 10), study)
    except MissingData as missing:
        study.note(f"Skipped: the CNN on photos. {missing}")
    test, truth = (part[:2000] for part in study.data.mnist("t10k"))
    borders = (0, 0.1, 0.15, 0.2, 0.25, 0.35, 0.5)
    curves = {
        name: {b: float(np.mean(read(_squares(test, b)) == truth)) for b in borders}
        for name, read in readers.items()
    }
    study.sweep("border", "Accuracy against border", "Border", curves)
    for name, curve in curves.items():
        for border, original in ((0.2, 1.0), (0.5, 0.8)):
            study.figure(f"{border:.0%} border, {name}", curve[border], original)
    originals = {
        "slabs": {"CNN": 41 / 42, "dense network": 0.7},
        "wagons": {"CNN": 0.55},
        "water-meters": {"CNN": 0.55},
        "paper": {},
    }
    for name, figures in originals.items():
        try:
            _photo_set(study, name, readers, figures)
        except MissingData as missing:
            study.note(f"Skipped: {name}. {missing}")


def _photo_set(
    study: Study, name: str, readers: dict[str, Predict], originals: dict[str, float]
) -> None:
    crops = study.data.crops(name)

    def digits_right(texts: list[str]) -> float:
        pairs = [
            pair
            for text, (_, row) in zip(texts, crops, strict=True)
            for pair in edits(row["text"], text)
        ]
        return sum(a == b for a, b in pairs) / len(pairs)

    finders = {
        "contours": lambda image: segment.contour_digits(image, painted=name == "wagons"),
        "MSER": segment.mser_digits,
    }
    for way, find in finders.items():
        found = [[piece.ink for piece in find(image)] for image, _ in crops]
        squares, ends = (
            _squares([ink for inks in found for ink in inks]),
            np.cumsum([len(inks) for inks in found]),
        )
        for reader, read in readers.items():
            texts = ["".join(map(str, part)) for part in np.split(read(squares), ends[:-1])]
            original = originals.get(reader) if way == "contours" else None
            study.figure(
                f"{name} (stand-in), digits right: {way}, {reader}", digits_right(texts), original
            )
    texts = [digits_of(default_reader().read(image).text) for image, _ in crops]
    study.figure(f"{name} (stand-in), digits right: line reader", digits_right(texts))


PARTS = {
    "Parameter sweeps": _sweeps,
    "Each classifier on all of MNIST": _best_of_each,
    "A CNN on MNIST": _mnist_cnn,
    "Borders and photos": _photos,
}
