"""The families that are written from papers."""

import numpy as np
import pytest

from splicezoo.errors import SpliceZooError
from splicezoo.genome.bases import encode
from splicezoo.zoo.network import network_outline
from splicezoo.zoo.registry import discover
from splicezoo.zoo.scoring import Design


def design(name, **options):
    family = discover().family(name)
    return Design(family, family.configure(options))


def convolution(kernel, inputs, filters):
    return (kernel * inputs + 1) * filters


def dense(inputs, units):
    return convolution(1, inputs, units)


@pytest.mark.parametrize(
    ("name", "options", "count"),
    [
        # Counted in the weight files of the spliceai package. It includes the statistics of batch normalisation.
        ("spliceai", {"context": 10_000, "width": 32}, 698_787),
        # The paper's figure, and a third class.
        ("minisplice", {}, 7_026 + dense(16, 1)),
        # The figure in the source of the authors' manual, and the statistics of 40 batch normalisations.
        ("splam", {"window": 400, "width": 64, "groups": 5}, 651_715 + 40 * 2 * 64),
        # We know no published figure for the others, so theirs are worked out from the sizes of their layers.
        ("splicefinder", {"window": 400}, convolution(9, 4, 50) + dense(400 * 50, 100) + dense(100, 3)),
        (
            "spliceator",
            {},
            sum(map(convolution, (7, 6, 6), (4, 16, 32), (16, 32, 64), strict=True))
            + dense(25 * 64, 100)
            + dense(100, 3),
        ),
        (
            "splicerover",
            {"window": 400, "scale": 1},
            sum(map(convolution, (9, 7, 7, 7, 7), (4, 70, 100, 100, 200), (70, 100, 100, 200, 250), strict=True))
            + dense(8 * 250, 512)
            + dense(512, 3),
        ),
        # A 9-mer has 36 pairs, and a 23-mer 148 that are at most 8 apart.
        ("maxent", {}, dense(9 * 4 + 36 * 16, 1) + dense(23 * 4 + 148 * 16, 1)),
    ],
)
def test_the_published_size_has_its_parameter_count(keras, name, options, count):
    assert network_outline(design(name, **options)).count_params() == count


@pytest.mark.parametrize("context", [80, 400, 2_000, 10_000])
def test_spliceai_sees_exactly_its_context(keras, context):
    chosen = design("spliceai", context=context, width=1)
    convolutions = [layer for layer in network_outline(chosen).layers if isinstance(layer, keras.layers.Conv1D)]
    assert sum((layer.kernel_size[0] - 1) * layer.dilation_rate[0] for layer in convolutions) == context
    assert chosen.geometry.context == context // 2


@pytest.mark.parametrize("context", [100, 80.0, "80"])
def test_another_context_is_refused_with_the_choices(context):
    with pytest.raises(SpliceZooError, match="context must be 80 or 400 or 2000 or 10000"):
        design("spliceai", context=context)


def test_maxent_reads_the_windows_of_maxentscan():
    windows = np.tile(encode("A" * 60), (61, 1))
    windows[np.arange(60), np.arange(60)] = 1
    donor, acceptor = (
        np.flatnonzero((array[:-1] != array[-1]).any(axis=1)) - 30 for array in design("maxent").encode_windows(windows)
    )
    assert (donor.tolist(), acceptor.tolist()) == (list(range(-3, 6)), list(range(-20, 3)))
