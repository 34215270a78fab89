"""Fitting a model to a genome that has no annotation, by training on its own surest calls."""
