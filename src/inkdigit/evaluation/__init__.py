"""Labelled data, and how a model does on it: metrics, calibration and the report."""
