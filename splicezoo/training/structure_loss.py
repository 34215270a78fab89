"""Training through the gene decoder.

A head that learns alone says how likely each site is. The decoder needs more: scores that, added up, put the true gene
above its rivals. So a batch is decoded, and each site is also pushed by the loss of `fit_decoder`.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from splicezoo.datasets.labels import Labels, moved_labels
from splicezoo.decoder.decoding import Decoding
from splicezoo.decoder.events import find_events
from splicezoo.decoder.evidence import MIN_LOG_ODDS, Tracks
from splicezoo.decoder.forward_backward import forward_backward
from splicezoo.decoder.states import BEGIN, END, EXON_LANES, FAR_LANE
from splicezoo.genome.bases import Flags, Float64s, N
from splicezoo.genome.tracks import ANY_FRAME, ANY_TRACK, FRAME_SHIFT
from splicezoo.scan.evidence import site_evidence
from splicezoo.scan.layout import Layout
from splicezoo.scan.scanner import Candidates, Scan, track_scores
from splicezoo.training.examples import Example
from splicezoo.training.fit_decoder import exon_reward
from splicezoo.training.targets import candidates_of
from splicezoo.zoo.calibration import Calibration
from splicezoo.zoo.dense import Dense
from splicezoo.zoo.family import Arrays

_SITE_SHARE = 0.5
"""What is left of the heads' own loss."""
_WEIGHT = 3 / 8_000
"""For each nat of the structures' loss, beside a head's mean loss over its candidates."""
_REWARD_SCALE = 1.5


def with_structure_loss(
    dense: Dense, examples: Sequence[Example], targets: Arrays, outputs: Arrays, calibration: Calibration
) -> Arrays:
    """The gradient of a site's loss is its probability less its label, so moving the label adds any other gradient."""
    moved = []
    for own, gradient in zip(targets, _gradients(dense, examples, outputs, calibration), strict=False):
        weights = _SITE_SHARE * own[:, 1]
        labels = own[:, 0] - _WEIGHT * len(own) * gradient / np.maximum(weights, 1e-9)
        moved.append(np.column_stack([labels, weights]).astype(np.float32))
    return [*moved, *targets[len(moved) :]]


def _gradients(dense: Dense, examples: Sequence[Example], outputs: Arrays, calibration: Calibration) -> list[Float64s]:
    """For each head and candidate."""
    length, step = dense.training_length, dense.track_step
    assert step
    layout = Layout.of_sequences(
        [np.pad(one.bases, (0, length - len(one.bases)), constant_values=N) for one in examples]
    )
    labels = np.full(len(layout.bases), ANY_TRACK, np.uint8)
    for example, start in zip(examples, layout.starts, strict=True):
        # A row counts its frames from its own start.
        labels[start : start + len(example.bases)] = moved_labels(example.frame_labels(), -start)
    is_true, candidates = np.zeros((END + 1, len(labels)), np.bool_), {}
    is_true[[BEGIN, END]] = True
    for kind, logits in zip(dense.kinds, outputs, strict=False):
        (rows, offsets), truth = candidates_of(examples, kind)
        counted, positions = truth[:, 1] > 0, layout.starts[rows] + offsets
        candidates[kind] = Candidates(positions[counted], logits[np.flatnonzero(counted), 0])
        is_true[kind, positions[truth[:, 0] > 0]] = True
    scores = np.concatenate(track_scores(outputs[-1], layout.starts, dense)).astype(np.int16)
    tracks = Tracks((layout.starts[:, None] + np.arange(0, length, step)).ravel().astype(np.int32), scores)

    gradients = [np.zeros(len(logits)) for logits in outputs[:-1]]
    for code in dict.fromkeys(example.code for example in examples if not example.code.is_hidden):
        own = np.array([example.code == code for example in examples])
        evidence = site_evidence(Scan(layout, candidates, tracks, {}), calibration, code, minor_introns=False)
        events = find_events(replace(evidence, starts=evidence.starts[own], ends=evidence.ends[own]))
        decoding = Decoding(events, calibration.gene_decoder, calibration.intron_lengths)
        by_event = _event_gradients(decoding, is_true[events.kinds, events.positions], labels)
        for kind, gradient in zip(dense.kinds, gradients, strict=True):
            scored = (events.kinds == kind) & (events.log_odds >= MIN_LOG_ODDS)
            gradient[np.searchsorted(candidates[kind].positions, events.positions[scored])] = by_event[scored]
    return gradients


def _event_gradients(decoding: Decoding, is_true: Flags, labels: Labels) -> Float64s:
    """An exon is true if both its ends are, and all its bases are coding in its frame."""
    graph, positions = decoding.graph, decoding.events.positions
    exons = np.flatnonzero(graph.lanes[graph.sources] <= EXON_LANES[-1])
    frames, ends = (
        graph.lanes[graph.sources[exons]],
        graph.events[np.stack([graph.sources[exons], graph.targets(exons)])],
    )
    first, last = positions[ends]
    # The last row counts the bases where the annotation does not say what is coding.
    flags = [*(labels >> FRAME_SHIFT + frame & 1 == 0 for frame in EXON_LANES), labels & ANY_FRAME == ANY_FRAME]
    counts = np.pad(np.cumsum(flags, axis=1, dtype=np.int32), ((0, 0), (1, 0)))
    right = is_true[ends].all(axis=0) & (counts[frames, first] == counts[frames, last])
    rewarded = graph.scores.copy()
    rewarded[exons] += _REWARD_SCALE * exon_reward(graph.states[exons], right) * (counts[-1, first] == counts[-1, last])
    change = decoding.posterior.nodes - forward_backward(graph._replace(scores=rewarded)).nodes
    return np.bincount(graph.events, change * (graph.lanes < FAR_LANE), len(positions)).astype(np.float64)
