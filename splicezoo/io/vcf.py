"""Reading a VCF line by line. A record keeps its text, so that it can be written again untouched."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike

COLUMNS = ("#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO")


class Record(NamedTuple):
    line: int
    fields: list[str]
    """The eight fixed columns, and then all the rest as one."""

    @property
    def chrom(self) -> str:
        return self.fields[0]

    @property
    def pos(self) -> int:
        return int(self.fields[1])

    @property
    def ref(self) -> str:
        return self.fields[3]

    @property
    def alts(self) -> list[str]:
        return self.fields[4].split(",")


def read_vcf(lines: Iterable[str], path: PathLike) -> tuple[list[str], Iterator[Record]]:
    """The header's lines, and the records. A title, and empty rows, are dropped."""
    header, numbered = [], enumerate(lines, 1)
    for number, line in numbered:
        text = line.strip().removeprefix('"').removesuffix('"') if line.startswith('"#') else line.strip()
        words = text.split()
        if text.startswith(">"):
            raise SpliceZooError(f"{path}, line {number}: this looks like FASTA, not VCF; are the arguments swapped?")
        if words and words[0].upper().lstrip("#") == "CHROM":
            header.append("\t".join([*COLUMNS, *_fields(text, None)[len(COLUMNS) :]]))
        elif text.startswith("##"):
            header.append(text)
        elif len(words) >= 5 and words[1].isdecimal():
            return header, _records(chain([(number, line)], numbered), path)
        elif text and header and header[-1].startswith(COLUMNS[0]) and text[0] != "#":
            raise _malformed(path, number)
    if not any(line.startswith((COLUMNS[0], "##fileformat=VCF")) for line in header):
        raise SpliceZooError(f"{path}: no VCF header or record found")
    return header, iter(())


def _records(lines: Iterable[tuple[int, str]], path: PathLike) -> Iterator[Record]:
    for number, line in lines:
        if not line.strip() or line[0] == "#":
            continue
        fields = _fields(line.rstrip("\n"), len(COLUMNS))
        fields[:8] = [
            field[1:-1].replace('""', '"') if field[:1] == '"' == field[-1:] else field for field in fields[:8]
        ]
        if len(fields) < 5 or not (fields[1].isdecimal() and len(fields[1]) < 19 and fields[3].isalpha()):
            raise _malformed(path, number)
        yield Record(number, fields + ["."] * (len(COLUMNS) - len(fields)))


def _fields(text: str, most: int | None) -> list[str]:
    return (text if "\t" in text else "\t".join(text.split())).split("\t", -1 if most is None else most)


def _malformed(path: PathLike, number: int) -> SpliceZooError:
    return SpliceZooError(f"{path}, line {number}: expected a VCF record of CHROM, POS, ID, REF and ALT")
