"""Valid LaTeX that the reader cannot follow is read with a warning, and broken LaTeX is not."""

import re

import pytest

from instances.errors import InvalidInput
from verify.manuscript import limits

LEMMA = r"\begin{lemma}x\end{lemma}"
SELF_NAMING = r"\newcommand\gap{\linked{\gap}{\Delta}}"
LEFT = [
    (SELF_NAMING, r"$\gap$", r"\gap"),
    (r"\def\gap{\linked[\gap]{\stepcounter{theorem}}}", r"\gap", r"\gap"),
    (r"\def\pad{\ifdim\wd0>1pt \else x\expandafter\pad\fi}", r"\pad", r"\pad"),
    (r"\def\head#1^^M{#1}", "\\head one line\n", r"\head"),
    (r"\def\cut#1:{#1}\def\short{\expandafter\cut\today}", r"\short", r"\short"),
    (r"\def\n{1}\def\make{\newcommand\made[\n]{}}", r"\make", r"\make"),
    (r"\theoremprework{\begin{center}}", "", r"\theoremprework"),
    (r"\addhook{lemma}[last] {\end{center}}", "", r"\addhook"),
    (r"\whenold{\endinput}", "", r"\whenold"),
    ("", r"\hide{\begin{itemize}}", r"\hide"),
    ("", r"$a \ifandonlyif b$", r"\ifandonlyif"),
    ("", r"\iffalse $a \ifandonlyif b$ \fi", r"\ifandonlyif"),
    (r"\newenvironment{rest}{\def\eat##1.{}\eat}{}", r"\begin{rest}\end{rest}.", r"\rest"),
]
FOLLOWED = [
    (r"\def\head#1\par{#1}", "\\head Title\n\n"),
    (r"\newcount\n", r"\loop\advance\n1 \ifnum\n<3 \repeat"),
    (
        r"\newenvironment{pic}{\begin{tikzpicture}\begin{a}\end{a}}{\end{tikzpicture}}",
        r"\begin{pic}\end{pic}",
    ),
    (r"\lstnewenvironment{code}[1][]{}{}", rf"\begin{{code}}{LEMMA} {{ % \end{{code}}"),
    (r"\newenvironment{code}{\verbatim}{\endverbatim}", r"\begin{code}\begin{a}\end{code}"),
]
STILL_REFUSED = [
    (SELF_NAMING, f"\\gap{LEMMA}\n\\end{{lemma}}", r"main.tex:4: \end{lemma} has no \begin."),
    (r"\def\R{\mathbb{\R}}", r"\R", "main.tex:3: Groups nest deeper"),
    (r"\def\note#1{#1}", r"\note{x", "main.tex:3: This { is never closed by }."),
    (r"\def\note#1{#1}", r"\note{\begin{lemma}\end{theorem}}", r"main.tex:3: \begin{lemma} is"),
    ("", r"\textbf{\begin{itemize}}", r"main.tex:3: \begin{itemize} is ended by"),
    ("", r"\begin{lemma}\unknown{x\end{lemma}", "main.tex:3: This { is never closed by }."),
    (r"\newenvironment{rest}{}{}", r"\begin{rest}", r"main.tex:3: \begin{rest} is ended by"),
    (r"\def\more{\input{../more}}", r"\unknown{\more}", "main.tex:3: ../more lies outside"),
]


def numbers(manuscript):
    return [statement.number for statement in manuscript.statements]


@pytest.mark.parametrize(("preamble", "body", "name"), LEFT)
def test_a_command_that_is_not_followed_is_left_with_a_warning(read, preamble, body, name):
    manuscript = read(LEMMA + body + LEMMA, preamble)
    assert numbers(manuscript) == ["1", "2"]
    (warning,) = manuscript.warnings
    assert re.match(rf"main\.tex:\d: .* from {re.escape(name)}, .* wrongly numbered", warning)


def test_a_macro_that_is_left_stands_once_in_the_statement(read):
    manuscript = read(r"\begin{lemma}$\gap>\e$\end{lemma}", SELF_NAMING + r"\def\e{0}")
    assert manuscript.statements[0].expanded == r"$\gap>0$"


@pytest.mark.parametrize(("preamble", "body"), FOLLOWED)
def test_text_with_an_unusual_end_is_followed(read, preamble, body):
    manuscript = read(LEMMA + body + LEMMA + r"\begin{tikzpicture}\end{tikzpicture}\par", preamble)
    assert (numbers(manuscript), manuscript.warnings) == (["1", "2"], ())


def test_a_file_whose_name_is_not_known_is_a_warning(read):
    (warning,) = read(r"\input{\currfiledir proofs}").warnings
    assert warning.startswith(r"main.tex:3: \currfiledir proofs is not in the paper's folder")


@pytest.mark.parametrize(("preamble", "body", "message"), STILL_REFUSED)
def test_a_fault_of_the_author_is_still_refused(read, preamble, body, message):
    with pytest.raises(InvalidInput, match=re.escape(message)):
        read(body, preamble)


@pytest.mark.parametrize("limit", ["MAX_READINGS", "MAX_REREAD"])
def test_the_readings_are_limited(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InvalidInput, match=r"main\.tex:3: Groups nest deeper"):
        read(r"\gap", SELF_NAMING)
