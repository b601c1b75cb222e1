"""The five experiments that the project grew from, each run beside its original's figures."""

NAMES = ("amounts", "dot-matrix", "digits", "characters", "svm-knn")
