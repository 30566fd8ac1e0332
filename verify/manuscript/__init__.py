"""Read the numbered statements of a paper from its LaTeX, without running TeX."""

from verify.manuscript.reading import read_manuscript
from verify.manuscript.records import Manuscript, Statement

__all__ = ["Manuscript", "Statement", "read_manuscript"]
