"""How a calibrated model does on held-out sequence."""

from concurrent.futures import Executor

import numpy as np

from splicezoo.genome.candidates import ACCEPTOR, DONOR
from splicezoo.metrics import agreement, ranking
from splicezoo.prediction.consistent import best_consistent_set
from splicezoo.prediction.decode import decode
from splicezoo.prediction.settings import DEFAULT_MIN_SCORE
from splicezoo.training.calibrate import HeldOut
from splicezoo.zoo.calibration import Calibration


def held_out_accuracy(held_out: HeldOut, calibration: Calibration, executor: Executor) -> dict[str, float]:
    decoded = decode(held_out.scan, calibration, executor)
    ranked = [ranking(held_out.are_sites(kind), decoded.sites[kind].probabilities) for kind in (DONOR, ACCEPTOR)]
    donors, acceptors, probabilities = decoded.introns
    called = best_consistent_set(decoded.introns) & (probabilities >= DEFAULT_MIN_SCORE)
    matched = int(held_out.are_introns(donors[called], acceptors[called]).sum())
    introns = agreement(matched, int(called.sum()), len(held_out.introns))
    measures = dict(zip(("site_ap", "top_k"), np.mean(ranked, axis=0).tolist(), strict=True))
    measures |= {f"intron_{name}": value for name, value in introns.items()}
    return {name: round(value, 4) for name, value in measures.items()} | {"introns": len(held_out.introns)}
