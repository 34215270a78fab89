"""The tutorial's commands are run as they are written, and must print what the page shows.

After a change to the models or the messages, `python tests/test_manual.py` rewrites that output and the pictures.
"""

import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
TUTORIAL, PICTURES = ROOT / "docs" / "tutorial.md", ROOT / "docs" / "pictures"
STEP = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ |```).*\n)*)", re.MULTILINE)
"""A command, which may be continued with backslashes, and the output under it."""
PROGRESS = re.compile(r"^[A-Z][\w -]*: [\d,]+(?:%.*)?\n", re.MULTILINE)
"""These lines appear only when a stage is slow."""
MACHINE = re.compile(r"(?<= in )[\d.]+(?= s )|(?<=^Device: ).*|(?<=\(scanner, ).*(?=\))|(?<=[\d-])   +\d+$", re.M)
"""What depends on the machine: a time, the device, what ran the network, and the leaderboard's seconds."""
NUMBER = re.compile(r"(?<![\w.])(\d+(?:,\d{3})*(?:\.\d+)?)(?!\w)")
COUNTING = ("splicezoo annotate ", "splicezoo compare ")
"""The whole numbers that these print count predictions. Those of other commands must match exactly."""
SCORE_TOLERANCE, COUNT_TOLERANCE = 0.05, 0.1


def sections(page):
    """The opening sets up the example, and each section can follow it on its own."""
    opening, *rest = page.split("\n## ")
    return opening, {part.partition("\n")[0]: part for part in rest if STEP.search(part)}


def run(command, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    result = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder,
        env=os.environ | {"PATH": path, "PYTHONUNBUFFERED": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert result.returncode == 0, f"{command}\n{result.stdout}"
    return "".join(f"{line.rstrip()}\n" for line in PROGRESS.sub("", result.stdout).splitlines())


def agrees(command, shown, printed):
    """Words, lines and coordinates must be the same. Scores and counts of predictions must be close."""

    def pieces(text):
        # The last column of compare's table is a length, not seconds.
        text = text if command.startswith(COUNTING) else MACHINE.sub("", text)
        return NUMBER.split(re.sub("─+", "─", re.sub(" +", " ", text)))

    def close(one, other):
        first, second = (float(number.replace(",", "")) for number in (one, other))
        if "." in one and "." in other:
            return math.isclose(first, second, abs_tol=SCORE_TOLERANCE)
        if command.startswith(COUNTING) and "." not in one + other:
            return math.isclose(first, second, rel_tol=COUNT_TOLERANCE, abs_tol=1)
        return one == other

    old, new = pieces(shown), pieces(printed)
    return old[::2] == new[::2] and all(map(close, old[1::2], new[1::2], strict=True))


OPENING, SECTIONS = sections(TUTORIAL.read_text())


@pytest.mark.parametrize("title", SECTIONS)
def test_the_tutorial_prints_what_it_shows(title, tmp_path):
    for command, shown in STEP.findall(OPENING + SECTIONS[title]):
        printed = run(command, tmp_path)
        assert agrees(command, shown, printed), f"$ {command}\n{printed}\nThe page shows:\n{shown}"
    for name in re.findall(r"\(pictures/(.*?)\)", SECTIONS[title]):
        assert (tmp_path / name).stat().st_size == pytest.approx((PICTURES / name).stat().st_size, rel=0.2)


@pytest.mark.parametrize(
    ("command", "shown", "printed", "same"),
    [
        ("grep", "gene\t70702\t0.91", "gene\t70702\t0.89", True),
        ("grep", "gene\t70702\t0.91", "gene\t70702\t0.81", False),
        ("grep", "gene\t70702\t0.91", "gene\t70703\t0.91", False),
        ("grep", "ID=g1p0075033", "ID=g1p0075034", False),
        ("grep", "0.91\n", "0.91\n0.91\n", False),
        ("splicezoo variants ", "skipping of exon 5", "skipping of exon 6", False),
        ("splicezoo genes ", "1,000 bases in 2.9 s with fly", "1,000 bases in 14.0 s with fly", True),
        ("splicezoo annotate ", "Found 33 genes", "Found 35 genes", True),
        ("splicezoo annotate ", "Found 33 genes", "Found 25 genes", False),
        ("splicezoo annotate ", "Verdict: fair", "Verdict: poor", False),
        ("splicezoo compare ", "genes   33   1,936", "genes   33   2,936", False),
        ("splicezoo evaluate ", "linear   0.23   -       3", "linear   0.23   -       12", True),
    ],
)
def test_the_comparison_allows_only_small_shifts(command, shown, printed, same):
    assert agrees(command, shown, printed) == same


def test_every_link_leads_to_a_file_and_a_heading():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / (name or page.name)
            assert target.exists(), (page.name, name)
            if anchor:
                headings = re.findall("^#+ (.*)", target.read_text(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                assert anchor in anchors, (page.name, name, anchor)


def refresh():
    with tempfile.TemporaryDirectory() as folder:
        page = STEP.sub(lambda step: f"$ {step[1]}\n{run(step[1], folder)}", TUTORIAL.read_text())
        for name in re.findall(r"\(pictures/(.*?)\)", page):
            shutil.copyfile(Path(folder) / name, PICTURES / name)
    TUTORIAL.write_text(page)


if __name__ == "__main__":
    refresh()
