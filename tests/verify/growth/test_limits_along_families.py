"""What is proved along a given family, with no search."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from instances.arithmetic import Exact, lift, precision
from instances.errors import InvalidInput, Undecided
from verify.claims.comparisons import Inadmissible
from verify.claims.templates import Entry, Layout, Listing, Template
from verify.engine.evaluating.exact_copy import exact_version
from verify.engine.evaluating.limits.divergence import as_typed, limit_along
from verify.engine.evaluating.limits.leading import NEGLIGIBLE, greatest_ratio
from verify.engine.evaluating.limits.powers import power_times
from verify.engine.evaluating.limits.routes import OnTemplate, scaling_of
from verify.engine.searching.families.menus import ON_CURVES, ON_TABLES, menu_for
from verify.engine.searching.families.population import Population
from verify.report.families import as_python

CHAINS = (
    'S=Size(2, 3), P=Simplex("S", "S"), Q=Simplex("S", "S"), r=Box(0, 1, "S"), gamma=Box(0, 0.99)'
)
VALUES = "V, W = (np.linalg.solve(np.eye(len(r)) - gamma * M, r) for M in (P, Q))"


def route(claim, sizes=None, growing=(), **entries):
    tables = {
        name: Listing(axes=table.axes, scaling=scaling_of(table), entries=entries[name])
        for name, table in claim.space.tables.items()
    }
    return OnTemplate(claim, Template(sizes=sizes or {}, growing=list(growing), tables=tables))


def drawn(claim, layout, powers, seed):
    above = claim.openings().above
    menus = {x: menu_for(y, None, above.get(x), powers) for x, y in claim.space.tables.items()}
    population, rng = Population(claim.space, layout, menus), np.random.default_rng(seed)
    batch = population.mutate(rng, population.sample(rng, {}, 1))
    return population, batch, population.template(population.select(batch, 0))


@pytest.mark.parametrize(
    "conclusion",
    [
        "abs(V - W).max(), abs(P - Q).sum(1).max() / (1 - gamma)",
        "np.sqrt(P @ V**2 - (P @ V) ** 2).max(), np.log(2 + W.sum())",
        "np.linalg.norm(np.sqrt(P) - np.sqrt(Q)), (1 - gamma) ** 0.3 * (1 + np.exp(-V.min()))",
    ],
)
def test_the_leading_term_is_that_of_exact_arithmetic_at_a_tiny_t(load, conclusion):
    claim = load(
        f"@up_to_a_constant({CHAINS})\ndef f(P, Q, r, gamma):\n"
        f" {VALUES}\n return at_most({conclusion})"
    )
    compared, bits = [], 4800

    @settings(max_examples=60)
    @given(st.integers(0, 2**32), st.integers(2, 3))
    def agrees(seed, S):
        along = OnTemplate(claim, drawn(claim, Layout(sizes={"S": S}), ON_CURVES, seed)[2])
        try:
            leading = as_typed(along)
        except Undecided:
            return
        if leading.order > NEGLIGIBLE:
            with precision(20 * bits):
                ratio = greatest_ratio(along.sides(exact_version(claim), Exact(2) ** -bits)[1])
                found = ratio.log().approximate()
            compared.append(leading.order)
            assert found == pytest.approx(leading.logarithm_at(bits * math.log(2)), abs=0.01)

    agrees()
    assert len(compared) >= 15
    assert len(set(compared)) >= 4


@pytest.fixture
def on_a_discount(load):
    def limit(lhs, rhs, above="", hypothesis="True"):
        claim = load(f"""{above}
@up_to_a_constant(gamma=Box(0, 0.99))
def f(gamma):
    assume({hypothesis})
    return at_most({lhs}, {rhs})""")
        return limit_along(route(claim, gamma="1 - t"))

    return limit


@pytest.mark.parametrize(
    ("lhs", "rhs", "guard"),
    [
        ("1 / (1 - gamma)", "1 / (1 - gamma + 1e-12)", 1e-12),
        ("1 / (1 - gamma)", "1 / (1 + 10**-9 - gamma)", 1e-9),
        ("1 / (1 - gamma)", "1 / max(1 - gamma, 2**-40)", 2**-40),
        ("1 / (1 - gamma)", "1 / (1 - gamma + 0.001)", 1e-3),
        ("-np.log(1 - gamma)", "1 - np.log(1 - gamma + 1e-12)", 1e-12),
        ("1 - gamma + 1e-12", "1 - gamma", 1e-12),
        ("1 / (1 - gamma + 1e-12) ** 2", "1 / (1 - gamma)", 1e-12),
    ],
)
def test_a_guard_decides_nothing(on_a_discount, lhs, rhs, guard):
    limit = on_a_discount(lhs, rhs)
    assert (limit.refutes, float(limit.guard)) == (False, guard)


@pytest.mark.parametrize(
    ("rhs", "power"),
    [("1 / (1 - gamma + 1e-12)", 1), ("np.log(1 / 1e-6) / (1 - gamma)", 1), ("0.001 + gamma", 2)],
)
def test_a_small_constant_does_not_shield_a_false_bound(on_a_discount, rhs, power):
    limit = on_a_discount("1 / (1 - gamma) ** 2", rhs)
    assert (limit.refutes, limit.leading.order) == (True, (power, 0))


def test_a_guard_counts_if_it_is_meant(on_a_discount):
    meant = "@settings(tiny_violations=True)"
    assert on_a_discount("1 / (1 - gamma)", "1 / (1 - gamma + 1e-12)", meant).refutes


def test_a_closed_end_stays_closed(on_a_discount):
    with pytest.raises(Inadmissible):
        on_a_discount("1 / (1 - gamma)", "1", hypothesis="gamma <= 0.99")
    with pytest.raises(InvalidInput, match="takes gamma outside"):
        on_a_discount("1 / (1 - gamma)", "1", '@settings(limits={"gamma": None})')


def test_a_run_that_reads_a_germ_unlike_a_float_refutes_nothing(on_a_discount):
    # Python's booleans add up to 2, and NumPy's to True.
    with pytest.raises(Undecided, match="do not bear out"):
        on_a_discount("1 / (1 - gamma) ** (2 - ((float(gamma) > 0) + (float(gamma) > 0)))", "1")


def test_a_loop_to_a_tolerance_ends(load):
    claim = load("""
        @up_to_a_constant(gamma=Box(0, 0.99))
        def f(gamma):
            total, term = 0, 1
            while term > 1e-9:
                total, term = total + term, term * gamma
            return at_most(total, 1)
    """)
    with pytest.raises(Undecided, match="does not end"):
        limit_along(route(claim, gamma="1 - t"))


@pytest.fixture
def on_a_horizon(load):
    def limit(body, chain=(("1", "t"), ("0", "1"))):
        claim = load(f"""
@up_to_a_constant(H=Size(1, 4), P=Simplex("H", 2, 2), r=Box(0, 1, "H", 2))
def f(H, P, r):
    V, d, total = np.zeros(2), np.array([1.0, 0.0]), 0
    for h in range(H):
        {body}
    return at_most(V[0] + total, r.max() * H**0.5)""")
        return limit_along(route(claim, {}, ["H"], P=[list(map(list, chain))], r=[["1", "0"]]))

    return limit


@pytest.mark.parametrize(
    ("body", "power", "coefficient"),
    [
        ("V = r[h] + P[h] @ V", "1/2", 1 - 1 / math.e),
        ("total, d = total + d @ r[h], d @ P[h]", "1/2", 1 - 1 / math.e),
        ("V = r[h] + P[h] @ V / 2", "-1/2", 2),
        ("V = r[h] + V; total = total + V[0]", "3/2", 1 / 2),
        ("V = r[h] - V / 2", "-1/2", 2 / 3),
    ],
)
def test_a_time_homogeneous_family_by_its_recurrence(on_a_horizon, body, power, coefficient):
    leading = on_a_horizon(body).leading
    assert (leading.order, leading.coefficient) == (
        (Fraction(power), 0),
        pytest.approx(coefficient),
    )


@pytest.mark.parametrize(
    "body",
    [
        "V = np.minimum(r[h] + V, 100)",
        "V = V + r[h] * (h < 100)",
        "V = V + r[h] / (1 + h) ** 2",
        "V = V + r[h] * (1 - V / 1000) * (1 - V / 1000)",
        "V = r[h] - V",
    ],
)
def test_a_loop_that_is_not_one_affine_map_is_not_solved(on_a_horizon, body):
    with pytest.raises(Undecided):
        on_a_horizon(body)


@given(st.lists(st.integers(-2, 2), min_size=12, max_size=12), st.integers(4, 9))
def test_a_power_of_a_matrix_in_closed_form(entries, n):
    matrix, vector = np.triu(np.reshape(entries[:9], (3, 3))), np.array(entries[9:])
    with precision():
        found = power_times(lift(matrix), lift(vector), n)
        assert (found == np.linalg.matrix_power(matrix, n) @ vector).all()


@pytest.mark.parametrize("pattern", ["constant", "halves", "parity", "ends"])
@pytest.mark.parametrize("growing", [[], ["H"], ["S"], ["H", "S"]])
def test_a_family_is_the_same_when_searched_stored_and_printed(load, pattern, growing):
    claim = load("""
        @up_to_a_constant(H=Size(1, 3), S=Size(2, 3), P=Simplex("H-1", "S", 2, "S"),
                          x=Ball("H", "S"), r=Box(-1, 3, "S"), gamma=Box(0, 0.99))
        def f(gamma): return at_most(gamma, 1)
    """)
    for seed in range(6):
        sizes = {name: 1 + (seed > 0) + (name == "S") for name in "HS" if name not in growing}
        layout = Layout(sizes=sizes, growing=growing, pattern=pattern, banded=seed % 2 == 1)
        population, batch, template = drawn(claim, layout, ON_TABLES, seed)
        stored, printed = Template.model_validate_json(template.model_dump_json()), {}
        exec(as_python(stored), printed)
        searched = population.cases(batch, 1 / 9, 9)
        for case in (stored.at(1 / 9, 9), printed["family"](9 if growing else 1 / 9)):
            assert claim.space.sizes_of(case) == claim.space.sizes_of(searched)
            for name in claim.space.tables:
                assert np.shape(case[name]) == searched[name][0].shape
                assert np.allclose(case[name], searched[name][0])


@given(
    st.fractions(max_denominator=99),
    st.fractions(max_denominator=9),
    st.sampled_from(list(ON_CURVES)),
)
def test_an_entry_is_read_as_it_is_written(b, c, k):
    entry = Entry(b, c, k if c else Fraction(1))
    assert Entry.read(str(entry)) == entry


@pytest.mark.parametrize("text", ["", "t t", "1/0", "__import__('os')", "t^(99)", "1 +", 3, None])
def test_any_other_entry_is_refused(text):
    with pytest.raises(InvalidInput, match="no entry of a family"):
        Entry.read(text)


def test_a_tolerance_in_a_hypothesis_is_a_guard(load):
    claim = load("""
        @up_to_a_constant(x=Box(0, 1), y=Box(0, 1))
        def f(x, y):
            assume(abs(x - y) < 1e-9)
            return at_most(x, y)
    """)
    assert limit_along(route(claim, x="t", y="t^(2)")).guard == Fraction(1, 10**9)


@pytest.mark.parametrize("body", ["x = x - x * x", "x = x + (1 / 4) ** (10**10 + 0 * x)"])
@pytest.mark.parametrize("x", ["1/4", "1/4 + t"])
def test_fractions_do_not_grow_without_end(load, body, x):
    claim = load(f"""
        @up_to_a_constant(x=Box(0, 0.5))
        def f(x):
            for _ in range(50):
                {body}
            return at_most(x, 1)
    """)
    with pytest.raises(Undecided, match="too long"):
        limit_along(route(claim, x=x))
