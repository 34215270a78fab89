"""A whole evaluation: the comparison, its files, and the winner's export."""

from dataclasses import dataclass, replace
from pathlib import Path

from splicezoo.datasets.dataset import genome_dataset, window_dataset
from splicezoo.errors import SpliceZooError
from splicezoo.evaluation.configurations import label
from splicezoo.evaluation.leaderboard import RANKED_BY, Standings, cross_validate
from splicezoo.files import whole_file
from splicezoo.genome.annotated import AnnotatedGenome
from splicezoo.genome.regions import Regions
from splicezoo.progress import SILENT, Progress
from splicezoo.training.on_genomes import Plan, train_on_genomes
from splicezoo.training.on_windows import train_on_windows
from splicezoo.training.source import Source
from splicezoo.training.trained import Trained
from splicezoo.zoo.engine import Hardware, start_keras
from splicezoo.zoo.scoring import Design

LEADERBOARD, FOLDS, BEST = RUN_FILES = ("leaderboard.csv", "folds.csv", "best.h5")
_MIN_WIDTH = 140


@dataclass(frozen=True)
class Protocol:
    folds: int = 10
    epochs: int | None = None
    """A cap for every family, in place of each one's own."""
    seed: int = 0


class Evaluation:
    """Making one reads and checks the data. TensorFlow loads only in `compare`."""

    def __init__(
        self, designs: list[Design], data: AnnotatedGenome | Path, excluded: Regions, protocol: Protocol, out: Path
    ) -> None:
        self.protocol = protocol
        self._source = None
        if isinstance(data, Path):
            self.dataset = window_dataset(data, protocol.folds, protocol.seed)
            designs = [replace(design, trained_window=self.dataset.windows.bases.shape[1]) for design in designs]
        else:
            width = max([_MIN_WIDTH, *(design.window for design in designs if not design.dense)])
            self.dataset = genome_dataset(data, excluded, width, protocol.folds, protocol.seed)
            self._source = Source.of(data, excluded)
        self.designs, self.out = designs, out
        out.mkdir(parents=True, exist_ok=True)

    def compare(self, hardware: Hardware, progress: Progress = SILENT) -> Standings:
        gpu = start_keras(hardware)
        workers = Hardware(1 if gpu else hardware.threads, hardware.device)
        progress.note(f"Device: {gpu or f'CPU, {workers.threads} workers'}")
        epochs, seed = self.protocol.epochs, self.protocol.seed
        standings = cross_validate(self.designs, self.dataset, epochs, seed, workers, progress)
        (self.out / BEST).unlink(missing_ok=True)  # an earlier run's winner must not pass for this one's
        for name, table in ((LEADERBOARD, standings.leaderboard), (FOLDS, standings.folds)):
            with whole_file(self.out / name) as scratch:
                table.to_csv(scratch, index=False, float_format="%.5g")
        return standings

    def export_winner(self, standings: Standings, hardware: Hardware, progress: Progress = SILENT) -> Trained:
        """Refit on all the data, less a part to stop and calibrate on."""
        if standings.leaderboard[RANKED_BY].isna().all():
            raise SpliceZooError(f"every configuration failed; {self.out / LEADERBOARD} has the errors")
        design = self.designs[standings.leaderboard.index[0]]
        progress.note(f"Refitting the winner, {label(design)}")
        plan = Plan(design, self.protocol.epochs, seed=self.protocol.seed, threads=hardware.threads)
        if self._source:
            trained = train_on_genomes(plan, [self._source], progress=progress)
        else:
            trained = train_on_windows(plan, self.dataset, progress)
        trained.save(self.out / BEST)
        return trained
