"""From sequence to evidence: laying out a genome, and running a network over it."""
