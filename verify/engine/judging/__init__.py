"""From findings to a verdict, for each kind of claim."""
