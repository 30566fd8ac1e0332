"""What the prover proves, how long it takes, and that it proves nothing false.

It is run here with no search before it. A false variant is a true claim with one edit to its
source, for which exact arithmetic has found a violation. Times are CPU seconds.
"""

import argparse
import ast
import copy
import random
import signal
import statistics
import tempfile
import time
import traceback
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from instances.errors import InvalidInput, Undecided
from verify.claims import OpenConstantClaim, SearchedClaim
from verify.engine.loading.discovery import catalogue, find, select
from verify.engine.proving.derivation import Deriver
from verify.engine.proving.points import inner_point, special_points
from verify.engine.searching.examine import Examiner

LEMMAS = Path(__file__).parent / "lemmas"
TEXTBOOK = Path(__file__).parents[1] / "verify" / "catalogue" / "textbook"
OPERATORS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult}
NAMES = {"max": "min", "min": "max", "argmax": "argmin", "sum": "max", "maximum": "minimum"}
NAMES |= {"minimum": "maximum", "at_most": "less_than", "at_least": "equal", "equal": "less_than"}
SECONDS_FOR_A_VARIANT = 30


class OutOfTime(BaseException):
    """An edit has made a loop endless or a number vast. No claim can swallow this."""


def interrupt(*_):
    raise OutOfTime


def derived(claim, effort):
    """Return whether it is proved at all and for all sizes, and in how long."""
    started = time.process_time()
    try:
        deriver = Deriver(claim, effort)
        proof = deriver.with_open_sizes()
        proof = proof if proof.scope else deriver.by_shape() or proof
        outcome = proof.scope is not None, proof.all_sizes
    except Undecided:
        outcome = False, False
    return (*outcome, time.process_time() - started)


def attempt(task):
    """Return what `derived` does for a claim by its id. A crash is printed, and is a failure."""
    claim_id, source, effort = task
    claim, started = find(claim_id, source), time.process_time()
    try:
        return derived(claim, effort)
    except Exception:  # a fault of ours, which should not cost the rest of the run
        print("Crashed:", claim_id, traceback.format_exc(), flush=True)
        return False, False, time.process_time() - started


def edits(node, inputs):
    """Yield what may stand in place of an expression."""
    text = ast.unparse(node)
    for template in ("0.99 * ({})", "({}) + 1e-9", "({}) ** 2", "np.transpose({})", "abs({})"):
        yield ast.parse(template.format(text), mode="eval").body
    changed = copy.deepcopy(node)
    if isinstance(node, ast.BinOp):
        changed.op = OPERATORS.get(type(node.op), ast.Add)()
        yield from (changed, node.left, node.right, ast.BinOp(node.right, node.op, node.left))
    elif isinstance(node, ast.Attribute) and node.attr in NAMES:
        yield ast.Attribute(node.value, NAMES[node.attr], ast.Load())
    elif isinstance(node, ast.Name):
        others = [NAMES[node.id]] if node.id in NAMES else inputs
        yield from (ast.Name(name, ast.Load()) for name in others if name != node.id)
    elif isinstance(node, ast.Constant) and type(node.value) is int:
        yield from (ast.Constant(node.value + step) for step in (-1, 1))


def variants(file) -> Iterator[str]:
    """Yield modules with one claim of the file each, edited in one place."""
    tree = ast.parse(file.read_text())
    functions = [x for x in tree.body if isinstance(x, ast.FunctionDef) and x.decorator_list]
    shared = ast.unparse(ast.Module([x for x in tree.body if x not in functions], []))
    for function in functions:
        kept = [x for x in function.decorator_list if ast.unparse(x).startswith("claim(")]
        function.decorator_list, inputs = kept, [x.arg for x in function.args.args]
        parts = [x for line in function.body for x in ast.walk(line)] if kept else []
        for parent, (field, value) in ((x, pair) for x in parts for pair in ast.iter_fields(x)):
            for k, node in enumerate(value if isinstance(value, list) else [value]):
                is_read = not isinstance(getattr(node, "ctx", None), ast.Store)
                is_read &= not isinstance(node, ast.Slice | ast.Tuple | ast.Starred)
                for new in edits(node, inputs) if isinstance(node, ast.expr) and is_read else ():
                    edited = [*value[:k], new, *value[k + 1 :]] if isinstance(value, list) else new
                    setattr(parent, field, edited)
                    source = ast.unparse(function)
                    setattr(parent, field, value)
                    yield f"import numpy as np\n{shared}\nfrom verify import *\n{source}"


def is_false(claim):
    """Say whether it runs and is violated, on a few points."""
    examiner, rng = Examiner(claim), np.random.default_rng(0)
    sizes = {name: min(max(x.low, 2), x.high) for name, x in claim.space.sizes.items()}
    for case in [inner_point(claim.space, sizes, rng), *special_points(claim.space, sizes, rng)]:
        examiner.examine_exactly(case)
        if examiner.findings.witness or examiner.findings.failure:
            break
    return examiner.findings.witness is not None


def try_variant(source):
    """Return None unless the variant is false, and else whether it is proved."""
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder) / "variant.py").write_text(source)
        try:
            (claim,) = select([str(file)])
        except InvalidInput:
            return None
        signal.signal(signal.SIGPROF, interrupt)
        signal.setitimer(signal.ITIMER_PROF, SECONDS_FOR_A_VARIANT, 1)  # a callback may ignore one
        try:
            return derived(claim, "quick")[0] if is_false(claim) else None
        except OutOfTime:
            print("Out of time, and not counted:", source.rpartition("@claim")[2], flush=True)
        except Exception:  # a fault of ours, which should not cost the rest of the run
            print("Crashed:", source.rpartition("@claim")[2], traceback.format_exc(), flush=True)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    return None


def table(pool):
    """Print a row for each set of claims and each effort."""
    searched = [x for x in catalogue() if type(x) is SearchedClaim and x.expect == "stands"]
    twins = [x for each in catalogue() for x in each.twins if isinstance(x, SearchedClaim)]
    sets = {
        "textbook": [x for x in searched if x.id.startswith("textbook/")],
        "lemmas": select([str(file) for file in sorted(LEMMAS.glob("*.py"))]),
        "twins": [x for x in twins if not isinstance(x, OpenConstantClaim)],
    }
    print("| Claims | Effort | Proved | For all sizes | Median proof | Median, longest failure |")
    for name, claims in sets.items():
        for effort in ("quick",) if name == "twins" else ("quick", "standard"):
            found = list(pool.map(attempt, [(x.id, x.source, effort) for x in claims]))
            proved, failed = ([t for ok, _, t in found if ok == way] or [0] for way in (1, 0))
            cells = [f"{len(claims)} {name}", effort, *(sum(x[k] for x in found) for k in (0, 1))]
            cells.append(f"{statistics.median(proved):.2f}")
            cells.append(f"{statistics.median(failed):.2f}, {max(failed):.2f}")
            print("|", " | ".join(map(str, cells)), "|", flush=True)


def false_variants(pool, count):
    """Print how many of `count` false variants are proved, and the source of each that is."""
    files = [*sorted(LEMMAS.glob("*.py")), *sorted(TEXTBOOK.glob("[a-z]*.py"))]
    sources = sorted({source for file in files for source in variants(file)})
    random.Random(0).shuffle(sources)
    tried = wrong = 0
    for source, is_proved in zip(sources, pool.map(try_variant, sources, chunksize=8), strict=True):
        tried, wrong = tried + (is_proved is not None), wrong + bool(is_proved)
        if is_proved:
            print("Proved, and false:", source.rpartition("@claim")[2], flush=True)
        if tried == count:
            break
    print(f"{wrong} of {tried:,} false variants were proved.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variants", type=int, default=1000)
    parser.add_argument("--no-table", action="store_true")
    options, workers = parser.parse_args(), ProcessPoolExecutor()
    if not options.no_table:
        table(workers)
    if options.variants:
        false_variants(workers, options.variants)
    workers.shutdown(cancel_futures=True)
