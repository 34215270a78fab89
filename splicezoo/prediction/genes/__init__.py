"""Finding protein-coding genes."""
