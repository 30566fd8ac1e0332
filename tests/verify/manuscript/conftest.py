import pytest

from verify.manuscript import read_manuscript

USUAL = (
    r"\usepackage{amsmath,amsthm}\newtheorem{theorem}{Theorem}\newtheorem{lemma}[theorem]{Lemma}"
)


@pytest.fixture
def write(tmp_path):
    """Write a paper whose body begins on line 3, with other files beside it."""

    def written(body, preamble="", *, files=None, start=r"\documentclass{article}" + USUAL):
        text = f"{start}{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"
        for name, content in {"main.tex": text, **(files or {})}.items():
            file = tmp_path / "paper" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(content, encoding="utf-8")
        return tmp_path / "paper" / "main.tex"

    return written


@pytest.fixture
def read(write):
    return lambda *args, **kwargs: read_manuscript(write(*args, **kwargs))
