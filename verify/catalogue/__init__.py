"""Claims only: a folder for each paper, and a module for each statement or close group."""
