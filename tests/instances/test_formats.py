"""MDPs as users save them."""

import io
import json
import zipfile
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from instances import InvalidInput, limits
from instances.formats import optimal_value, read_mdp
from instances.formats.sources import read_policy, read_table

HEADER = "state,action,next_state,probability,reward\n"
CLEAN = HEADER + "café,go,café,0.75,1\ncafé,go,b,0.25,1\nb,go,café,0.5,0\nb,go,b,0.5,0.5\n"
VALUE = 1 + Fraction(3, 4) + Fraction(1, 16)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(content, name="mdp.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def value(source, **options):
    return optimal_value(read_mdp(source, **(options or {"horizon": 2}))).fraction()


SPELLINGS = {
    "clean": CLEAN,
    "excel": "\ufeffsep=;\r\n" + CLEAN.replace(",", ";").replace(".", ",").replace("\n", ";;\r\n"),
    "tabs and old line ends": CLEAN.replace(",", "\t").replace("\n", "\r"),
    "title": "My model, by state\n\n" + CLEAN + ",,,,\n \n",
    "headings": CLEAN.replace(HEADER, "State , ACTION, Next State, Prob, Reward\n"),
    "quotes": "".join('"' + line.replace(",", '", "') + '"\n' for line in CLEAN.splitlines()),
    "numbers": CLEAN.replace("0.75", "75%").replace("0.25", "1 / 4").replace("0.5,", "5E-1,"),
    "accents apart": CLEAN.replace("é", "e\u0301", 2),
    "index column": "".join(f"{k or ''},{line}\n" for k, line in enumerate(CLEAN.splitlines())),
    "numbered states": CLEAN.replace("café,go", "7,go").replace("café", "7.0").replace(",b,", ",2,").replace("b,go", "2,go"),
    "states with exponents": CLEAN.replace("café,go", "1e+05,go").replace("café", "100000"),
    "fence": f"```csv\n{CLEAN}```\n",
}  # fmt: skip


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_sheet_as_it_is_saved(spelling):
    assert value(saved(SPELLINGS[spelling])) == VALUE


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER + "home,stay,home,1.8,1", "row 2: .* state 'home', action 'stay' sum to 1.8, not 1"),
        ("title\n\n" + CLEAN.replace("0.25", "n/a"), "row 5: probability is 'n/a', not a number"),
        (CLEAN.replace("0.75", "1.25").replace("0.25", "-0.25"), "row 3: .* negative"),
        (CLEAN.replace("b,0.5,0.5", "b,0.5,"), "row 5: reward is empty"),
        (CLEAN[:-9], "row 5: it has 3 cells, but the header has 5"),
        (CLEAN.replace("0.25", "0,25"), "row 3: it has 6 cells"),
        (CLEAN.replace("b,0.5,0.5", 'b,0.5,"1,500"'), "ambiguous; write 1500 or 1.500"),
        (CLEAN.replace("b,0.25", "c,0.25"), "row 3: next_state 'c' has no rows of its own"),
        (CLEAN.replace("b,go,b", "b,Go,b"), "row 5: action is 'Go' here and 'go' elsewhere"),
        (CLEAN.replace("b,go,b", "b\x1b[0m,go,b"), "control character"),
        (CLEAN.replace("b,go,b", "b,NA,b"), "row 5: action is NA, a missing value"),
        (CLEAN.replace("b,go,b", "b,#REF!,b"), "row 5: action is #REF!, a formula that failed"),
        (CLEAN + "Total,,,2,2.5", "row 6: action is empty"),
        (CLEAN.replace("reward", "gain"), "no column reward; .* --rename THEIRS=reward"),
        (CLEAN.replace("\n", ",1\n").replace("reward,1", "reward,terminate"), "--rename terminate=terminated"),
        (CLEAN.replace("\n", ",maybe\n").replace("reward,maybe", "reward,done"), "not true or false"),
        (CLEAN.replace("0.75", "0." + "7" * 5000), "limit of 4,000 digits"),
        (CLEAN.replace(",1\n", ",1e400\n"), "beyond the limit"),
        (CLEAN.replace(",1\n", ",__import__('os')\n"), "not a number"),
        (CLEAN.encode("utf-16"), "save it as CSV UTF-8"),
        (HEADER, "no rows"),
        ("", "no header row"),
        ("x" * 2**21, "longer than the limit"),
    ],
    ids=lambda x: str(x)[-25:],
)  # fmt: skip
def test_a_bad_sheet_is_refused_with_its_row_and_cause(content, message):
    with pytest.raises(InvalidInput, match=message):
        value(saved(content))


def row_of(*chances):
    return saved(HEADER + "".join(f"s,a,s,{p},{int(not k)}\n" for k, p in enumerate(chances)))


@pytest.mark.parametrize(
    ("chances", "first"),
    [
        (["0.333333"] * 3, Fraction(1, 3)),
        (["0.333"] * 3, Fraction(1, 3)),
        (["0.6666", "0.3333"], Fraction(2, 3)),
        (["0.33333334"] * 3, Fraction(1, 3)),
        (["0.33333333333333337", "0.3333333333333333", "0.33333333333333333"], Fraction(1, 3)),
        (["0.1234", "0.4322", "0.4443"], Fraction(1234, 9999)),
        (["1e-9", "1"], Fraction(1, 10**9 + 1)),
    ],
)
def test_rounding_is_undone_with_a_notice(chances, first):
    mdp = read_mdp(row_of(*chances), horizon=1)
    assert optimal_value(mdp).fraction() == first
    assert "snapped" in mdp.notices[0]


@pytest.mark.parametrize(
    "chances",
    [["0.33"] * 3, ["0.5", "0.499"], ["0.5", "0.4999"], ["0.99999"], ["1/3", "1/3", "1/4"], ["0"]],
)
def test_more_than_rounding_is_refused(chances):
    with pytest.raises(InvalidInput, match="not 1"):
        value(row_of(*chances))


def test_a_row_that_sums_to_one_is_left_as_written():
    mdp = read_mdp(row_of("0.333333", "0.666667"), horizon=1)
    assert (optimal_value(mdp).fraction(), mdp.notices) == (Fraction(333333, 10**6), [])


@pytest.mark.parametrize("first", [0, 1])
def test_a_sheet_with_steps_from_zero_or_one(first):
    rows = [(1, "b,x,end,1,5"), (0, "a,x,b,1,1"), (0, "a,y,a,1,2"), (1, "a,x,end,1,0")]
    file = saved("step," + HEADER + "".join(f"{h + first},{row}\n" for h, row in rows))
    assert optimal_value(read_mdp(file)) == 6
    assert (value(file, horizon=1), value(file, discount="1/10")) == (2, 2)
    with pytest.raises(InvalidInput, match="lists 2 steps, fewer than 3"):
        value(file, horizon=3)
    with pytest.raises(InvalidInput, match="'b' is no state of the first step"):
        value(file, start="b")


def test_a_missing_action_is_not_a_free_one():
    assert value(saved(HEADER + "a,x,b,1,-1\nb,y,b,1,-2\nb,z,b,1,-3\n")) == -3


def test_features_as_pandas_saves_them():
    mdp = read_mdp(saved(CLEAN), horizon=1)
    table = ",Unnamed: 0,state,action,home,x,remarks\n0,0,café,go,True,0.5,ok\n1,1,b,go,False,2,\n"
    (features,) = read_table("features", Path(saved(table, "features.csv")), mdp)
    assert features.astype(float).tolist() == [[1, 0.5], [0, 2]]
    assert "ignored the column 'remarks'" in mdp.notices[0]
    with pytest.raises(InvalidInput, match="row 3: x is 'two', not a number"):
        read_table("features", Path(saved(table.replace(",2,", ",two,"), "features.csv")), mdp)


P = np.array([[[1, 0], [0, 1]], [[1, 0], [1, 0]]], dtype=float)
R = np.array([[0, 1], [5, 0]], dtype=float)


def arrays(**given):
    np.savez("mdp.npz", **given)
    return "mdp.npz"


def test_the_layout_decides_between_two_valid_readings():
    assert value(arrays(P=P, R=R), horizon=2, layout="SAS") == 6
    assert value(arrays(P=P, R=R), horizon=2, layout="a,s,s") == 2
    with pytest.raises(InvalidInput, match="Name the layout"):
        value(arrays(P=P, R=R))


@pytest.mark.parametrize("dtype", [bool, "u1", "<i8", "f2", ">f4", ">f8", np.longdouble])
@pytest.mark.parametrize("order", "CF")
def test_arrays_of_any_real_type(dtype, order):
    rewards = R.astype(int if dtype is bool else dtype, order=order)
    np.savez_compressed("mdp.npz", P=P.astype(dtype, order=order), R=rewards)
    assert value("mdp.npz", horizon=2, layout="SAS") == 6


def test_the_shapes_of_rewards_and_unavailable_actions():
    thirds = np.full((2, 3, 3), 1 / 3, dtype=np.float32)
    by_target = np.arange(18).reshape(2, 3, 3)
    assert value(arrays(P=thirds, R=[0, 1, 1 / 3]), horizon=2, layout="ASS") == Fraction(4, 9)
    assert value(arrays(P=thirds, R=by_target, start=1), horizon=1, layout="mdptoolbox") == 13
    Q = P * [[[1], [0]], [[1], [1]]]
    assert value(arrays(Q=Q, R=[[-1, -np.inf], [5, 0]]), horizon=2, layout="quantecon") == -2


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"P": P * [[[1], [0]], [[1], [1]]], "R": R}, r"P\[0, 1\]: .* sum to 0, not 1"),
        ({"P": P, "R": R * np.nan}, r"R\[0, 0\] is nan"),
        ({"P": -P, "R": R}, "not a probability"),
        ({"P": np.ones((2, 3, 3)), "R": R}, "not SAS"),
        ({"P": P, "R": np.array([print], dtype=object)}, "only real numbers"),
        ({"arr_0": P}, "needs arrays named P and R"),
    ],
)
def test_bad_arrays_are_refused(given, message):
    with pytest.raises(InvalidInput, match=message):
        value(arrays(**given), horizon=1, layout="SAS")


def test_an_archive_that_is_cut_or_lies_about_its_size():
    content = Path(arrays(P=P, R=R)).read_bytes()
    for length in range(0, len(content), 37):
        with pytest.raises(InvalidInput, match="not a whole"):
            value(saved(content[:length], "cut.npz"), horizon=1, layout="SAS")
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f8", "fortran_order": False, "shape": (10**6,) * 3}
    )
    with zipfile.ZipFile("huge.npz", "w") as archive:
        archive.writestr("P.npy", header.getvalue())
    with pytest.raises(InvalidInput, match="the limit is"):
        value("huge.npz", horizon=1, layout="SAS")


ROW = {"state": "s", "action": "a", "next_state": "s", "probability": 1, "reward": 0.1}
DOCUMENT = {"format": 1, "horizon": 3, "transitions": [ROW, ROW | {"action": 2, "reward": "-1/3"}]}


def test_json_is_read_as_written_with_its_policies_and_features():
    policies = {
        "mixed": {"s": {"a": "1/3", "2": "2/3"}},
        "late": [{"s": "a"}, {"s": "a"}, {"s": 2}],
    }
    features = {"s": {"a": [1, 0], "2": [0.5, "1/7"]}}
    file = saved(json.dumps(DOCUMENT | {"policies": policies, "features": features}), "m.JSON")
    mdp = read_mdp(file)
    assert optimal_value(mdp).fraction() == Fraction(3, 10)
    late, mixed = (
        mdp.dense().value(mdp.dense_policy(*read_policy(x, mdp))) for x in ("late", "mixed")
    )
    assert (late, mixed) == (Fraction(-2, 15), Fraction(-17, 30))
    assert mdp.dense_table(read_table("features", None, mdp))[2, 0, 1, 1] == Fraction(1, 7)
    assert value(saved(json.dumps(DOCUMENT), "m.json"), discount=0.5) == Fraction(1, 5)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps(DOCUMENT)[:-9], "not valid JSON"),
        ("[" * 200_000, "limit of 16 levels"),
        ('{"format": 1, "start": ' + "[" * 20 + "1" + "]" * 20 + "}", "limit of 16 levels"),
        ('{"format": 2}', "has format 2"),
        ('{"format": 1, "horizon": 1, "horizon": 2}', "'horizon' is given twice"),
        (json.dumps(DOCUMENT | {"discout": 0.5}), "discout: Extra inputs"),
        (json.dumps(DOCUMENT).replace("0.1", "NaN"), r"transitions\[0\]: reward is 'NaN'"),
        (json.dumps(DOCUMENT).replace("0.1", "9" * 10**5), "limit of 4,000 digits"),
        (json.dumps(DOCUMENT | {"start": {"s": 0.5}}), "start: the probabilities sum to 0.5"),
        (json.dumps(DOCUMENT | {"policies": {"p": {"s": "b"}}}), "has no action 'b'"),
        (json.dumps(DOCUMENT | {"policies": {"p": {"s": {"a": 0.9}}}}), "sum to 0.9"),
        (json.dumps(DOCUMENT | {"policies": {"p": [{"s": "a"}] * 2}}), "2 steps, but the horizon is 3"),
        (json.dumps(DOCUMENT | {"features": {"s": {"a": [1]}}}), "no row for state 's', action '2'"),
        (json.dumps(DOCUMENT | {"features": {"s": {"a": [1], "2": [1, 2]}}}), "entry 1 is empty"),
    ],
    ids=lambda x: str(x)[-25:],
)  # fmt: skip
def test_bad_json_is_refused(content, message):
    with pytest.raises(InvalidInput, match=message):
        read_mdp(saved(content, "m.json"))


def test_limits_are_named():
    with open("large.csv", "wb") as stream:
        stream.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(InvalidInput, match="limit of 256 MiB"):
        value("large.csv")
    with pytest.raises(InvalidInput, match="rows; the limit is 2,000,000"):
        value(saved(HEADER + "a,b,a,1,1\n" * 2_000_001))
    with pytest.raises(InvalidInput, match="limit of 1,000,000"):
        value(saved(CLEAN), horizon=10**9)


def test_gymnasium_says_what_it_changed_and_what_it_cannot_read():
    pytest.importorskip("gymnasium")
    snapped, limit = read_mdp("gym:FrozenLake-v1").notices
    assert "43 more such rows" in snapped
    assert "time limit of gym:FrozenLake-v1, 100" in limit
    steady = "gym:FrozenLake-v1?map_name=8x8&is_slippery=false"
    assert (value(steady, horizon=13), value(steady, horizon=14)) == (0, 1)
    for name, message in (
        ("Blackjack-v1", "no table of transitions"),
        ("Nowhere-v0", "Cannot make"),
    ):
        with pytest.raises(InvalidInput, match=message):
            value(f"gym:{name}")


GOAL = "state,action,next_state,probability,reward,{}\na,go,z,1,-1,{}\nz,go,z,1,-1,{}\n"


@pytest.mark.parametrize("heading", ["is_done", "Terminations", "absorbing", "isTerminal", "dones"])
def test_the_usual_names_of_an_end(heading):
    assert value(saved(GOAL.format(heading, "True", "True")), horizon=10) == -1


@pytest.mark.parametrize(
    ("heading", "cells"), [("game_over", "11"), ("fertig", "10"), ("goal reached", "yy")]
)
def test_an_unknown_end_flag_is_refused_until_it_is_named(heading, cells):
    file = saved(GOAL.format(heading, *cells))
    with pytest.raises(InvalidInput, match=r"looks like an end flag; give --rename \w+=terminated"):
        value(file, horizon=10)
    assert value(file, horizon=10, rename=f"{heading}=terminated") == -1
    assert value(file, horizon=10, rename=f"{heading}=ignore") == -10


def test_a_start_in_a_column():
    rows = "a,go,a,1,1,1/4\nb,go,b,1,5,3/4\n"
    assert value(saved(HEADER.replace("\n", ",mu0\n") + rows), horizon=1) == 4
    with pytest.raises(InvalidInput, match="'p_initial' looks like a start"):
        value(saved(HEADER.replace("\n", ",p_initial\n") + rows))


def test_in_craam_a_state_without_rows_is_terminal():
    assert value(saved("idstatefrom,idaction,idstateto,probability,reward\n0,0,1,1,3\n")) == 3


def test_features_may_have_the_short_names_of_other_columns():
    table = saved("state,action,s,a,r,cost\ncafé,go,1,2,3,4\nb,go,5,6,7,8\n", "features.csv")
    (features,) = read_table("features", Path(table), read_mdp(saved(CLEAN), horizon=1))
    assert features.astype(int).tolist() == [[1, 2, 3, 4], [5, 6, 7, 8]]


def test_a_long_cell_in_an_ignored_column():
    noted = CLEAN.replace("\n", f",{'x' * 200_000}\n").replace("x" * 200_000, "notes", 1)
    assert value(saved(noted)) == VALUE


@pytest.mark.parametrize("name", ["d_0", "mu0", "rho", "initial_state_distrib", "P0"])
def test_the_usual_names_of_a_start(name):
    file = arrays(tx_mat=P, r_mat=R, **{name: [0.5, 0.5]})
    assert value(file, horizon=1, layout="SAS") == 3


@pytest.mark.parametrize(
    ("given", "ours", "named"),
    [
        ({"nu": [0.5, 0.5]}, "start", 9),
        ({"init_index": 1}, "start", 11),
        ({"goal_states": [1]}, "terminated", 1),
        ({"is_final": [[0, 0], [1, 0]]}, "terminated", 6),
    ],
)
def test_an_unknown_start_or_end_among_arrays_is_refused(given, ours, named):
    (name,), file = given, arrays(P=P, R=R, **given)
    with pytest.raises(InvalidInput, match=f"--rename {name}={ours}"):
        value(file, horizon=3, layout="SAS")
    assert value(file, horizon=3, layout="SAS", rename=f"{name}={ours}") == named
    assert value(file, horizon=3, layout="SAS", rename=f"{name}=ignore") == 7


def test_quantecons_pairs_with_their_discount():
    """Puterman's example of two states, whose second is worth -1 / (1 - 0.95)."""
    pairs = {"Q": [[0.5, 0.5], [0, 1], [0, 1]], "s_indices": [0, 0, 1], "a_indices": [0, 1, 0]}
    assert optimal_value(read_mdp(arrays(R=[5, 10, -1], beta=0.95, **pairs))) == Fraction(-60, 7)
    assert value(arrays(C=[-5, -10, 1], **pairs), discount="0.95", start=1) == -20


@pytest.mark.parametrize("word", ["FALSE", "no", "Off", "0"])
def test_an_environments_flag_in_any_spelling(word):
    pytest.importorskip("gymnasium")
    assert value(f"gym:FrozenLake-v1?is_slippery={word}", horizon=6) == 1


@pytest.mark.parametrize(
    ("option", "message"), [("is_slippery=nein", "true or false"), ("map_name=null", "drawn anew")]
)
def test_an_environment_that_is_not_the_one_meant(option, message):
    pytest.importorskip("gymnasium")
    with pytest.raises(InvalidInput, match=message):
        value(f"gym:FrozenLake-v1?{option}")
