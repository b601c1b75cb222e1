"""62 classes from few samples, on Chars74K (Krishna, Maheshwari, Jain and Marik)."""

from functools import cache
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from inkdigit import classic
from inkdigit.grammar import Char
from inkdigit.imaging.line import Grey
from inkdigit.pipeline import default_reader
from inkdigit.studies.study import SEED, Study

_FEATURES = {
    "zoning": classic.Zoning,
    "eccentricity": classic.Eccentricity,
    "Haralick": classic.Haralick,
    "moments": classic.RawMoments,
    "covariance": classic.PixelCovariance,
    "contour": classic.ContourProfile,
    "histograms": classic.Projections,
    "13-point": classic.ThirteenPoint,
    "holes": classic.Holes,
    "DDD": classic.DirectionalDistanceDistribution,
    "chain code": classic.ChainCode,
}
_BEST = ("zoning", "eccentricity", "Haralick")


def _svm(C: float = 10) -> Any:
    return SVC(C=C, kernel="poly", degree=1)


def _classical(study: Study) -> None:
    (images, labels), _ = study.data.chars74k
    inks = [classic.preprocess.trim(image < 128) for image in images]

    @cache
    def squares(size: int = 32, thin: bool = False) -> Grey:
        return classic.Normaliser(size, keep_aspect=False, thin=thin).transform(inks)

    @cache
    def features(name: str) -> Grey:
        return np.asarray(_FEATURES[name]().transform(squares()))

    def answers(classifier: Any, table: Grey, folds: int = 10) -> Grey:
        splits = StratifiedKFold(folds, shuffle=True, random_state=SEED)
        return np.asarray(
            cross_val_predict(make_pipeline(MinMaxScaler(), classifier), table, labels, cv=splits)
        )

    def score(classifier: Any, table: Grey) -> float:
        return float(np.mean(answers(classifier, table, study.size(3, 10)) == labels))

    def combined(*names: str) -> Grey:
        return np.hstack([features(name) for name in names])

    best = answers(_svm(), combined(*_BEST))
    study.figure("SVM: zoning, eccentricity, Haralick", np.mean(best == labels), 0.788)
    study.confusion("confusion", "The SVM on Chars74K", labels, best)
    forest = RandomForestClassifier(study.size(100, 500), random_state=SEED, n_jobs=-1)
    for names, original in ((("zoning",), 0.6803), (("zoning", "contour"), 0.7771)):
        study.figure(
            f"Forest: {', '.join(names)}",
            np.mean(answers(forest, combined(*names), study.size(5, 10)) == labels),
            original,
        )
    extended = np.hstack([combined(*_BEST, "DDD", "chain code"), classic.Size().transform(inks)])
    study.figure(
        "SVM: those, with DDD, chain code and size", np.mean(answers(_svm(), extended) == labels)
    )
    study.note(
        f"The original gives no split. The SVM figures use 10 stratified folds, "
        f"the forest's {study.size(5, 10)} "
        f"and the sweeps {study.size(3, 10)}, so a writer is on both sides."
    )
    with study.plot("features", "Each feature alone, on the SVM", "Accuracy") as axes:
        axes.barh(list(_FEATURES), [score(_svm(), features(name)) for name in _FEATURES])
    with study.plot("combinations", "Zoning with one more feature", "Accuracy") as axes:
        others = list(_FEATURES)[1:]
        axes.barh(others, [score(_svm(), combined("zoning", name)) for name in others])
    zones = {n: score(_svm(), classic.Zoning(n).transform(squares())) for n in (2, 4, 6, 8, 12)}
    study.sweep("zones", "Zones a side", "Zones", {"SVM": zones})
    sizes = {
        name: {n: score(_svm(), classic.Zoning().transform(squares(n, thin))) for n in (16, 32, 64)}
        for name, thin in (("as written", False), ("thinned", True))
    }
    study.sweep("sizes", "Image size", "Pixels a side", sizes)
    table = combined(*_BEST)
    study.sweep(
        "svm",
        "SVM, polynomial of degree 1",
        "C",
        {"SVM": {C: score(_svm(C), table) for C in (0.3, 1, 3, 10, 100)}},
    )
    study.sweep(
        "k-nn",
        "k-NN",
        "Neighbours",
        {"k-NN": {k: score(KNeighborsClassifier(k), table) for k in (1, 3, 5, 9)}},
    )
    for layers in ((128,), (128, 128)):
        network = MLPClassifier(
            layers, alpha=0.1, learning_rate_init=3e-3, max_iter=100, random_state=SEED
        )
        study.figure(f"Network, hidden layers: {len(layers)}", score(network, table))


def _bundled(study: Study) -> None:
    (images, labels), writers = study.data.chars74k
    reader = default_reader()
    unseen = ~np.isin(writers, reader.model("character").provenance["chars74k_writers"])
    values = np.array([str(reader.read(image, Char()).value) for image in images[unseen]])
    study.figure("Bundled CNN, on writers it never saw", np.mean(values == labels[unseen]), 0.788)
    study.figure(
        "The same, ignoring case", np.mean(np.char.lower(values) == np.char.lower(labels[unseen]))
    )


PARTS = {"Features and classifiers": _classical, "The bundled character reader": _bundled}
