"""Comparing families with each other, and predictions with an annotation."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any, Literal, Unpack

import numpy as np
import pandas as pd

from splicezoo.api.arguments import Paths, checked, listed
from splicezoo.api.settings import Running, running
from splicezoo.datasets.inputs import locate
from splicezoo.datasets.window_files.columns import Columns
from splicezoo.errors import SpliceZooError
from splicezoo.evaluation.compare import compare_with
from splicezoo.evaluation.compare_details import Detail
from splicezoo.files import Output, PathLike, claim, write_text
from splicezoo.io.annotated import read_annotated_genome
from splicezoo.io.annotation import Sources, source_names
from splicezoo.io.extensions import format_for
from splicezoo.io.regions import read_regions
from splicezoo.io.reports import table_lines
from splicezoo.zoo.bundled import DEFAULT_MODEL
from splicezoo.zoo.model import Model, load_model
from splicezoo.zoo.offers import GenomeFiles
from splicezoo.zoo.registry import discover

type Models = Model | PathLike | Iterable[Model | PathLike]


@checked
def evaluate(
    families: str | Iterable[str] | None = None,
    datasets: PathLike | Iterable[PathLike] = (),
    *,
    columns: Columns | None = None,
    models: Models = (),
    start: Models = (),
    genome: Paths = None,
    annotation: Paths = None,
    source: Sources = None,
    exclude: Paths = None,
    protocol: Literal["standard", "paper"] = "standard",
    sweeps: Mapping[str, Sequence[Any]] | None = None,
    folds: int = 10,
    first_folds: int | None = None,
    epochs: int | None = None,
    tuning_epochs: int | None = None,
    out: PathLike = "splicezoo-run",
    seed: int = 0,
    force: bool = False,
    on_leaderboard: Callable[[pd.DataFrame], None] | None = None,
    **keywords: Unpack[Running],
) -> pd.DataFrame:
    """Cross-validate these families, fill the run folder `out`, and return the leaderboard.

    `models` are scored as they are, and those in `start` are tuned in each fold. If `families` is None, every family
    is compared, and so is the default model, both as it is and tuned. `on_leaderboard` gets the table before the
    winners are refitted. The returned table's `attrs["models"]` lists their files. With several datasets,
    `attrs["transfer"]` has the transfer matrix as records.
    """
    from splicezoo.evaluation.configurations import configurations
    from splicezoo.evaluation.data import Protocol
    from splicezoo.evaluation.run import Evaluation
    from splicezoo.evaluation.store import open_run, refuse_own_model, stored_digests
    from splicezoo.evaluation.trained_rows import TrainedRows

    registry, paper = discover(), protocol == "paper"
    names = dict.fromkeys(registry.families if families is None else listed(families))
    grid = {
        key: [np.asarray(value).item() for value in np.array(values, object, ndmin=1)]
        for key, values in (sweeps or {}).items()
    }
    rows, trained = configurations(map(registry.family, names), grid, paper, epochs), TrainedRows()
    for tuned, given in ((False, models), (True, start)):
        for model in map(load_model, listed(given)):
            if paper:
                raise SpliceZooError(f"{model.name}: the paper protocol trains from scratch, and takes no model")
            refuse_own_model(Path(out), model.path)
            trained.add(model, tuned, grid, tuning_epochs or epochs)
        if families is None and not paper:
            trained.add(load_model(DEFAULT_MODEL), tuned, grid, tuning_epochs or epochs, optional=True)
    if not (rows or trained.configurations) or not all(grid.values()):
        raise SpliceZooError("there is nothing to compare: no family or model, or a sweep without values")
    genomes = _genome_files(listed(genome), listed(annotation), listed(exclude))
    with running(keywords) as (hardware, progress):
        named = dict.fromkeys(listed(datasets) or ["example"] * (not genomes))
        data = [*genomes, *(locate(name, progress) for name in named)]
        if not genomes and (annotation or exclude):
            if annotation or not isinstance(data[0], GenomeFiles):
                raise SpliceZooError(
                    "an annotation and excluded regions need a genome; window files have no coordinates"
                )
            data[0] = data[0]._replace(exclude=listed(exclude)[0])
        settings = Protocol(paper, folds, seed, tuple(source_names(source)), keywords.get("genetic_code"))
        settings = replace(settings, columns=columns, stored=() if force else stored_digests(Path(out)))
        evaluation = Evaluation(rows, trained, data, settings, progress)
        with open_run(Path(out), evaluation.identity, force, progress) as folder:
            for failure in registry.failures:
                progress.note(failure)
            board = evaluation.compare(folder, hardware, first_folds)
            progress.finish()
            if on_leaderboard:
                on_leaderboard(board)
            board.attrs["models"] = evaluation.export_winners(folder, hardware)
    return board


def _genome_files(genomes: list[PathLike], annotations: list[PathLike], excluded: list[PathLike]) -> list[GenomeFiles]:
    for name, files in (("annotations", annotations), ("files of excluded regions", excluded)):
        if files and len(files) != max(len(genomes), 1):
            raise SpliceZooError(f"the {name} go with the genomes in order, so give one for each genome, or none")
    return [GenomeFiles(*files) for files in zip_longest(genomes, annotations, excluded)] if genomes else []


@checked
def compare(
    predictions: PathLike,
    annotation: PathLike,
    genome: PathLike,
    *,
    regions: PathLike | None = None,
    source: Sources = None,
    details: PathLike | None = None,
    force: bool = False,
    **keywords: Unpack[Running],
) -> dict[str, Any]:
    """Return what `splicezoo compare --json` prints. The file `details` lists each gene, and each wrong intron."""
    if target := Output(details, force) if details else None:
        claim([target], [predictions, annotation, genome, regions])
        format_for(target, ["table"])
    with running(keywords) as (_, progress):
        annotated = read_annotated_genome(
            genome, annotation, progress, source=source, genetic_code=keywords.get("genetic_code")
        )
        wanted = read_regions(regions, annotated.lengths, progress) if regions else None
        report, rows = compare_with(predictions, annotated, wanted, progress, detailed=bool(target))
    if target:
        with write_text(target) as out:
            out.writelines(table_lines(Detail._fields, rows))
    return report
