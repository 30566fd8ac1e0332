import re

import pytest

from verify.engine.loading.discovery import catalogue
from verify.report import tex
from verify.report.formulas import mathml, untypeset


def test_every_statement_in_the_catalogue_is_typeset_in_every_form():
    statements = {claim.id: claim.about.statement for claim in catalogue() if claim.about.statement}
    assert len(statements) > 50
    assert {name: untypeset(latex) for name, latex in statements.items() if untypeset(latex)} == {}
    assert [name for name, latex in statements.items() if not tex.is_plain(latex)] == []


@pytest.mark.parametrize(
    ("latex", "left"),
    [(r"\arg\min_x \nosuch{x}", [r"\nosuch"]), (r"\text{\beta}", [r"\beta"]), ("x^", ["x^"])],
)
def test_what_cannot_be_typeset_is_noticed(latex, left):
    assert untypeset(latex) == left


def test_styled_letters_need_no_support_from_the_browser():
    letters = re.sub("<.*?>", "", mathml(r"\mathcal F \mathbb E \mathfrak s \mathsf{BE} \mathbf 1"))
    assert letters == "\u2131\U0001d53c\U0001d530\U0001d5a1\U0001d5a4\U0001d7cf"


def test_a_long_formula_can_break_outside_brackets_only():
    pieces = mathml(r"f(a + b + c = d) \le g(x), \quad y").split("<wbr>")
    assert [re.sub("<.*?>", "", piece) for piece in pieces] == ["f(a+b+c=d)", "≤g(x),", "y"]


def test_aligned_is_a_table():
    assert mathml(r"\begin{aligned} a &= b \\ c &= d \end{aligned}").count("<mtd") == 4


@pytest.mark.parametrize("latex", ["", r"\def\a{\a\a}\a", "{" * 5000, r"\left(", "x" * 20_000])
def test_what_is_no_formula_is_shown_as_text(latex):
    assert mathml(latex) == f"<code>{latex}</code>"


@pytest.mark.parametrize(
    "latex",
    [r"\input{f}", r"\text{\write18{ls}}", "^^5cinput f", "x$ y", "x % y", "x}{", r"\left( x",
     r"\end{document}", r"\begin{document}\end{document}", "a & b", "x\\", "é"],
)  # fmt: skip
def test_only_plain_formulas_reach_tex(latex):
    assert tex.formula(latex) == rf"\texttt{{{tex.text(latex)}}}"


@pytest.mark.parametrize(
    ("latex", "rewritten"),
    [
        (r"\operatorname{erf}{\left(x\right)}", r"\mathop{\mathrm{erf}}{\left(x\right)}"),
        (r"\operatorname*{arg\,max}_a Q", r"\mathop{\mathrm{arg\,max}}_a Q"),
        (r"\operatorname {Var}_{s}", r"\mathop{\mathrm{Var}}\nolimits_{s}"),
        (r"\operatorname{\mathbb{E}\}} x", r"\mathop{\mathrm{\mathbb{E}\}}} x"),
        (r"\operatorname I + \operatorname\Phi", r"\mathop{\mathrm{I}} + \mathop{\mathrm{\Phi}}"),
    ],
)
def test_markdown_has_no_macro_that_github_refuses(latex, rewritten, result, paper, written):
    folder = written(paper(result("lemma-1", statement=latex)))
    assert f"```math\n{rewritten}\n```" in (folder / "evidence/p__lemma-1.md").read_text()
