"""The checks that every family must pass, for `splicezoo check-plugin` and for a plugin's own tests."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from splicezoo.datasets.windows import Windows
from splicezoo.decoder.decoding import Decoding
from splicezoo.decoder.events import find_events
from splicezoo.decoder.lengths import IntronLengths
from splicezoo.errors import SpliceZooError, one_line
from splicezoo.genome.bases import Bases, N, encode
from splicezoo.genome.candidates import ACCEPTOR, DONOR, MOTIFS
from splicezoo.scan.evidence import gene_evidence
from splicezoo.scan.layout import Layout
from splicezoo.scan.scanner import Scanner
from splicezoo.training.fit import Fit, Trainer
from splicezoo.training.plan import Plan
from splicezoo.training.trained import Trained
from splicezoo.training.windows import window_schedule
from splicezoo.zoo.calibration import Calibration, Odds, uncalibrated
from splicezoo.zoo.dense import Junctions
from splicezoo.zoo.engine import Hardware, start_keras
from splicezoo.zoo.family import Arrays, Family
from splicezoo.zoo.model import Model
from splicezoo.zoo.modelfile import read_card
from splicezoo.zoo.network import unwrapped
from splicezoo.zoo.registry import discover
from splicezoo.zoo.scoring import WINDOW_BATCH, Design, Scorer

__all__ = ["CHECKS", "check_family"]
_DENSE_WINDOW = 140
_last: _Subject | None = None


def check_family(family: Family | str, *checks: str) -> None:
    """Run these of `CHECKS`, or all. The first that fails raises `SpliceZooError` with its reason."""
    global _last
    family = discover().family(family) if isinstance(family, str) else family
    if _last is None or _last.design.family is not family:
        _last = _Subject(family)
    for name in checks or CHECKS:
        check = CHECKS[name]
        try:
            check(_last)
        except Exception as error:
            raise SpliceZooError(f"{name}: {one_line(error)}") from error


class _Subject:
    """A family at its defaults, on random windows that are centred on AG|GT."""

    def __init__(self, family: Family) -> None:
        self.design = Design(family, family.configure(), _DENSE_WINDOW if family.dense else None)
        self.bases = np.random.default_rng(0).integers(4, size=(WINDOW_BATCH, self.design.window), dtype=np.uint8)
        self.bases[:, self.design.window // 2 - 2 :][:, :4] = encode("AGGT")

    @cached_property
    def trainer(self) -> Trainer:
        """Its weights are shaken, since a layer that starts at zero would hide faults."""
        start_keras(Hardware())
        trainer = Trainer(self.design.with_training(epochs=1, batch_size=WINDOW_BATCH, patience=None), 0)
        rng = np.random.default_rng(0)
        for weight in trainer.network.trainable_weights:
            weight.assign(weight.numpy() + rng.normal(0, 0.02, weight.shape))
        return trainer

    @property
    def scanning(self) -> Scorer:
        """The same network, reading whole stretches if its family can."""
        return replace(self.trainer.scorer, design=replace(self.design, trained_window=None))

    def calibration(self, has_tracks: bool = False) -> Calibration:
        heads = (self.scanning.design if has_tracks else self.design).geometry.heads
        odds = dict.fromkeys(heads, Odds(0.05, -2.0))
        return uncalibrated("none", odds, IntronLengths.learn(np.array([100])), has_tracks)

    def outputs(self, bases: Bases) -> Arrays:
        return self.trainer.scorer.run(self.design.encode_windows(bases))


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise SpliceZooError(problem)


def _light_import(subject: _Subject) -> None:
    family, registry = subject.design.family, discover()
    own = getattr(family.builder, "func", family.builder).__module__
    module = registry.modules[family.name] if registry.families.get(family.name) is family else own
    script = (
        f"import importlib, sys; sys.path = {sys.path!r}; importlib.import_module({module!r}); "
        "print(*sorted({'keras', 'tensorflow', 'jax', 'torch'} & sys.modules.keys()))"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    heavy = "".join(loaded.splitlines()[-1:])
    _require(not heavy, f"importing {module} loads {heavy}; import them inside the builder")


def _encoder_shapes(subject: _Subject) -> None:
    expected = [tuple(tensor.shape) for tensor in subject.trainer.network.inputs]
    for count in (1, 5):
        arrays = subject.design.encode_windows(subject.bases[:count])
        _require(all(isinstance(array, np.ndarray) for array in arrays), "the encoder must return NumPy arrays")
        shapes = [array.shape for array in arrays]
        fits = len(shapes) == len(expected) and all(
            len(shape) == len(wanted)
            and shape[0] == count
            and all(b in (a, None) for a, b in zip(shape, wanted, strict=True))
            for shape, wanted in zip(shapes, expected, strict=True)
        )
        _require(fits, f"for {count} windows the encoder gives {shapes}, but the network takes {expected}")


def _unknown_bases(subject: _Subject) -> None:
    bases = subject.bases.copy()
    bases[0], bases[1:, ::3] = N, N
    _require(all(np.isfinite(output).all() for output in subject.outputs(bases)), "N gives scores that are not numbers")


def _output_range(subject: _Subject) -> None:
    outputs, dense = subject.outputs(subject.bases), subject.design.family.dense
    expected: list[tuple[int, ...]] = [(WINDOW_BATCH, 3)]
    if dense:
        length, heads = subject.design.padded_window, len(dense.heads)
        expected = [(WINDOW_BATCH, length, 1 + heads)] if dense.per_base else [(WINDOW_BATCH, 1)] * heads
        if dense.track_step:
            expected.append((WINDOW_BATCH, length // dense.track_step, len(dense.tracks)))
    shapes = [output.shape for output in outputs]
    _require(shapes == expected, f"the network gives {shapes}, not {expected}")
    for shares in (output for output in outputs if output.shape[-1] > 1):
        valid = (shares >= 0).all() and np.allclose(shares.sum(axis=-1), 1, atol=1e-3)
        _require(valid, "the classes must be probabilities that sum to 1; end with a softmax")


def _batch_order(subject: _Subject) -> None:
    others = np.random.default_rng(1).integers(2, size=subject.bases.shape, dtype=np.uint8)
    others[-8:] = subject.bases[:8][::-1]
    for first, second in zip(subject.outputs(subject.bases), subject.outputs(others), strict=True):
        same = np.allclose(first[:8], second[-8:][::-1], atol=1e-4)
        _require(same, "a window's score depends on its place in the batch, on the other windows, or on chance")


def _context(subject: _Subject) -> None:
    if not (dense := subject.scanning.design.dense):
        return
    reach = dense.round_up(dense.context) + dense.grid
    rows = np.random.default_rng(0).integers(4, size=(2, 4 * reach), dtype=np.uint8)
    rows[1, reach : 3 * reach] = rows[0, reach : 3 * reach]
    middle = Junctions(np.arange(2), np.full(2, 2 * reach))
    for logits in subject.scanning.score_stretches(rows, dict.fromkeys(dense.kinds, middle)).logits.values():
        _require(
            np.allclose(logits[0], logits[1], atol=1e-3),
            f"a score depends on bases more than its context of {dense.context} away",
        )


def _reading_frames(subject: _Subject) -> None:
    """Moving a stretch by one grid turns its frames unless 3 divides the grid, so the tracks must notice the move."""
    dense = subject.scanning.design.dense
    if not dense or not dense.track_step or dense.grid % 3 == 0:
        return
    reach = dense.round_up(dense.context) + 2 * dense.grid
    bases = np.random.default_rng(0).integers(4, size=2 * reach + dense.grid, dtype=np.uint8)
    tracks = subject.scanning.score_stretches(np.stack([bases[: -dense.grid], bases[dense.grid :]]), {}).tracks
    assert tracks is not None
    _require(
        not np.allclose(
            tracks[0, reach // dense.track_step], tracks[1, (reach - dense.grid) // dense.track_step], 1e-5, 0
        ),
        f"frames count from the start of a stretch, which a grid of {dense.grid} hides from the network; "
        "use a multiple of 3, or let the encoder give each base's position modulo 3",
    )


def _finding_genes(subject: _Subject) -> None:
    """Genes are favoured, so that the decoder finds some even in the scores of an untrained network."""
    design, bases = subject.scanning.design, np.random.default_rng(0).integers(4, size=5_001, dtype=np.uint8)
    bases[2_000:2_906] = encode("ATG" + "GCC" * 300 + "TAA")
    with ThreadPoolExecutor(1) as pool:
        scan = Scanner(subject.scanning, MOTIFS, pool).scan(Layout.of_sequences([bases[:1_000], bases]))
    calibration = subject.calibration(has_tracks=scan.tracks is not None)
    events = find_events(gene_evidence(scan, calibration, design.code))
    genes = list(Decoding(events, calibration.gene_decoder.with_weights(gene=10), calibration.intron_lengths).genes())
    _require(genes, "the decoder finds no gene in its scores, even when genes are favoured")
    for gene in genes:
        coding = gene.cds(scan.layout.bases)
        _require("*" not in design.code.translate(coding)[:-1], "a gene that it finds has a stop codon in its frame")


def _training_step(subject: _Subject) -> None:
    labels, trainer = np.arange(WINDOW_BATCH) % 3, subject.trainer
    windows, before = (
        Windows(subject.bases, labels, labels.clip(DONOR, ACCEPTOR), labels, labels),
        subject.outputs(subject.bases),
    )
    trainer.fit(window_schedule(trainer.design, windows, windows), 0)
    _require(not np.array_equal(before[0], subject.outputs(subject.bases)[0]), "a step of training changes no score")


def _save_and_load(subject: _Subject) -> None:
    import keras

    record = Plan(subject.design).record([], Fit([{"loss": 0.0}], 0))
    with tempfile.TemporaryDirectory() as folder:
        Trained(subject.trainer, list(MOTIFS), subject.calibration(), record, {}).save(path := Path(folder, "model.h5"))
        Model("", path, read_card(path), subject.design).network()
        try:
            reloaded = keras.models.load_model(path, compile=False)
        except Exception as error:
            raise SpliceZooError(
                f"Keras cannot open the saved file; use registered layers only ({one_line(error)})"
            ) from error
    first = keras.tree.flatten(reloaded.predict_on_batch(unwrapped(subject.design.encode_windows(subject.bases))))[0]
    _require(np.allclose(first, subject.outputs(subject.bases)[0], atol=1e-3), "opened by Keras, it gives other scores")


CHECKS: dict[str, Callable[[_Subject], None]] = {
    "light import": _light_import,
    "encoder shapes": _encoder_shapes,
    "unknown bases": _unknown_bases,
    "output range": _output_range,
    "batch order": _batch_order,
    "context": _context,
    "reading frames": _reading_frames,
    "finding genes": _finding_genes,
    "training step": _training_step,
    "save and load": _save_and_load,
}
