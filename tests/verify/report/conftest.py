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
    formula = r"\text{<img src=x onerror=alert(1)>} \href{http://x.test}{y} \input{secret}"
    found = WITNESS.model_copy(update={"inputs": {text: "1", f"{text}s": [text]}, "lhs": text})
    growth = Growth(
        label=text, summary=text, variable=text, points=[1, 2], needed=[1, 2], formula=formula
    )
    fields = dict.fromkeys(
        ["summary", "evidence", "reading", "note", "consequence", "encoding"], text
    )
    fields |= {"statement": formula, "formulas": [(text, formula)], "domain": {text: text}}
    name = text.replace("/", "")
    return _paper(
        _result(name, "refuted", counterexample=found, source=text, **fields),
        _result("theorem-1", uses=[name], constant=OpenConstant(growths=[growth]), **fields),
        papers={"p": text}, unchecked={"p": {text: text}}, on=text,
    )  # fmt: skip
