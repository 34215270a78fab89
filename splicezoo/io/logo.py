"""A sequence logo of how much each base around a site matters."""

from typing import TYPE_CHECKING, Any

import numpy as np

from splicezoo.files import PathLike
from splicezoo.io.pictures import new_figure

if TYPE_CHECKING:
    import pandas as pd

_COLOURS = {"A": "#009E73", "C": "#0072B2", "G": "#E69F00", "T": "#D55E00", "N": "#888888"}


def write_logo(table: pd.DataFrame, title: str, path: PathLike) -> None:
    """Above, the site's own bases, as tall as the mean fall in log odds when replaced. Below, every substitution."""
    changes = table.pivot(index="alt", columns="distance", values="delta_log_odds").reindex(list("ACGT"))
    finite = changes.to_numpy()[np.isfinite(changes.to_numpy())]
    limit = 1.15 * abs(finite).max(initial=0.1)  # where the motif's own bases are drawn
    changes, letters = changes.clip(lower=-limit), table.groupby("distance")["ref"].first()
    places = changes.columns.to_numpy() - np.sign(changes.columns.to_numpy()) / 2
    with new_figure(path) as figure:
        figure.set_size_inches(min(2 + 0.14 * len(places), 40), 3.6)
        logo, grid = figure.subplots(2, sharex=True, height_ratios=[2.4, 1])
        for place, letter, height in zip(places, letters, -changes.mean(), strict=True):
            draw_letter(logo, letter, place, abs(height), min(height, 0))
        logo.axhline(0, color="k", lw=0.5)
        logo.axvline(0, color="k", lw=0.7, ls=":")
        logo.set(
            title=title, ylabel="Importance (log odds)", ylim=(min(-changes.mean().max(), 0) - 0.05 * limit, limit)
        )
        mesh = grid.pcolormesh(places, range(4), changes.fillna(0), cmap="RdBu", vmin=-limit, vmax=limit)
        grid.set(
            yticks=range(4),
            yticklabels=list("ACGT"),
            ylim=(3.5, -0.5),
            ylabel="Changed to",
            xlabel="Bases from the junction",
        )
        figure.colorbar(mesh, ax=[logo, grid], label="Change in log odds", pad=0.01, aspect=30)


def draw_letter(axes: Any, letter: str, place: float, height: float, bottom: float) -> None:
    from matplotlib.font_manager import FontProperties
    from matplotlib.patches import PathPatch
    from matplotlib.textpath import TextPath
    from matplotlib.transforms import Affine2D

    glyph = TextPath((0, 0), letter, prop=FontProperties(weight="bold"))
    box = glyph.get_extents()
    placed = Affine2D().translate(-box.x0, -box.y0).scale(0.9 / box.width, height / box.height)
    axes.add_patch(
        PathPatch(placed.translate(place - 0.45, bottom).transform_path(glyph), color=_COLOURS[letter], lw=0)
    )
