"""What the report concludes about theorems, and the graph that shows why."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from verify.claims.theorems import Proofs
from verify.report import conclusions
from verify.report.graph import graphs
from verify.report.layout import lay_out
from verify.report.outline import label, sections
from verify.report.ranking import Coverage, coverage, ranked

ERRATUM = {"verdict": "refuted", "expected": "refuted"}
USES = {"uses": ["lemma-1"]}
SLIP, GRAVE = ERRATUM | {"severity": "slip"}, ERRATUM | {"severity": "statement"}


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
        ({"theorem-1": USES, "lemma-1": SLIP, "lemma-1/repaired": {}}, "stands; 1 slip"),
        ({"theorem-1": USES, "lemma-1": SLIP}, "not refuted, but its proof has a gap"),
        ({"theorem-1": USES, "lemma-1": GRAVE, "lemma-1/repaired": {}},
         "stands with Lemma 1 repaired"),
        ({"theorem-1": USES, "lemma-1": SLIP | {"same_as": "p/eq-2"}, "lemma-1/repaired": {},
          "eq-2": GRAVE}, "stands with Lemma 1 repaired"),
        ({"theorem-1": SLIP | {"in_proof": True}, "theorem-1/repaired": {}}, "stands; 1 slip"),
        ({"theorem-1": {}, "theorem-1/eq-11": GRAVE, "theorem-1/eq-11/repaired": {}},
         "fails as printed; stands once repaired"),
        ({"theorem-1": {"by_construction": True}}, "true only by construction"),
    ],
)  # fmt: skip
def test_status_of_a_theorem(result, paper, claims, status):
    run = paper(*(result(name, **fields) for name, fields in claims.items()))
    proofs = Proofs(run)
    assert conclusions.status(proofs.theorem("p/theorem-1"), proofs) == status


@pytest.mark.parametrize(
    ("links", "causes"),
    [
        ({"a": "c", "b": "a", "c": None, "d": None}, ["cab", "d"]),
        ({"a": "absent", "b": "stands"}, ["a", "b"]),
        ({"a": "c", "b": "c", "c": "b"}, ["bac"]),
    ],
)
def test_one_cause_counts_once(result, paper, links, causes):
    claims = [result(name, **SLIP, same_as=to and f"p/{to}") for name, to in links.items()]
    slips = ranked(claims, Proofs(paper(*claims, result("stands")))).slips
    assert ["".join(r.id[2:] for r in cause.members) for cause in slips] == causes


def test_a_main_theorem_leads_and_then_what_it_rests_on(result, paper):
    claims = [result("eq-1", **GRAVE), result("lemma-1", **GRAVE)]
    claims.append(result("theorem-1", **GRAVE, **USES))
    statements = ranked(claims, Proofs(paper(*claims))).statements
    assert [cause.lead for cause in statements] == claims[::-1]


def test_how_much_of_a_proof_is_checked(result, paper, sample_run):
    claims = [
        result("theorem-1", uses=["lemma-1", "corollary-c.2", "eq-3", "eq-4", "eq-5"]),
        sample_run.claims[-1],  # a rate
        result("lemma-1", **SLIP),
        result("lemma-1/repaired", "proved"),
        result("corollary-c.2", "proved"),
        result("eq-3", "proved", by_construction=True),
        result("eq-4", **SLIP),
    ]
    named = ["Lemmas 7, 1 and 9 for d > 1", "Corollaries C.1 and C.2", "The time of Theorem 1"]
    unchecked = dict.fromkeys([*named, "Theorem 1.1", "Lemma 10", "Remark 1"], "Too hard.")
    run = paper(*claims, unchecked={"p": unchecked}, deferred=["p/theorem-1/rate-h"])
    proofs = Proofs(run)
    assert coverage(proofs.theorem("p/theorem-1"), *sections(run), proofs) == Coverage(
        proved=2, supported=1, unsettled=1, by_construction=1, rates=1, omissions=named, missing=1
    )


@pytest.mark.parametrize(
    ("claims", "words"),
    [
        ({"": {"verdict": "proved"}, "/a": ERRATUM, "/a/repaired": {}}, "proved; a step repaired"),
        ({"": {}, "/a": GRAVE | {"in_proof": True}}, "supported; a step fails"),
        ({"": SLIP | {"in_proof": True}, "/repaired": {}}, "a step repaired"),
        ({"": {}, "/a": GRAVE, "/a/repaired": {}}, "fails; repaired"),
        ({"": GRAVE, "/repaired": {}, "/a": SLIP, "/a/repaired": {}}, "fails; repaired"),
        ({"": SLIP, "/repaired": {}}, "a slip; repaired"),
        ({"": {"verdict": "error"}, "/a": SLIP | {"in_proof": True}}, "error"),
        ({"": {"verdict": "proved", "by_construction": True}}, "by construction"),
    ],
)
def test_a_box_fails_only_if_its_statement_does(result, paper, claims, words):
    lemma = (result(f"lemma-1{name}", **fields) for name, fields in claims.items())
    run = paper(result("theorem-1", **USES), *lemma)
    (graph,) = graphs(*sections(run), Proofs(run))
    assert graph.nodes[-1].words == words


def test_a_partial_run_says_what_it_lacks(result, paper):
    claims = result("theorem-1", **USES), result("lemma-2", **ERRATUM)
    run = paper(*claims, main=["theorem-1", "theorem-2"], deferred=["p/theorem-1/rate-n"])
    proofs, (section,) = Proofs(run), sections(run)
    assert proofs.theorem("p/theorem-1").missing == ["p/lemma-1", "p/theorem-1/rate-n"]
    assert conclusions.on_theorems(section, proofs) == "The main theorem in this run stands."
    assert conclusions.on_reach(claims[1], proofs) == "No main theorem in this run rests on it."


def test_the_headline_names_a_theorem_that_fails_as_printed(result, paper):
    claims = result("theorem-1", **ERRATUM), result("theorem-1/repaired"), result("theorem-2")
    run = paper(*claims, main=["theorem-1", "theorem-2"])
    assert conclusions.on_theorems(*sections(run), Proofs(run)) == (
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
