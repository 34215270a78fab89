"""What users ask for: sites and introns, genes, the scores of given introns, and the effects of variants."""
