"""A checked proof, written out for a reader: in plain text and in LaTeX."""
