"""A dense model of format 1. The figures are those that the release which wrote it gave."""

from pathlib import Path

import pytest

import splicezoo as api
from splicezoo.datasets import example

SCANNER = Path(__file__).with_name("format-1") / "scanner.h5"


@pytest.mark.parametrize(
    ("stream", "level", "released"), [(api.stream_predictions, "introns", 0.765), (api.stream_genes, "exons", 0.837)]
)
def test_it_predicts_as_well_as_it_did(stream, level, released, tmp_path):
    stream(example.GENOME, SCANNER).write(tmp_path / "out.gff3")
    assert api.compare(tmp_path / "out.gff3", example.ANNOTATION, example.GENOME)[level]["f1"] > released - 0.005


def test_it_can_be_tuned_and_is_then_stored_in_the_present_format(tmp_path):
    tuned = api.train(example.GENOME, example.ANNOTATION, tmp_path / "m.h5", start=SCANNER, epochs=1)
    assert (tuned.card.revision, tuned.card.metrics["genome.fa.gz"]["site_ap"] > 0.7) == (1, True)
    assert '"format_version": 2' in tuned.card.to_json()
