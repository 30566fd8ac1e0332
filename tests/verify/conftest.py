"""Checks that the tests of several parts of the engine share."""

import contextlib
import subprocess

import numpy as np
import pytest

from verify.claims.comparisons import Inadmissible


@pytest.fixture
def typeset(tmp_path):
    """Compiles paragraphs as an article, which must succeed, and gives pdflatex's log."""

    def log_of(paragraphs, preamble=""):
        head = rf"\documentclass{{article}}{preamble}\begin{{document}}"
        text = "\n\n".join([head, *paragraphs, r"\end{document}"])
        (tmp_path / "article.tex").write_text(text, encoding="utf-8")
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "article.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout
        assert (tmp_path / "article.pdf").stat().st_size
        return done.stdout

    return log_of


@pytest.fixture
def runs_somewhere(rng):
    """Says whether a claim runs to its end in floats at some sampled case.

    A prover also refuses a claim with a slip in its code, so a trap with one would test nothing.
    """

    def runs(claim):
        space = claim.space
        for _ in range(200):
            case = space.select(space.sample(rng, space.sample_sizes(rng), 1), 0)
            with contextlib.suppress(Exception, Inadmissible), np.errstate(all="ignore"):
                claim.compare(case)
                return True
        return False

    return runs
