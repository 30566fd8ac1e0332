"""Writing a run's pages and figures."""

from pathlib import Path

from verify.claims.results import Run
from verify.report import pages
from verify.report.store import write_text

PAGES = ("index.html", "README.md")


def rendered_files(run: Run) -> set[str]:
    """What `render` writes beside the pages."""
    return {pages.figure_file(result) for result in run.claims if result.rate}


def render(run: Run, folder: Path) -> None:
    figures = {}
    for result in run.claims:
        if result.rate is not None:
            from verify.report.figures import rate_figure

            figures[result.id] = rate_figure(result)
            write_text(folder / pages.figure_file(result), figures[result.id])
    for name in PAGES:
        write_text(folder / name, pages.page(name, run, figures))
