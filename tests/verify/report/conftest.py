"""Runs that are written out by hand, so that no test of the report has to check a claim."""

import pytest

from verify.claims.results import Counterexample, Growth, OpenConstant, Rate, Result, Run, Tail
from verify.report.folder import Folder

WITNESS = Counterexample(
    inputs={"S": 2, "gamma": "1/2", "P": [[["0", "1"]], [["1/3", "2/3"]]], "r": [["1"], ["0"]]},
    lhs="2/101",
    relation="<=",
    rhs="49/2500",
    values={"root": "[1.414213562373095 +/- 1e-15]"},
    hypotheses=[{"text": "gamma < 1", "checked": ["1/2", "<", "1"]}],
    worst=Counterexample(inputs={"gamma": "9/10"}, lhs="7", relation="<", rhs="7"),
)
RATE = Rate(
    label="learner", points=[10, 100, 1000], errors=[1, 0.3, 0.1], lows=[0.9, 0.2, 0.09],
    highs=[1.1, 0.4, 0.11], slope=-0.5, low=-0.55, high=-0.45, predicted=-0.5, band=(-0.7, -0.3),
    variable="n", levels=[2, 0.6, 0.2], instances=3, repeats=40,
)  # fmt: skip


def _result(name, verdict="supported", *, expected="stands", uses=(), **fields):
    stands = verdict in ("proved", "supported")
    defaults = {
        "kind": "inequality",
        "evidence": f"Evidence for {name}.",
        "summary": f"Says {name}.",
    }
    if verdict == "refuted":
        defaults["counterexample"] = WITNESS.model_copy(deep=True)
    return Result(
        id=f"p/{name}",
        verdict=verdict,
        expected=expected,
        as_expected=stands if expected == "stands" else verdict == "refuted",
        uses=[f"p/{used}" for used in uses],
        **defaults | fields,
    )


def _paper(*claims, main=("theorem-1",), **fields):
    about = {"papers": {"p": "A Paper"}, "main_theorems": {"p": [f"p/{name}" for name in main]}}
    return Run(format=1, seed=3, effort="quick", claims=list(claims), **about | fields)


@pytest.fixture
def result():
    return _result


@pytest.fixture
def paper():
    return _paper


@pytest.fixture
def sample_run():
    """Every kind of evidence, and a main theorem that rests on a repaired lemma."""
    flat = RATE.model_copy(update={"label": "cloning", "errors": [1, 1, 1], "slope": 0})
    refuted = {"verdict": "refuted", "expected": "refuted"}
    growths = [
        Growth(
            label="chain",
            variable="H",
            points=[1, 4],
            needed=[1, 1.5],
            formula="2 - 1/H",
            limit="2",
        ),
        Growth(variable="S", points=[2, 3], needed=[0, 1]),
    ]
    tail = Tail(inputs={"n": 17}, draws=5000, failures=3, low=0, high=0.01, allowed=0.1, ratio=0.75)
    return _paper(
        _result(
            "lemma-7",
            "proved",
            kind="identity",
            twins=[_result("lemma-7/twin/no-h", **refuted)],
            formulas=[("first", r"\sqrt{2}"), ("second", r"\log H")],
            encoding="def lemma_7(): ...",
        ),
        _result(
            "lemma-12",
            **refuted,
            statement=r"x \le \varepsilon",
            uses=["lemma-7"],
            consequence="A factor H is missing.",
            reading="Read over all stages.",
        ),
        _result("lemma-12/repaired", statement=r"x \le H\varepsilon", ours=True, tightness=0.25),
        _result(
            "lemma-70", kind="open constant", constant=OpenConstant(least=1.5, growths=growths)
        ),
        _result("lemma-71", kind="high probability", tail=tail, note="The sum starts at 0."),
        _result("theorem-1", uses=["lemma-12", "lemma-70"], domain={"H": "Size(1, 4)"}),
        _result(
            "theorem-1/rate-n",
            kind="rate",
            rate=RATE,
            twins=[
                _result("theorem-1/rate-n/twin/cloning", **refuted, rate=flat, counterexample=None)
            ],
        ),
        unchecked={"p": {"Remark 2": "It asserts nothing."}},
    )


@pytest.fixture
def rated_run():
    """One grave cause in two places, two slips, and a gallery."""
    refuted = {"verdict": "refuted", "expected": "refuted", "statement": r"x \le \kappa"}
    drifting = Growth(
        label="drifting", summary="The critic drifts by 1/2, with n = H^5.", variable="H",
        points=[4, 8], needed=[4, 8], sides=[(1, 0.25), (2, 0.25)], formula="H", limit="oo",
    )  # fmt: skip
    claims = [
        _result("eq-4", **refuted, severity="slip"),
        _result("eq-39", **refuted, same_as="p/lemma-12"),
        _result("eq-59", "proved", by_construction=True),
        _result("lemma-5", "proved", twins=[_result("lemma-5/twin/no-h", **refuted)]),
        _result("lemma-5/case-3", **refuted, severity="slip", in_proof=True),
        _result(
            "lemma-12",
            **refuted,
            kind="open constant",
            counterexample=None,
            constant=OpenConstant(growths=[drifting]),
            severity="statement",
            cost=r"A factor $H$ on $\varepsilon_F$.",
            definitions="A chain of $H$ steps.",
            answer="They may call it a logarithm. It is none.",
        ),
        _result("theorem-1", uses=["lemma-12", "eq-39", "eq-59"]),
        _result("theorem-2", uses=["eq-4", "lemma-5"]),
    ]
    known = _result("adam", **refuted, reading="Corrected by Somebody (2018).")
    claims.append(known.model_copy(update={"id": "gallery/adam"}))
    repairs = [
        _result("repair", ours=r.id != "gallery/adam").model_copy(update={"id": f"{r.id}/repaired"})
        for r in claims
        if r.expected == "refuted"
    ]
    return _paper(
        *sorted([*claims, *repairs], key=lambda result: result.id),
        main=["theorem-1", "theorem-2"],
        papers={"p": "A Paper", "gallery": "Known Errors"},
        galleries=["gallery"],
        citations={"p": "A. Author, A Paper, 2020"},
        unchecked={"p": {"Lemmas 3 and 12 for d > 1": "It is too hard.", "Remark 2": "Prose."}},
    )


@pytest.fixture
def draft_run():
    """Seven statements and an assumption, with more claims than that: steps and a repair."""

    def numbered(key, heading, label, kind="result"):
        name, number = heading.split()
        latex = r"If $x < 1$, then \input{secret} \[ x^2 < 1. \]"
        place = {"file": "paper.tex", "line": 1, "latex": latex, "expanded": latex}
        return {
            "id": f"p/{key}",
            "name": name,
            "number": number,
            "label": label,
            "kind": kind,
        } | place

    statements = [
        numbered("assumption_a", "Assumption 1", "ass:a", "assumption"),
        numbered("lemma_gap", "Lemma 2", "lem:gap"),
        numbered("theorem_main", "Theorem 3", "thm:main"),
        numbered("lemma_2", "Lemma 4", "lem:2"),
        numbered("lemma_old", "Lemma 5", "lem:old"),
        numbered("lemma_left", "Lemma 6", None),
        numbered("corollary_c", "Corollary A.1", "cor:c"),
        numbered("proposition_p", "Proposition 24", "p/q"),
    ]
    proof = {"method": "m", "all_sizes": True, "steps": ["So it is."]}
    return _paper(
        _result("lemma_gap", "proved", proof=proof),
        _result("lemma_gap/first", "proved"),
        _result("lemma_gap/second", "refuted"),
        _result("theorem_main", "inconclusive", reason="not-checked", uses=["lemma_2"]),
        _result("lemma_2", "refuted", expected="refuted"),
        _result("lemma_2/repaired"),
        _result("lemma_old", "inconclusive", reason="out-of-date"),
        _result("corollary_c", uses=["lemma_gap"]),
        _result("proposition_p", "proved", proof=proof),
        main=["theorem_main"],
        drafts={"p": {"tex": "paper.tex", "was_read": True, "statements": statements}},
    )


@pytest.fixture
def written(tmp_path):
    """Saves a run, and gives its folder."""

    def write(run):
        (tmp_path / "report").mkdir(exist_ok=True)
        Folder(tmp_path / "report").save(run, final=True)
        return tmp_path / "report"

    return write


@pytest.fixture
def hostile_run():
    """Markup of all three languages, in every field that holds a user's text."""
    text = '</pre></details><img src=x onerror="alert(1)">'
    text += r" ``` [a](http://x.test) | \input{secret} % $ é"
    text += r" $\input{secret}$ $\href{http://x.test}{y}$ $x`<img src=x onerror=alert(1)>`$"
    inside = r"$\text{<img src=x onerror=alert(1)> [a](http://x.test)} | y$"
    formula = r"\text{<img src=x onerror=alert(1)>} \href{http://x.test}{y} \input{secret}"
    found = WITNESS.model_copy(update={"inputs": {text: "1", f"{text}s": [text]}, "lhs": text})
    growth = Growth(
        label=text, summary=text, variable=text, points=[1, 2], needed=[1, 2], formula=formula
    )
    growth.summary, growth.limit = f"{inside} {text}", "oo"
    worded = ["summary", "reading", "note", "consequence", "cost", "answer", "definitions"]
    fields = dict.fromkeys(worded, f"{inside} {text}") | {"evidence": text, "encoding": text}
    fields |= {"statement": formula, "formulas": [(text, formula)], "domain": {text: text}}
    name = text.replace("/", "")
    return _paper(
        _result(name, "refuted", counterexample=found, source=text, **fields),
        _result(
            "lemma-1", "refuted", counterexample=None, constant=OpenConstant(growths=[growth]),
            severity="statement", same_as=text, **fields,
        ),
        _result("theorem-1", uses=[name], constant=OpenConstant(growths=[growth]), **fields),
        papers={"p": text}, citations={"p": text}, unchecked={"p": {text: text}}, on=text,
    )  # fmt: skip
