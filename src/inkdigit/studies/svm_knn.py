"""An SVM among the nearest neighbours, on MNIST (after Zhang, Berg, Maire and Malik, 2006)."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier

from inkdigit.classic import SVMKNNClassifier
from inkdigit.studies.study import SEED, Study

_DIGITS = 42_000


def _data(study: Study) -> None:
    images, labels = (part[:_DIGITS] for part in study.data.mnist())
    with study.plot("class-counts", "Digits of each class", "Digit", "Count") as axes:
        axes.bar(range(10), np.bincount(labels, minlength=10))
    with study.plot("intensity", "Mean intensity of each class", "Digit", "Grey level") as axes:
        axes.bar(range(10), [images[labels == digit].mean() for digit in range(10)])


def _classify(study: Study) -> None:
    images, labels = (part[:_DIGITS] for part in study.data.mnist())
    pixels = images.reshape(len(images), -1) / 255
    train, test, taught, truth = train_test_split(
        pixels, labels, test_size=0.4, stratify=labels, random_state=SEED
    )
    forest = RandomForestClassifier(10, random_state=SEED).fit(train, taught)
    study.figure("Random forest, 10 trees", forest.score(test, truth), 0.9351)
    pca = PCA(200, random_state=SEED).fit(train)
    kept = pca.explained_variance_ratio_.cumsum()
    study.figure("Variance kept by 60 components", kept[59], 0.97)
    study.note(
        f"60 components keep {kept[59]:.0%} of the variance; the first 200 keep {kept[-1]:.0%}."
    )
    with study.plot("variance", "Explained variance", "Components", "Share kept") as axes:
        axes.plot(range(1, 201), kept)
    train, test = (pca.transform(part)[:, :60] for part in (train, test))
    study.figure("k-NN, k = 3", KNeighborsClassifier(3).fit(train, taught).score(test, truth))
    curves = {
        C: {
            k: SVMKNNClassifier(k, C).fit(train, taught).score(test, truth)
            for k in (2, 3, 5, 10, 30)
        }
        for C in (0.5, 10)
    }
    study.figure("SVM-KNN, k = 3, C = 0.5", curves[0.5][3], 0.9714)
    study.figure("SVM-KNN, k = 30, C = 10", curves[10][30])
    study.sweep(
        "neighbours", "SVM-KNN", "Neighbours", {f"C = {C}": curve for C, curve in curves.items()}
    )
    study.confusion(
        "confusion", "SVM-KNN, k = 3", truth, SVMKNNClassifier().fit(train, taught).predict(test)
    )


PARTS = {"The data": _data, "SVM-KNN": _classify}
