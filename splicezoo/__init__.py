"""splicezoo: a zoo of splice-site models, and a fast genome scanner. Plugins import `splicezoo.plugin`."""
