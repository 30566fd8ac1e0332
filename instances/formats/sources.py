"""From a file's name, or `gym:ID`, to what it holds."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from instances.errors import InvalidInput
from instances.formats import cells, documents, transitions
from instances.formats.arrays import read_arrays
from instances.formats.delimited import read_sheet
from instances.formats.environments import read_environment
from instances.formats.foreign import refuse_foreign
from instances.formats.tables import policy_of_sheet, vectors_of_sheet
from instances.formats.vocabulary import USUAL, Vocabulary
from instances.limits import MAX_HORIZON, MAX_TRANSITIONS
from instances.processes.sparse.model import SparseMDP, Steps
from instances.processes.sparse.occupancy import uniform

SHEETS = (".csv", ".tsv", ".txt", "")


def read_mdp(
    source: str | Path,
    *,
    horizon: int | None = None,
    discount: Any = None,
    layout: str | None = None,
    start: str | int | None = None,
    rename: str | None = None,
) -> SparseMDP:
    """The MDP in a .csv, .json or .npz file, or that of `gym:ID`.

    A horizon or a discount replaces both of those in the source; a discount of 1 alone means the
    total reward until the episode ends. `layout` is "SAS" or "ASS", for arrays. `start` names the
    first state. `rename` maps other names of columns or arrays to ours, as in
    "fin=terminated,notes=ignore".
    """
    file, document, limit = Path(source), None, None
    vocabulary, own = Vocabulary(rename), dict[str, Any]()
    kind = "gym" if str(source).lower().startswith("gym:") else file.suffix.lower()
    if layout is not None and kind != ".npz":
        raise InvalidInput(f"A layout is for .npz arrays, and {source} is not one.")
    if kind == "gym":
        mdp, limit = read_environment(str(source))
    elif kind == ".json":
        document = documents.read_document(file)
        mdp = documents.mdp_of_document(file, document)
        own = {"horizon": document.horizon, "discount": document.discount}
    elif kind == ".npz":
        mdp, own = read_arrays(file, layout, vocabulary)
    elif kind in SHEETS:
        columns = transitions.REQUIRED, transitions.OPTIONAL
        mdp = transitions.mdp_of_sheet(read_sheet(file, *columns, MAX_TRANSITIONS, vocabulary))
    else:
        refuse_foreign(file)
        raise InvalidInput(f"{source} is not a .csv, .json or .npz file, or gym:ID.")
    if horizon is not None or discount is not None:
        mdp = with_objective(mdp, horizon, discount)
    elif own:
        mdp = with_objective(mdp, own.get("horizon"), own.get("discount"))
    else:
        mdp = with_objective(mdp, limit, None)
        if limit:
            mdp.notices.append(f"The horizon is the time limit of {source}, {limit}.")
    if start is not None:
        mdp = replace(mdp, start=transitions.start_law(mdp, {str(start): 1}, "--start"))
    if document is None:
        return mdp
    policies = documents.policies_in(file, document, mdp)
    return replace(mdp, policies=policies, tables=documents.tables_in(file, document, mdp))


def read_setting(name: str, value: Any) -> Any:
    """A number that was typed, as a fraction."""
    try:
        return cells.fraction(str(value))
    except InvalidInput as error:
        raise InvalidInput(f"The {name} {error}.") from None


def with_objective(mdp: SparseMDP, horizon: Any, discount: Any) -> SparseMDP:
    """Return the MDP with this horizon and discount, as they were typed."""
    steps = mdp.horizon
    if horizon is not None:
        number = read_setting("horizon", horizon)
        if number.q != 1 or not 1 <= number <= MAX_HORIZON:
            raise InvalidInput(
                f"The horizon is a whole number from 1 to the limit of {MAX_HORIZON:,}, "
                f"not {horizon!s:.40}."
            )
        steps = int(number.p)
        if mdp.horizon is not None and steps > mdp.horizon:
            raise InvalidInput(f"{mdp.source} lists {mdp.horizon} steps, fewer than {steps}.")
    factor = read_setting("discount", 1 if discount is None else discount)
    if not 0 <= factor <= 1:
        raise InvalidInput(f"The discount lies between 0 and 1, and {discount!s:.40} does not.")
    if steps is None and discount is None:
        raise InvalidInput(f"{mdp.source} needs --horizon H, or --discount G.")
    return replace(mdp, layers=mdp.layers[:steps], horizon=steps, discount=factor)


def refuse_endless(mdp: SparseMDP) -> None:
    """Raise `InvalidInput` if the MDP has neither a horizon nor a discount below 1."""
    if mdp.is_endless:
        raise InvalidInput(
            f"{mdp.source} needs --horizon H, or --discount G with G below 1; only measure takes 1."
        )


def read_policy(name: str, mdp: SparseMDP, vocabulary: Vocabulary = USUAL) -> Sequence[Steps]:
    """Return a policy as a mixture: the MDP's own, `uniform`, or a file's.

    Notices go to the MDP's.
    """
    if name in mdp.policies:
        return mdp.policies[name]
    if name.lower() == "uniform":
        return [uniform(mdp)]
    file = Path(name)
    if not file.suffix and not file.exists():
        known = ", ".join([*mdp.policies, "uniform", "optimal"])
        raise InvalidInput(f"There is no policy {name!r}; give a file, or one of {known}.")
    if file.suffix.lower() == ".json":
        policies = documents.policies_in(file, documents.read_document(file), mdp)
        if len(policies) != 1:
            raise InvalidInput(f"{file} has {len(policies)} policies, and one is needed.")
        return next(iter(policies.values()))
    sheet = read_sheet(file, ("state", "action"), ("probability", "step"), vocabulary=vocabulary)
    policy, notices = policy_of_sheet(mdp, sheet)
    mdp.notices.extend(notices)
    return [policy]


def read_table(
    kind: str, file: Path | None, mdp: SparseMDP, vocabulary: Vocabulary = USUAL
) -> Steps | None:
    """The features, rewards or critics in a file; with no file, the MDP's own, if it has them."""
    if file is None:
        return mdp.tables.get(kind)
    if file.suffix.lower() != ".json":
        sheet = read_sheet(file, ("state", "action"), None, vocabulary=vocabulary)
        return vectors_of_sheet(mdp, sheet)
    if (steps := documents.tables_in(file, documents.read_document(file), mdp).get(kind)) is None:
        raise InvalidInput(f"{file} has no {kind}.")
    return steps
