"""A whole evaluation: the comparison, its files, and the winners' export."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from splicezoo.datasets.audit import motif_accuracy
from splicezoo.datasets.dataset import Dataset
from splicezoo.errors import SpliceZooError
from splicezoo.evaluation.configurations import Configuration
from splicezoo.evaluation.cross_validation import cross_validate
from splicezoo.evaluation.data import Protocol, comparisons
from splicezoo.evaluation.folds import design_on
from splicezoo.evaluation.identity import Identity
from splicezoo.evaluation.leaderboard import Entry, fold_table, leaderboard, ranked
from splicezoo.evaluation.store import FOLDS, LEADERBOARD, RunFolder
from splicezoo.io.table import write_csv
from splicezoo.progress import SILENT, Progress
from splicezoo.training.on_genomes import train_on_genomes
from splicezoo.training.on_windows import train_on_windows
from splicezoo.training.plan import Plan
from splicezoo.training.source import Source
from splicezoo.zoo.engine import Hardware, start_keras
from splicezoo.zoo.offers import GenomeFiles

_AUDIT = (
    "{name}: {scored:,} junctions to score. Of {windows:,} read, {duplicates:,} are duplicates and "
    "{conflicts:,} have conflicting labels. The motif alone has accuracy {motif_accuracy:.3f}."
)


class Evaluation:
    """Making one reads and checks the data. TensorFlow loads only afterwards."""

    def __init__(
        self,
        configurations: Sequence[Configuration],
        data: Sequence[GenomeFiles | Path],
        protocol: Protocol,
        progress: Progress = SILENT,
    ) -> None:
        self._protocol, self._progress = protocol, progress
        self._comparisons = [
            comparison for some in data for comparison in comparisons(some, configurations, protocol, progress)
        ]
        self._sources = [
            Source.of(*comparison.genome) if comparison.genome else None for comparison in self._comparisons
        ]
        self._tell_names_apart()
        self.entries = [entry for comparison in self._comparisons for entry in comparison.entries]
        self.identity = Identity(self._comparisons, protocol)
        self._data = [
            _describe(comparison.dataset) | {"sha256": digest}
            for comparison, digest in zip(self._comparisons, self.identity.record().data, strict=True)
        ]

    def compare(self, folder: RunFolder, hardware: Hardware, first_folds: int | None = None) -> pd.DataFrame:
        """Run the folds that the folder lacks, write the tables and the report, and return the leaderboard."""
        from splicezoo.evaluation.report import write_report

        for facts in self._data:
            self._progress.note(_AUDIT.format(**facts))
        cross_validate(self.entries, folder, first_folds, self._protocol.seed, hardware, self._progress)
        folder.begin()
        board = leaderboard(self.entries)
        write_csv(board, folder.path / LEADERBOARD)
        write_csv(fold_table(self.entries), folder.path / FOLDS)
        write_report(folder, ranked(self.entries), self._data)
        if all(entry.error for entry in self.entries):
            raise SpliceZooError(f"every configuration failed; {folder.path / LEADERBOARD} has the errors")
        return board

    def export_winners(self, folder: RunFolder, hardware: Hardware) -> list[Path]:
        """Refit each dataset's winner on all its data, less a part to stop and calibrate on."""
        paths: list[Path] = []
        numbers = count()
        for comparison, source, [winner, *_] in zip(
            self._comparisons, self._sources, ranked(self.entries), strict=True
        ):
            if comparison.dataset.motif_labels:
                self._progress.note(f"{comparison.dataset.name}: not exported, as it would call every GT a donor")
                continue
            number = next(numbers)
            if winner.error:
                continue
            output = folder.model(number, list(map(id, self.entries)).index(id(winner)))
            paths.append(Path(output))
            if paths[-1].exists():
                continue
            self._progress.note(f"Refitting the winner on {comparison.dataset.name}, {winner.configuration.label}")
            start_keras(hardware)
            if source:
                design = replace(winner.configuration.design(), genetic_code=source.training[0].code.number)
            else:
                design = design_on(comparison.dataset, winner.configuration)
            plan = Plan(design, None, self._protocol.seed, hardware.threads)
            if source:
                train_on_genomes(plan, [source], progress=self._progress).save(output)
            else:
                train_on_windows(plan, comparison.dataset, self._progress).save(output)
        return paths

    def _tell_names_apart(self) -> None:
        names = [comparison.dataset.name for comparison in self._comparisons]
        for number, comparison in enumerate(self._comparisons):
            if earlier := names[:number].count(names[number]):
                dataset = replace(comparison.dataset, name=f"{names[number]} ({earlier + 1})")
                entries = [Entry(dataset, entry.configuration) for entry in comparison.entries]
                self._comparisons[number] = comparison._replace(dataset=dataset, entries=entries)


def _describe(dataset: Dataset) -> dict[str, Any]:
    scored = dataset.windows[dataset.scored]
    facts = {"name": dataset.name, "scored": len(scored), "folds": dataset.folds, "own_split": dataset.has_own_split}
    return facts | asdict(dataset.audit) | {"motif_accuracy": motif_accuracy(scored)}
