"""A folder of claims that follows a paper's LaTeX: what `init` writes, and what `run` compares."""
