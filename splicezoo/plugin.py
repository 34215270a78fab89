"""Everything that a plugin imports. Importing it does not load TensorFlow."""

from splicezoo.genome.bases import Bases, Floats, Positions, one_hot
from splicezoo.genome.orfs import STOP_CODONS, codon_starts, find_orfs
from splicezoo.zoo.family import (
    TRACKS,
    Arrays,
    Choice,
    Dense,
    Family,
    Junctions,
    KerasModel,
    Option,
    Options,
    Paper,
    Training,
)
from splicezoo.zoo.hooks import hookimpl

__all__ = [
    "STOP_CODONS",
    "TRACKS",
    "Arrays",
    "Bases",
    "Choice",
    "Dense",
    "Family",
    "Floats",
    "Junctions",
    "KerasModel",
    "Option",
    "Options",
    "Paper",
    "Positions",
    "Training",
    "codon_starts",
    "find_orfs",
    "hookimpl",
    "one_hot",
]
