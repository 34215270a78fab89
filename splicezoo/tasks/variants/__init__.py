"""What a change of sequence does to the sites near it."""
