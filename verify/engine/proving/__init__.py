"""What the provers share: their outcome, and the checks on their reading of a claim."""
