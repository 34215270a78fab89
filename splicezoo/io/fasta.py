"""Reading a genome: FASTA, or the sequence of a GenBank or EMBL file."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sized
from contextlib import ExitStack
from itertools import chain, groupby
from operator import itemgetter

import numpy as np

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike, Spool, TextFile, read_text
from splicezoo.genome.bases import NOT_A_BASE, Bases, N, encode
from splicezoo.genome.genome import Genome
from splicezoo.io.fasta_index import IndexedGenome, UnusableIndexError, has_index
from splicezoo.io.flatfile import FlatRecord, flat_records, is_flat_file, transl_tables
from splicezoo.progress import SILENT, Progress

type GenomeSource = PathLike | Mapping[str, str]
"""A FASTA file, or sequences by name."""

MAX_CONTIG = 2_000_000_000
_SPOOL_BYTES = 16 << 20
_OTHER_FORMATS = {"@": "FASTQ or SAM", "<": "HTML"}


def open_genome(source: GenomeSource, progress: Progress = SILENT) -> Genome:
    """With a valid index only the needed parts are read. With a stale one the user is told, and all is read."""

    def read_whole(reason: str) -> Genome:
        genome = SpooledGenome(source)  # a fault in the file itself is the better message
        progress.note(f"{source}.fai: not used, as {reason}. Run samtools faidx again to read only what is needed.")
        return genome

    if isinstance(source, Mapping) or not has_index(source):
        return SpooledGenome(source)
    try:
        genome = IndexedGenome(source, read_whole)
    except UnusableIndexError as error:
        return read_whole(str(error))
    if max(genome.lengths.values()) > MAX_CONTIG:
        genome.close()
        raise SpliceZooError(f"{source}: a sequence has at most {MAX_CONTIG:,} nt")
    return genome


class SpooledGenome(Genome):
    """The file is streamed once into a temporary file of base codes.

    So a fault anywhere in it is found before any result is written, standard input works, and memory follows the
    longest contig.
    """

    def __init__(self, source: GenomeSource) -> None:
        self.path = "the sequences" if isinstance(source, Mapping) else source
        self.lengths = {}
        self._starts: dict[str, int] = {}
        self._has_upper_case = False
        flat: list[FlatRecord] = []
        records = _in_memory(source) if isinstance(source, Mapping) else read_fasta(source, True, flat)
        with ExitStack() as on_failure:
            self._spool = on_failure.enter_context(Spool(_SPOOL_BYTES))
            for name, bases in records:
                self._has_upper_case = self._has_upper_case or int(bases.min(initial=N)) < N
                self.lengths[name] = len(bases)
                self._starts[name], _ = self._spool.add(bases.data)
            on_failure.pop_all()
        self.transl_tables = list(transl_tables(flat))

    def read(self, name: str, start: int, end: int) -> Bases:
        return np.frombuffer(self._spool.read(self._starts[name] + start, self._starts[name] + end), np.uint8)

    @property
    def has_upper_case(self) -> bool:
        return self._has_upper_case

    def close(self) -> None:
        self._spool.close()


def read_fasta(
    path: PathLike, keep_case: bool = False, records: list[FlatRecord] | None = None
) -> Iterator[tuple[str, Bases]]:
    """Yield each record's name, which is the first word of its header, and its bases.

    `records` is filled with those of a GenBank or EMBL file, less their sequence.
    """
    seen: dict[str, int] = {}
    any_bases = False
    with read_text(path) as handle:
        for (line, title), pieces in groupby(_pieces(handle, path, records), itemgetter(0, 1)):
            if not title.strip():
                raise SpliceZooError(f"{path}, line {line}: the header has no name")
            name = title.split(maxsplit=1)[0]
            if seen.setdefault(name, line) != line:
                raise SpliceZooError(f"{path}, line {line}: the name {name!r} is also on line {seen[name]}")
            where = f"{path}, line {line}: the record {name!r} that starts here"
            bases = _checked(map(itemgetter(2), pieces), keep_case, where)
            any_bases |= len(bases) > 0
            yield name, bases
    if not any_bases:
        cause = "its records are all empty" if seen else "it is empty, or has no '>' header line"
        raise SpliceZooError(f"{path}: no FASTA sequence found: {cause}")


def _pieces(handle: TextFile, path: PathLike, kept: list[FlatRecord] | None) -> Iterator[tuple[int, str, str]]:
    """Yield each record's line number and title, with its letters in one piece or more."""
    blocks = handle.blocks(MAX_CONTIG)
    if is_flat_file(head := next(blocks, "")):
        for line, record in flat_records(chain.from_iterable(map(io.StringIO, chain([head], blocks))), path):
            if not record.seq.defined:
                raise SpliceZooError(f"{path}, line {line}: this record has no sequence")
            yield line, record.id, str(record.seq)
            if kept is not None:
                record.seq = None
                kept.append((line, record))
        return
    yield from _fasta_pieces(chain([head], blocks), path)


def as_letters(value: object) -> str | None:
    """The letters of a string, or of another library's sequence or record. Anything else gives None."""
    value = getattr(value, "seq", value)
    prints_its_letters = isinstance(value, Sized) and type(value).__str__ is not object.__str__
    return str(value) if prints_its_letters and not isinstance(value, bytes | bytearray | np.ndarray) else None


def _in_memory(sequences: Mapping[str, str]) -> Iterator[tuple[str, Bases]]:
    for name, value in sequences.items():
        if (letters := as_letters(value)) is None:  # the NaN of an empty cell would otherwise read as three bases
            raise SpliceZooError(f"sequence {name} must be a string of bases, not {type(value).__name__}")
        yield name, _checked([_letters([letters])], True, f"sequence {name}")


def _checked(pieces: Iterable[str], keep_case: bool, what: str) -> Bases:
    """Each piece is encoded as it comes, so that a long contig is in memory only once."""
    codes = bytearray()
    for letters in pieces:
        done = len(codes)
        codes += encode(letters, keep_case).data
        if (position := codes.find(NOT_A_BASE, done)) >= 0:
            raise SpliceZooError(
                f"{what} is not DNA or RNA: it has {letters[position - done]!r} at base {position + 1}"
            )
        if len(codes) > MAX_CONTIG:
            raise SpliceZooError(f"{what} is too long: a sequence has at most {MAX_CONTIG:,} nt")
    return np.frombuffer(memoryview(codes).toreadonly(), np.uint8)


def _fasta_pieces(blocks: Iterable[str], path: PathLike) -> Iterator[tuple[int, str, str]]:
    header: tuple[int, str] | None = None
    done = 0
    for block in blocks:
        lines = [block]
        if not header or ">" in block or ";" in block:
            lines = []
            for number, line in enumerate(io.StringIO(block), done + 1):
                if line[0] == ">":
                    if header:
                        yield *header, _letters(lines)
                    header, lines = (number, line[1:]), []
                elif not header or line.lstrip().startswith(">"):
                    _check_preamble(line.strip(), f"{path}, line {number}")
                elif line[0] != ";":
                    lines.append(line)
        if header:
            yield *header, _letters(lines)
        done += block.count("\n")


def _letters(lines: list[str]) -> str:
    return "".join("".join(lines).split())


def _check_preamble(line: str, where: str) -> None:
    """Only a title may come before the first header."""
    for prefix, name in _OTHER_FORMATS.items():
        if line.startswith(prefix):
            raise SpliceZooError(f"{where}: this looks like {name}, not FASTA")
    if line.startswith("##gff") or line.count("\t") >= 8:
        raise SpliceZooError(f"{where}: this looks like an annotation, not FASTA; are the arguments swapped?")
    if line.startswith(">"):
        raise SpliceZooError(f"{where}: the '>' of a header must be the first character of its line")
    if line and not line.upper().strip("ACGTUN"):
        raise SpliceZooError(f"{where}: sequence comes before the first '>' header line")
