"""How far from a change, or from a site, its effects are sought."""

DEFAULT_DISTANCE, MAX_DISTANCE = 50, 5_000
DEFAULT_FLANK, MAX_FLANK = 30, 500
