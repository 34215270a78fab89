"""The greatest gain and loss of each kind of site near a change."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from splicezoo.genome.bases import Positions
from splicezoo.genome.candidates import ACCEPTOR, DONOR
from splicezoo.genome.changes import Change
from splicezoo.prediction.variants.haplotypes import Question
from splicezoo.zoo.calibration import Doubles


class Effect(NamedTuple):
    """Of acceptor gain, acceptor loss, donor gain and donor loss."""

    scores: list[float]
    positions: list[int]
    """The exon base at each junction, counted from 1 on the reference."""


def question_for(change: Change, minus: bool, distance: int) -> Question:
    """An insertion's own junctions take columns after its start, beyond those of the reference."""
    return Question(change, minus, change.start - distance - 1, change.start + change.size + distance + 1)


def effect_of(
    question: Question, probabilities: Doubles, distance: int, annotated: Mapping[int, Positions] | None
) -> Effect:
    """With `annotated` sites, gains there and losses elsewhere count as zero."""
    change, offsets = question.change, np.arange(question.first, question.last + 1)
    ref, left, right = probabilities[0], probabilities[1], probabilities[-1]
    same_until, growth = change.start + change.slack, change.growth
    # In a repeat, and inside the change, a junction has a counterpart on either alignment. The smaller change counts.
    by_left, by_right = (
        (offsets <= same_until) | (offsets < change.end),
        (offsets > same_until) | (offsets >= change.end),
    )
    losses = np.minimum(np.where(by_left, ref - left, 1), np.where(by_right, ref - right, 1))
    if growth:
        # A gain is at a junction of the changed sequence, which lies `growth` columns earlier when lined up right.
        earlier = (np.arange(len(offsets)) - growth).clip(0, len(offsets) - 1)
        inserted_end = change.end + growth
        is_left, is_right = offsets <= same_until, offsets >= inserted_end
        gains = np.minimum(np.where(is_left, left - ref, 1), np.where(is_right, (right - ref)[:, earlier], 1))
        gains = np.where(
            is_left | is_right,
            gains,
            left - np.maximum(ref * (offsets < change.end), (ref * (offsets > same_until))[:, earlier]),
        )
        gained_at = np.where(is_right & ~is_left, offsets - growth, np.minimum(offsets, max(same_until, change.end)))
        # A deletion's last columns show sequence beyond the reach, and its gains further right have no column.
        gains[:, offsets - growth > question.last] = 0
    else:
        gains, gained_at = left - ref, offsets
    low, high = min(change.start + 1, change.end) - distance, change.end + change.slack + distance
    scores, positions = [], []
    for kind in (ACCEPTOR, DONOR):
        for values, places, is_gain in ((gains, gained_at, True), (losses, offsets, False)):
            bases = places + ((kind == ACCEPTOR) != question.minus)
            counted = (low <= bases) & (bases <= high)
            masked = False if annotated is None else np.isin(places, annotated[kind]) == is_gain
            best = int(np.where(counted, np.where(masked, 0, values[kind - DONOR].clip(0)), -1).argmax())
            scores.append(
                0.0 if np.broadcast_to(masked, places.shape)[best] else max(float(values[kind - DONOR, best]), 0.0)
            )
            positions.append(int(bases[best]))
    return Effect(scores, positions)
