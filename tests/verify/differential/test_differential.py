"""Random short NumPy programs do the same in the exact copy, and in its trace, as in NumPy.

A program grows a line at a time, and keeps the lines that NumPy runs without a warning. After each
line every variable must agree in value, shape and type, so a wrong view shows at the next update.
"""

import ast
import random
import re
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from instances.arithmetic import Exact, precision, to_exact, to_float
from instances.arithmetic.tape import refusals_standing
from instances.errors import Undecided
from verify.engine.evaluating.exact_copy import stand_ins
from verify.engine.evaluating.exact_copy.audit import Audit
from verify.engine.evaluating.exact_copy.listeners import listening
from verify.engine.evaluating.exact_copy.reals import PythonFloat
from verify.engine.evaluating.exact_copy.rewriting import rewritten
from verify.engine.evaluating.exact_copy.runtime import ExactRuntime
from verify.engine.graph.batches import Program
from verify.engine.graph.building import as_kind
from verify.engine.graph.exactly import evaluate
from verify.engine.graph.nodes import input_node
from verify.engine.graph.operations import apply
from verify.engine.graph.recording import Recording, recorded
from verify.engine.graph.traced import Traced, as_node
from verify.engine.loading.marks import RUNTIME

LINES = (Path(__file__).parent / "templates.txt").read_text().splitlines()
TEMPLATES = [line for line in LINES if line and not line.startswith("#")]
UPDATES = [line for line in TEMPLATES if line.startswith("!")]
IMPORTS = """
import copy, functools, itertools, math, numbers, operator, types
import numpy as np
from scipy import linalg, special, stats
"""
WORDS = {
    "k": ["0", "1", "2", "3"],
    "axis": ["0", "-1", "None"],
    "dtype": ["float", "float", "int", "bool", "np.float64", "np.int32", "'float64'"],
    "op": ["+", "-", "*", "/"],
    "update": ["+=", "-=", "*=", "/="],
    "relation": ["<", "<=", ">", ">=", "==", "!="],
    "flag": ["True", "False"],
}
FITS = {
    "xyz": lambda x: True,
    "rs": lambda x: x.dtype.kind == "f",
    "ij": lambda x: x.dtype.kind == "i",
    "bc": lambda x: x.dtype.kind == "b",
    "vw": lambda x: x.ndim == 1,
    "m": lambda x: x.ndim == 2 and len(x) == len(x.T),
    "a": lambda x: x.ndim > 0,
    "n": lambda x: x.ndim == 0,
}
STEPS = 8


def chosen(text, draw):
    """The text with each [one;of;these] drawn."""
    stack = [[""]]
    for character in text:
        if character == "[":
            stack.append([""])
        elif character == ";" and len(stack) > 1:
            stack[-1].append("")
        elif character == "]":
            options = stack.pop()
            stack[-1][-1] += draw.choice(options) if len(options) > 1 else f"[{options[0]}]"
        else:
            stack[-1][-1] += character
    return stack[0][0]


def inputs(draw):
    def entries(*shape, kind):
        numbers = [draw.choice([0, 0, 1, 2, 4, 4, -2, -3, 5, 7]) for _ in range(np.prod(shape))]
        table = np.reshape(numbers, shape)
        return {"f": table / 4, "i": table % 4, "b": table > 1}[kind].tolist()

    size = draw.choice([2, 3, 3])
    tables = [((size,), "f"), ((size,), "f"), ((size, size), "f"), ((size,), "i"), ((size,), "b")]
    texts = [f"np.array({entries(*shape, kind=kind)})" for shape, kind in tables]
    texts += [f"np.float64({entries(1, kind='f')[0]})", f"{entries(1, kind='f')[0]}", "2"]
    return [f"v{k} = {text}" for k, text in enumerate(texts)]


def variables(scope):
    return {name: x for name, x in scope.items() if re.fullmatch(r"v\d+", name)}


def is_tame(x):
    if not isinstance(x, np.ndarray | np.generic | int | float):
        return False
    x = np.asarray(x)
    # On booleans NumPy computes in half precision, which would be held to a tolerance of its own.
    return (
        (x.dtype.kind in "bi" or x.dtype == float)
        and x.size <= 40
        and bool((abs(x * 1.0) < 30).all())
    )


def next_line(draw, floats, exact):
    template = draw.choice(UPDATES if draw.random() < 0.25 else TEMPLATES)
    marks, text = re.fullmatch(r"(?:([!~]+) )?(.*)", template).groups("")
    arrays = {name: np.asarray(x) for name, x in variables(floats).items()}
    if "~" in marks:  # floats that are their exact values fall on the same side of every jump
        arrays = {name: x for name, x in arrays.items() if is_unrounded(exact[name], x)}

    def fill(match):
        if match[1] in WORDS:
            return draw.choice(WORDS[match[1]])
        fits = next(test for letters, test in FITS.items() if match[1] in letters)
        names = [name for name, x in arrays.items() if fits(x)]
        return draw.choice(names + names[-2:]) if names else "missing"

    text = re.sub(r"\{(\w+)\}", fill, chosen(text, draw))
    return text if "!" in marks else f"v{len(variables(floats))} = {text}"


def is_unrounded(exact, floats):
    pairs = zip(np.ravel(np.asarray(exact, dtype=object)), floats.ravel() * 64.0, strict=True)
    return all(y % 1 == 0 and Exact(x).is_rational and x * 64 == int(y) for x, y in pairs)


def run_in_floats(lines):
    """The variables, or None if NumPy objects to the program."""
    scope = dict(MODULES)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            exec("\n".join(lines), scope)
        except Exception:
            return None
    return scope if all(map(is_tame, variables(scope).values())) else None


def run_exactly(line, scope):
    with precision(), listening(audit := Audit()):
        exec(compile(rewritten(ast.parse(line), line), "program", "exec"), scope)
    return audit.fault


def type_of(x):
    if isinstance(x, np.ndarray):
        is_real = x.dtype == float or (x.dtype == object and all(type(e) is Exact for e in x.flat))
        return "array", "float64" if is_real else x.dtype.name, x.shape
    return {Exact: np.float64, PythonFloat: float}.get(type(x), type(x))


def difference(floats, exact):
    for name, x in variables(floats).items():
        if type_of(exact[name]) != type_of(x):
            return f"{name} is {type_of(exact[name])}, and in NumPy {type_of(x)}"
        if not np.allclose(to_float(exact[name]), x * 1.0, rtol=1e-7, atol=1e-7):
            return f"{name} is {exact[name]}, and in NumPy {x}"
    return None


MODULES = {}
exec(IMPORTS, MODULES)


def trial(seed):
    """How a program ends: 'agrees', 'refused' or 'differs'; with its text and the reason."""
    draw = random.Random(seed)
    lines, exact = inputs(draw), MODULES | {RUNTIME: ExactRuntime()}
    floats, end = run_in_floats(lines), len(lines) + STEPS
    run_exactly("\n".join(lines), exact)
    while len(lines) < end:
        line = next_line(draw, floats, exact)
        if (after := run_in_floats([*lines, line])) is None:
            continue
        lines, floats = [*lines, line], after
        try:
            problem = run_exactly(line, exact) or difference(floats, exact)
        except (Undecided, ArithmeticError, np.linalg.LinAlgError) as error:
            return "refused", "\n".join([*lines, str(error)])
        if problem:
            return "differs", "\n".join([*lines, str(problem)])
    return "agrees", "\n".join(lines)


def hold_to_numpy(seeds):
    endings = Counter()
    for seed in seeds:
        ending, program = trial(seed)
        assert ending != "differs", f"seed {seed}\n{program}"
        endings[ending] += 1
    print(dict(endings))
    assert endings["refused"] <= 0.03 * len(seeds), "a copy that refuses is seldom wrong"


def test_the_copy_does_what_numpy_does():
    hold_to_numpy(range(400))


@pytest.mark.parametrize(
    "program",
    [
        "v0 = np.vectorize(lambda e: (e > 0) + (e > 0.5), otypes=[float])(np.array([0.25, 1.0]))",
        "v0 = np.vectorize(lambda e: (e > 0) + (e > 0.5))(1.0)",
        "v0 = np.vectorize(lambda e: (e > 0) + (e > 0.5), otypes=[float])(np.float64(1.0))",
        "v0 = np.ones(3); np.put(np.atleast_2d(v0), 0, 0)",
        "v0 = np.trapezoid(np.array([1]))",
        "v0 = np.zeros_like(np.float64(0.5)).imag",
        "v0 = operator.neg(np.array([0.25, -1.0])); v1 = operator.neg(0.5); v2 = operator.neg(2)",
        "v0 = np.linalg.det([[0.5, 1], [-0.75, 2]]); v1 = np.linalg.det([[1, 2], [3, 4]])",
    ],
)
def test_programs_that_are_seldom_drawn(program):
    exact = MODULES | {RUNTIME: ExactRuntime()}
    assert run_exactly(program, exact) is None
    assert difference(run_in_floats([program]), exact) is None


@pytest.mark.slow
@pytest.mark.parametrize("batch", range(20))
def test_twenty_thousand_programs(batch):
    hold_to_numpy(range(1000 * batch, 1000 * (batch + 1)))


@pytest.mark.parametrize("function", [np.logical_and, np.astype, np.arange])
def test_a_missing_or_wrong_stand_in_is_found(monkeypatch, function):
    right = stand_ins._STAND_INS[id(function)]
    monkeypatch.setitem(
        stand_ins._STAND_INS, id(function), lambda *args, **options: right(*args, **options) + 1
    )
    monkeypatch.setitem(stand_ins._METHODS, "astype", stand_ins._STAND_INS[id(np.astype)])
    assert any(trial(seed)[0] == "differs" for seed in range(400))


def traced_input(name, value):
    node = input_node(name, np.shape(value))
    if value.dtype.kind == "i":
        return Traced(apply("floor", node, kind="index"))
    return Traced(as_kind(node, "bool") if value.dtype == bool else node)


def difference_of_the_trace(floats, nodes, case):
    """Both folds are held to NumPy: the exact one, and the batch with its one case doubled."""
    exact = evaluate(nodes.values(), {name: to_exact(x) for name, x in case.items()})
    with np.errstate(all="ignore"):
        batch = Program(nodes.values())({name: np.stack([x, x]) for name, x in case.items()})
    for (name, node), values in zip(nodes.items(), batch, strict=True):
        x = np.asarray(floats[name])
        kinds = {"f": "real", "b": "bool", "i": "index"}
        if node.kind != kinds[x.dtype.kind] or node.shape != x.shape:
            return f"{name} is {node}, and in NumPy {x.dtype} {x.shape}"
        for ours in (to_float(exact[node]), values[..., -1] * 1.0):
            if ours.shape != x.shape or not np.allclose(ours, x * 1.0, rtol=1e-7, atol=1e-7):
                return f"{name} is {ours}, and in NumPy {x}"
    return None


def lines_traced(seed):
    """How many lines of a program are traced before one is refused. None may be misread."""
    ending, program = trial(seed)
    lines = program.splitlines()[: None if ending == "agrees" else 8]
    given = dict(list(variables(run_in_floats(lines[:8])).items())[:6])
    case, scope = {name: x * 1.0 for name, x in given.items()}, MODULES | {RUNTIME: ExactRuntime()}
    run_exactly("\n".join(lines[:8]), scope)
    with precision(), recorded(Recording()):
        scope |= {name: traced_input(name, x) for name, x in given.items()}
        for end, line in enumerate(lines[8:], 9):
            try:
                with refusals_standing():
                    exec(compile(rewritten(ast.parse(line), line), "program", "exec"), scope)
                    nodes = {name: as_node(x) for name, x in variables(scope).items()}
            except Exception:
                return end - 9
            floats = run_in_floats(lines[:end])
            # Python's max(0, x) is an int or a float as the data fall, and its trace is a real.
            picks = re.match(r"(v\d+) = .*(?<![.\w])(max|min)\(", line)
            name = picks and picks[1]
            if name and nodes[name].kind == "real" and np.asarray(floats[name]).dtype != float:
                floats[name] = floats[name] * 1.0
                assert difference_of_the_trace(floats, nodes, case) is None, line
                return end - 8
            problem = difference_of_the_trace(floats, nodes, case)
            assert problem is None, "\n".join([f"seed {seed}", *lines[:end], problem])
    return len(lines) - 8


def test_the_trace_does_what_numpy_does():
    assert sum(map(lines_traced, range(200))) > 2 * 200, "a trace that refuses is seldom wrong"


@pytest.mark.slow
@pytest.mark.parametrize("batch", range(5))
def test_five_thousand_traces(batch):
    assert sum(map(lines_traced, range(1000 * batch, 1000 * (batch + 1)))) > 2 * 1000
