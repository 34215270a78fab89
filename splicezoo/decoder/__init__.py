"""The gene decoder: a semi-Markov model that weighs all the gene structures of a strand against each other."""
