"""The text of a run's pages and figures."""

from functools import lru_cache, partial
from pathlib import Path

from verify.claims.results import Result, Run
from verify.claims.theorems import Proofs
from verify.report import figures, outline
from verify.report.drawing import mdp_svg
from verify.report.graph import graphs
from verify.report.pages import fill
from verify.report.ranking import ranked
from verify.report.store import file_stem, standalone
from verify.report.streams import printable

PAGES = ("index.html", "README.md", "errata.tex")
APPENDIX = "appendix.tex"


def rendered_files(run: Run) -> set[str]:
    """What `render` may give beside the pages."""
    proofs = Proofs(run)
    return {
        *[APPENDIX] * bool(run.drafts),
        *(outline.evidence_file(run, result.id) for result in run.claims),
        *(plot.file for result in run.claims for plot in figures.plots(result)),
        *(_drawing_file(result) for result in run.claims if result.counterexample),
        *(graph.file for section in outline.sections(run) for graph in graphs(section, proofs)),
    }


def _drawing_file(result: Result) -> str:
    return f"figures/{file_stem(result.id)}--witness.svg"


@lru_cache(maxsize=256)
def _images(result_json: str) -> dict[str, str]:
    """Draw a result's plots, by file.

    A long run is rendered again and again, and plots are the slow part.
    """
    result = Result.model_validate_json(result_json)
    return {plot.file: figures.svg(plot) for plot in figures.plots(result)}


def render(run: Run, folder: Path) -> dict[str, str]:
    """The text of each page and figure, by its path in the folder."""
    sections, proofs = outline.sections(run), Proofs(run)
    proof_graphs = {section.name: graphs(section, proofs) for section in sections}
    plots = {result.id: figures.plots(result) for result in run.claims}
    plotted = (result.model_dump_json() for result in run.claims if plots[result.id])
    images = {file: svg for result in plotted for file, svg in _images(result).items()}
    drawings = {r.id: r.counterexample and mdp_svg(r.counterexample) for r in run.everything()}
    context: dict[str, object] = {
        "run": run,
        "sections": sections,
        "proofs": proofs,
        "graphs": proof_graphs,
        "plots": plots,
        "images": images,
        "drawings": drawings,
        "drawing_file": _drawing_file,
        "stored": partial(standalone, folder=folder),
        "page_of": partial(outline.evidence_file, run),
        "ranks": {section.name: ranked(section.failures, proofs) for section in sections},
    }
    context["errata"] = {
        result.id: fill("erratum.tex", context | {"r": result, "section": section})
        for section in sections
        for result in section.failures
    }
    files = dict(images)
    files |= {_drawing_file(r): svg for r in run.claims if (svg := drawings[r.id])}
    for graph in (graph for found in proof_graphs.values() for graph in found):
        files[graph.file] = fill("graph.svg", {"graph": graph, "linked": False})
    for section in sections:
        for statement, results in section.statements.items():
            page = {"section": section, "statement": statement, "results": results}
            files[outline.evidence_file(run, statement)] = fill("evidence.md", context | page)
    files |= {name: fill(name, context) for name in (*PAGES, *[APPENDIX] * bool(run.drafts))}
    return {name: printable(text) for name, text in files.items()}
