"""What a prediction is asked for."""

from dataclasses import dataclass

from splicezoo.errors import SpliceZooError

DEFAULT_MIN_SCORE = 0.35


@dataclass(frozen=True)
class Settings:
    min_score: float = DEFAULT_MIN_SCORE
    intron_len: tuple[int, int] | None = None
    """Inclusive bounds."""
    alternatives: bool = False
    orf_candidates: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.min_score <= 1:
            raise SpliceZooError(f"min_score is a probability from 0 to 1, not {self.min_score}")
        check_bounds(self.intron_len)


def check_bounds(intron_len: tuple[int, int] | None) -> None:
    if intron_len is not None and not (len(intron_len) == 2 and intron_len[0] <= intron_len[1]):
        raise SpliceZooError(f"intron_len is the least and the greatest length, as in (70, 100), not {intron_len!r}")
