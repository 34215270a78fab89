"""The bundled models: one HDF5 file each, beside the LiteRT form derived from it."""
