"""The family contract, the plugin registry, and trained models."""
