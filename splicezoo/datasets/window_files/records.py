"""A window as a file gives it, and what the words of labels and file names say about it."""

import re
from functools import lru_cache
from typing import NamedTuple

from splicezoo.genome.candidates import ACCEPTOR, DONOR, NONE

_KINDS = dict.fromkeys(("donor", "don", "ei", "5ss", "5'ss"), DONOR) | dict.fromkeys(
    ("acceptor", "acc", "ie", "3ss", "3'ss"), ACCEPTOR
)
_FALSE = {"non", "none", "not", "nosite", "nonsite", "neither", "neg", "negative", "false"}
_FALSE |= {"decoy", "pseudo", "background", "fake", "control", "random"}
_TRUE = {"pos", "positive", "true", "yes", "real"}
DNA = re.compile(r"(?=.*[ACGTU]{4})[ACGTUNRYSWKMBDHVX-]{8,}", re.IGNORECASE)


class Meaning(NamedTuple):
    kind: int = NONE
    true: bool | None = None
    number: int | None = None
    """A numeric label. Its class is worked out later from the windows' motifs."""
    test: bool = False

    @property
    def names_class(self) -> bool:
        return self.kind != NONE or self.true is not None or self.number is not None

    def within(self, outer: Meaning) -> Meaning:
        """A label overrides its file's name, which may still give the kind and the split."""
        own = self if self.names_class else outer
        return own._replace(kind=self.kind or outer.kind, test=self.test or outer.test)


class Record(NamedTuple):
    letters: str
    meaning: Meaning
    locus: str
    """Empty if unknown."""
    file: str
    line: int

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.line}"


@lru_cache(maxsize=1024)
def meaning_of(text: str, is_name: bool = False) -> Meaning:
    """Interpret a label or a file's name. In a name, short words such as `n` count only at its end."""
    if re.fullmatch(r"[-+]?\d{1,9}([.,]0+)?", text):
        return Meaning(number=int(re.split("[.,]", text)[0]))
    spaced = re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", text).lower()
    words = {form for word in re.findall("[35]'?ss|[a-z]+", spaced) for form in (word, word.removesuffix("s"))}
    kinds = {_KINDS[word] for word in words & _KINDS.keys()}
    said_no = re.search(r"(^|[/_-])(n|no[_-]?sites?|0)(\.|$)", spaced) if is_name else words & {"n", "no"}
    true = False if words & _FALSE or said_no else True if words & _TRUE or spaced == "site" else None
    test = bool(re.search(r"(?<![a-z])x?test", spaced))
    return Meaning(kinds.pop() if len(kinds) == 1 else NONE, true, test=test)
