"""Fitting networks, and calibrating them on held-out sequence."""
