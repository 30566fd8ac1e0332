"""Read the numbered statements of a paper from its LaTeX, without running TeX.

`tex` expands macros and keeps counters. The modules beside it add LaTeX's commands, which sort the
output into the passages of `paper`, and `linking` makes statements of those. What the kernel and
the known classes define is written as LaTeX, in `styles`.
"""

from verify.manuscript.reading import read_manuscript
from verify.manuscript.records import Manuscript, Statement

__all__ = ["Manuscript", "Statement", "read_manuscript"]
