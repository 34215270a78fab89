"""The built-in families. They are found by entry point, like those of any other package."""
