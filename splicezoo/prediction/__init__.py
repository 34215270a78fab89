"""From a genome and a model to sites and introns."""
