"""Comparing families with each other, and predictions with an annotation."""
