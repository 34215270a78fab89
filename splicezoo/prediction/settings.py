"""What a prediction is asked for."""

from dataclasses import dataclass

DEFAULT_MIN_SCORE = 0.35


@dataclass(frozen=True)
class Settings:
    min_score: float = DEFAULT_MIN_SCORE
    intron_len: tuple[int, int] | None = None
    """Inclusive bounds."""
    alternatives: bool = False
    orf_candidates: bool = False
