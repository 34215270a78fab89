"""Sequences and annotations: reading them, and finding candidate sites in them."""
