"""A reader or a writer for each file format. Only these know a format's own coordinates."""
