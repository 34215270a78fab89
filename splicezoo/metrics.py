"""Measures of accuracy, shared by training, `evaluate` and `compare`."""

import numpy as np
from numpy.typing import NDArray

from splicezoo.genome.bases import Flags


def ranking(
    true: Flags, scores: NDArray[np.floating], unscored_true: int = 0, unscored_false: int = 0
) -> tuple[float, float]:
    """Average precision, and the precision among the k best, k being the number of true candidates.

    Unscored candidates rank last. Candidates that tie with the k-th share the places left.
    """
    from sklearn.metrics import average_precision_score

    k = int(true.sum()) + unscored_true
    # Decoys below every true candidate are one block as far as either measure can tell.
    low = (scores < scores[true].min(initial=np.inf)) & (unscored_true == 0)
    labels = np.append(true[~low], [True, False])
    values = np.append(scores[~low], [scores.min(initial=0) - 1] * 2)
    counts = np.append(np.ones(len(labels) - 2), [unscored_true, unscored_false + low.sum()])
    order = np.argsort(-values)
    kth = values[order[np.searchsorted(np.cumsum(counts[order]), k)]]
    above, tied = values > kth, values == kth
    places = k - counts[above].sum()
    hits = counts[above & labels].sum() + places * counts[tied & labels].sum() / counts[tied].sum()
    return float(average_precision_score(labels, values, sample_weight=counts)), float(hits / k)


def agreement(matched: int, predicted: int, annotated: int) -> dict[str, float]:
    return {
        "precision": matched / max(predicted, 1),
        "recall": matched / max(annotated, 1),
        "f1": 2 * matched / max(predicted + annotated, 1),
    }


def classification(labels: NDArray[np.integer], probabilities: NDArray[np.floating]) -> dict[str, float]:
    """Accuracy, and F1 and average precision as means over the classes that are present."""
    from sklearn.metrics import average_precision_score, f1_score

    called, classes = probabilities.argmax(axis=1), np.unique(labels)
    return {
        "accuracy": float((called == labels).mean()),
        "f1": float(f1_score(labels, called, labels=classes, average="macro", zero_division=0)),
        "auc_pr": float(np.mean([average_precision_score(labels == c, probabilities[:, c]) for c in classes])),
    }
