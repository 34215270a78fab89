"""Bringing the cards of older model files up to the present format."""

from dataclasses import asdict
from typing import Any

from splicezoo.decoder.lengths import INTRON_KNOTS
from splicezoo.decoder.parameters import Parameters
from splicezoo.zoo.calibration import GENE_FEATURES, INTRON_FEATURES, SITE_FEATURES, START_FEATURES, logistic_model
from splicezoo.zoo.registry import discover

_USUAL_STEP = 6


def from_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    """Format 1 kept its calibration as bare lists, weighed the tracks by the row, and knew only the standard code."""
    old, family = fields["calibration"], discover().families.get(fields["family"])
    revisions = [family, *family.older] if family and not fields["trained_window"] else []
    dense = next((one.dense for one in revisions if one.revision == fields["revision"]), None)
    step = (dense and dense.track_step) or _USUAL_STEP
    lines = zip(("donor", "acceptor"), old["slopes"], old["intercepts"], strict=True)
    calibration = {
        "method": old["method"],
        "odds": {head: {"slope": slope, "intercept": intercept} for head, slope, intercept in lines},
        "intron_lengths": {"lengths": INTRON_KNOTS.tolist(), "values": old["intron_lengths"]["log_density"]},
        "site_decoder": _decoder(step, *old["parse"]),
        "gene_decoder": _decoder(step, *old["genes"][0]),
        "site_model": _named(SITE_FEATURES, old["site_weights"]),
        "intron_model": _named(INTRON_FEATURES, old["intron_weights"]),
        "gene_model": logistic_model(GENE_FEATURES, [1, -1]),
        "start_model": _named(START_FEATURES, old["genes"][1]),
    }
    if not (dense and dense.track_step):
        # Without tracks, that decoder never looked further than this for a coding intron, and was fitted accordingly.
        calibration["gene_decoder"]["curves"]["coding_intron"] = {"lengths": [900, 1_300], "values": [0.0, -25.0]}
    return fields | {"calibration": calibration, "genetic_code": 1}


def _decoder(
    step: int, site: float, length: float, coding: float, other: float, gene: float, exon: float, intron: float
) -> dict[str, Any]:
    weights = {"donor": site, "acceptor": site, "start": 1.0, "stop": 0.0, "intron_length": length}
    weights |= {"gene": gene, "cut_gene": gene, "coding_intron": coding, "noncoding_intron": other}
    weights |= {"coding_track": exon / step}
    weights |= dict.fromkeys(("not_coding_track", "not_exon_track"), (exon - intron) / step)
    weights |= dict.fromkeys(("between_genes_track", "coding_intron_track", "noncoding_intron_track"), intron / step)
    return asdict(Parameters(weights))


def _named(features: tuple[str, ...], weights: list[float]) -> dict[str, float]:
    return dict(zip([*features, "intercept"], weights, strict=True))
