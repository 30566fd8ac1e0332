"""What the report concludes about theorems, and the graph that shows why."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from verify.claims.theorems import Proofs
from verify.report import wording
from verify.report.graph import graphs
from verify.report.layout import lay_out
from verify.report.outline import label, sections

ERRATUM = {"verdict": "refuted", "expected": "refuted"}
USES = {"uses": ["lemma-1"]}


@pytest.mark.parametrize(
    ("claims", "status"),
    [
        ({"lemma-1": {}}, "not in this run"),
        ({"theorem-10": {}}, "not in this run"),
        ({"theorem-1/rate": {}, "lemma-1": ERRATUM}, "stands"),
        ({"theorem-1": USES, "lemma-1": ERRATUM}, "not refuted, but its proof has a gap"),
        ({"theorem-1": USES, "lemma-1": ERRATUM, "lemma-1/repaired": {"ours": True}},
         "stands, with 1 repair"),
        ({"theorem-1": {"uses": ["lemma-1/repaired"]}, "lemma-1": ERRATUM, "lemma-1/repaired": {}},
         "stands, with 1 repair"),
        ({"theorem-1": USES, "lemma-1/step": ERRATUM, "lemma-1/step/repaired": {"ours": True}},
         "stands, with 1 repair"),
        ({"theorem-1": USES, "lemma-1": ERRATUM, "lemma-1/repaired": {"verdict": "inconclusive"}},
         "in doubt"),
        ({"theorem-1": USES, "lemma-1": {"uses": ["eq-2"]}, "eq-2": {"verdict": "error"}},
         "in doubt"),
        ({"theorem-1": USES, "lemma-1": {"verdict": "refuted"}}, "in doubt"),
        ({"theorem-1": USES, "lemma-1": {"expected": "refuted"}}, "in doubt"),
        ({"theorem-1": {}, "theorem-1/sharp": {"verdict": "refuted", "ours": True}}, "stands"),
        ({"theorem-1": USES, "lemma-1": {"uses": ["theorem-1"]}}, "stands"),
        ({"theorem-1": {"verdict": "refuted"}}, "fails as printed"),
        ({"theorem-1": ERRATUM, "theorem-1/repaired": {}},
         "fails as printed; stands once repaired"),
        ({"theorem-1": ERRATUM | USES, "theorem-1/repaired": {}, "lemma-1": ERRATUM},
         "fails as printed"),
        ({"theorem-1/twin/wrong": ERRATUM}, "not in this run"),
    ],
)  # fmt: skip
def test_status_of_a_theorem(result, paper, claims, status):
    run = paper(*(result(name, **fields) for name, fields in claims.items()))
    assert wording.status(Proofs(run).theorem("p/theorem-1")) == status


def test_a_partial_run_says_what_it_lacks(result, paper):
    claims = result("theorem-1", **USES), result("lemma-2", **ERRATUM)
    run = paper(*claims, main=["theorem-1", "theorem-2"], deferred=["p/theorem-1/rate-n"])
    proofs, (section,) = Proofs(run), sections(run)
    assert proofs.theorem("p/theorem-1").missing == ["p/lemma-1", "p/theorem-1/rate-n"]
    assert wording.on_theorems(section, proofs) == "The main theorem in this run stands."
    assert wording.on_reach(claims[1], proofs) == "No main theorem in this run rests on it."


def test_the_headline_names_a_theorem_that_fails_as_printed(result, paper):
    claims = result("theorem-1", **ERRATUM), result("theorem-1/repaired"), result("theorem-2")
    run = paper(*claims, main=["theorem-1", "theorem-2"])
    assert wording.on_theorems(*sections(run), Proofs(run)) == (
        "Both main theorems stand, 1 of them once repaired. Theorem 1 fails as printed."
    )


def test_a_failed_step_reaches_only_what_rests_on_it(sample_run):
    proofs, (section,) = Proofs(sample_run), sections(sample_run)
    (graph,) = graphs(section, proofs)
    assert {node.name: (node.state, node.rests_on_a_failure) for node in graph.nodes} == {
        "Theorem 1": ("theorem-repaired", True),
        "Lemma 12": ("repaired", False),
        "Lemma 70": ("supported", False),
        "Lemma 7": ("proved", False),
    }
    assert [line.carries_a_failure for line in graph.lines] == [False, False, True]


def test_a_twin_run_alone_is_no_erratum(result, paper):
    (section,) = sections(paper(result("lemma-1/twin/wrong", **ERRATUM)))
    assert (section.failures, section.unsettled) == ([], [])


@pytest.mark.parametrize(
    ("claim_id", "name"),
    [
        ("ibe/lemma-c.1/printed-values", "Lemma C.1, printed values"),
        ("opac/appendix-h/all-success", "Appendix H, all success"),
        ("opac/theorem-1/rate-n", "Theorem 1, rate n"),
        ("opac/eq-53-55", "Eq 53-55"),
        ("lemmas/my_Lemma_2", "my_Lemma_2"),
    ],
)
def test_labels(claim_id, name):
    assert label(claim_id) == name


NODES = st.sampled_from("abcdefghijklmn")


def reachable(edges, start):
    found = {start}
    while more := {b for a, b in edges if a in found} - found:
        found |= more
    return found


@given(st.dictionaries(NODES, st.integers(50, 200)), st.lists(st.tuples(NODES, NODES), max_size=30))
def test_no_boxes_overlap_and_no_line_crosses_one(sizes, edges):
    widths = dict.fromkeys("abcdefghijklmn", 100) | sizes
    layout = lay_out(widths, edges)
    for (a, (x, i)), (b, (y, j)) in combinations(layout.places.items(), 2):
        assert i != j or abs(x - y) > (widths[a] + widths[b]) / 2
    for node, (x, layer) in layout.places.items():
        assert widths[node] / 2 <= x <= layout.width - widths[node] / 2
        passing = (y for route in layout.routes.values() for y, j in route[1:-1] if j == layer)
        assert all(abs(x - y) > widths[node] / 2 for y in passing)
    assert all(layout.places[a][1] < layout.places[b][1] for a, b in layout.routes)
    assert set(layout.routes) <= set(edges)
    for a, b in edges:  # each is still implied, unless it closed a cycle
        assert b in reachable(layout.routes, a) or a in reachable(layout.routes, b)
