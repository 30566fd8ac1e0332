"""Decision processes, their policies and their values."""
