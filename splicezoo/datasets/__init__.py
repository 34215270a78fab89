"""Labelled examples from genomes and window files, and their folds."""
