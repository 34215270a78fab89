"""Reading a FASTA file."""

import io
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Self

import numpy as np
from Bio.SeqIO.FastaIO import SimpleFastaParser

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike, read_text
from splicezoo.genome.bases import LOWER_CASE, NOT_A_BASE, Bases, N, encode

_SPOOL_BYTES = 64 << 20
_BLOCK = 1 << 16
_OTHER_FORMATS = {"@": "FASTQ or SAM", "<": "HTML", "LOCUS ": "GenBank", "ID   ": "EMBL"}


class Genome(Mapping[str, Bases]):
    """The contigs of a FASTA file by name, in the file's order.

    The file is streamed once into a temporary file of base codes. So a fault anywhere in it is found
    before any result is written, standard input works, and memory follows the longest contig.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = path
        self.lengths: dict[str, int] = {}
        self._starts: dict[str, int] = {}
        self._spool = tempfile.SpooledTemporaryFile(_SPOOL_BYTES)  # noqa: SIM115 (closed by __exit__)
        self._has_upper_case = False
        for name, bases in read_fasta(path, keep_case=True):
            self._has_upper_case = self._has_upper_case or bases.min(initial=N) < N
            self.lengths[name] = len(bases)
            self._starts[name] = self._spool.tell()
            self._spool.write(bases.data)

    def fetch(self, name: str, start: int, end: int) -> Bases:
        return self._read(name, start, end) & np.uint8(LOWER_CASE - 1)

    def masked_share(self, name: str, spans: Sequence[tuple[int, int]]) -> float:
        """Of bases in lower case. A file that is all in lower case is taken to be unmasked."""
        codes = np.concatenate([self._read(name, *span) for span in spans])
        return float(np.count_nonzero(codes >= LOWER_CASE) / len(codes) * self._has_upper_case)

    def _read(self, name: str, start: int, end: int) -> Bases:
        self._spool.seek(self._starts[name] + start)
        return np.frombuffer(self._spool.read(end - start), np.uint8)

    def __getitem__(self, name: str) -> Bases:
        return self.fetch(name, 0, self.lengths[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self.lengths)

    def __len__(self) -> int:
        return len(self.lengths)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._spool.close()


def read_fasta(path: PathLike, keep_case: bool = False) -> Iterator[tuple[str, Bases]]:
    """Yield each record's name, which is the first word of its header, and its bases."""
    header_lines: list[int] = []
    seen: dict[str, int] = {}
    any_bases = False
    with read_text(path) as handle:
        records = SimpleFastaParser(_record_lines(handle, path, header_lines))
        for index, (title, letters) in enumerate(records):
            line = header_lines[index]
            if not title.strip():
                raise SpliceZooError(f"{path}, line {line}: the header has no name")
            name = title.split(maxsplit=1)[0]
            if seen.setdefault(name, line) != line:
                raise SpliceZooError(f"{path}, line {line}: the name {name!r} is also on line {seen[name]}")
            bases = encode(letters, keep_case)
            if len(bases) and bases.max() == NOT_A_BASE:
                position = int(bases.argmax())
                raise SpliceZooError(
                    f"{path}, line {line}: the record {name!r} that starts here is not DNA or RNA: "
                    f"it has {letters[position]!r} at base {position + 1}"
                )
            del letters
            any_bases |= len(bases) > 0
            yield name, bases
    if not any_bases:
        cause = "its records are all empty" if seen else "it is empty, or has no '>' header line"
        raise SpliceZooError(f"{path}: no FASTA sequence found: {cause}")


def _record_lines(handle: IO[str], path: PathLike, header_lines: list[int]) -> Iterator[str]:
    """Pass on headers and sequence lines, noting the headers' line numbers."""
    done = 0
    while block := handle.read(_BLOCK) + handle.readline():
        if header_lines and ">" not in block and ";" not in block:
            yield "".join(block.split()) + "\n"  # as one line, which spares the parser a loop over many
        else:
            for number, line in enumerate(io.StringIO(block), done + 1):
                if line[0] == ">":
                    header_lines.append(number)
                    yield line
                elif not header_lines:
                    _check_preamble(line.strip(), f"{path}, line {number}")
                elif line[0] != ";":
                    yield "".join(line.split()) + "\n"
        done += block.count("\n")


def _check_preamble(line: str, where: str) -> None:
    """The parser skips whatever comes before the first header. That is right only for a title."""
    for prefix, name in _OTHER_FORMATS.items():
        if line.startswith(prefix):
            raise SpliceZooError(f"{where}: this looks like {name}, not FASTA")
    if line.startswith("##gff") or line.count("\t") >= 8:
        raise SpliceZooError(f"{where}: this looks like an annotation, not FASTA; are the arguments swapped?")
    if line.startswith(">"):
        raise SpliceZooError(f"{where}: the '>' of a header must be the first character of its line")
    if line and not line.upper().strip("ACGTUN"):
        raise SpliceZooError(f"{where}: sequence comes before the first '>' header line")
