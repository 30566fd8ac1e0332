"""From cvxpy's tree of an expression to an array of forms.

cvxpy has built the tree, on the nearest floats, and so has settled its shapes and its convexity.
Each constant that was not an integer carries its exact value as well.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from instances.arithmetic import Array, Exact, entrywise, lift
from instances.errors import Undecided
from verify.engine.evaluating.exact_copy.convex import atoms
from verify.engine.evaluating.exact_copy.convex.forms import Conic, Form, total

Expression: TypeAlias = Any

EXACT = "_exact_value"
"""The attribute in which a constant, a parameter or a solved variable keeps it."""
_JOINING = ("addexpression", "hstack", "vstack", "concatenate")


def constants(numbers: Any) -> Array:
    """Return an exact or a traced array as forms without unknowns."""
    return np.asarray(entrywise(Form, np.asarray(lift(numbers), dtype=object)), dtype=object)


def numbers_of(forms: Array) -> Array:
    """Return the constants of an array of forms."""
    return np.asarray(entrywise(lambda form: form.constant, forms), dtype=object)


def _whole(values: object) -> Array:
    values = np.asarray(values.toarray() if hasattr(values, "toarray") else values)
    are_whole = values.dtype.kind in "fiub" and (values % 1 == 0).all()
    if not are_whole or (abs(values * 1) >= 2**53).any():
        raise Undecided("cvxpy holds a number that it has rounded; pass it as a NumPy array")
    return values.astype(int)


class Reader:
    """Reads expressions into one program. `variable` gives the forms of a variable, once each."""

    def __init__(self, program: Conic, variable: Callable[[Expression], Array]) -> None:
        self._program, self._variable = program, variable
        self._read: dict[int, tuple[Expression, Array]] = {}

    def __call__(self, expression: Expression) -> Array:
        if id(expression) not in self._read:
            forms = np.asarray(self._forms(expression), dtype=object).reshape(expression.shape)
            self._read[id(expression)] = expression, forms  # kept, so that its id stays taken
        return self._read[id(expression)][1]

    def _forms(self, expression: Expression) -> object:
        from cvxpy import Variable
        from cvxpy.atoms.affine.affine_atom import AffAtom

        if isinstance(expression, Variable):
            return self._variable(expression)
        if not expression.args:
            exact = getattr(expression, EXACT, None)
            return constants(_whole(expression.value) if exact is None else exact)
        name, args = atoms.name_of(expression), [self(arg) for arg in expression.args]
        if name == "multiply" or (name == "mulexpression" and not (args[0].ndim and args[1].ndim)):
            return args[0] * args[1]
        if name == "mulexpression":
            return args[0] @ args[1]
        if name == "divexpression":
            return entrywise(lambda x, y: x.times(1 / y.constant), *args)
        if isinstance(expression, AffAtom) and (len(args) == 1 or name in _JOINING):
            return _rearranged(expression, args)
        if name in atoms.ON_EACH_ENTRY:
            return entrywise(lambda *xs: self._applied(atoms.ON_EACH_ENTRY[name], xs), *args)
        if name == "quadform" and expression.args[1].is_constant():
            return self._applied(atoms.quadratic_form(numbers_of(args[1])), args[0].ravel())
        if name == "sum_largest" and expression.k in range(1, args[0].size + 1):
            atom = atoms.sum_of_the_largest(int(expression.k))
        elif (atom := atoms.ALONG_AN_AXIS.get(name)) is None:  # type: ignore[assignment]
            raise Undecided(f"cvxpy's {name} has no exact counterpart")
        axis = getattr(expression, "axis", None)
        axes = np.atleast_1d(range(args[0].ndim) if axis is None else axis).astype(int)
        moved = np.moveaxis(args[0], list(axes), range(-len(axes), 0))
        rest = [x.item() for x in args[1:]]
        return [self._applied(atom, (*xs, *rest)) for xs in moved.reshape(expression.size, -1)]

    def _applied(self, atom: atoms.Atom, forms: Sequence[Form] | Array) -> Form:
        if any(form.terms for form in forms):
            return atom.bound(self._program, *forms)
        return Form(atom.value(*(form.constant for form in forms)))


def _rearranged(atom: Expression, args: Sequence[Array]) -> Array:
    """Apply an atom that only moves and adds entries, by seeing where it takes each one."""
    terms: list[list[Form]] = [[] for _ in range(atom.size)]
    for position, forms in enumerate(args):
        for index, form in np.ndenumerate(forms):
            probes = [np.zeros(x.shape) for x in args]
            probes[position][index] = 1
            weights = _whole(atom.numeric(probes)).ravel()
            for place in np.flatnonzero(weights):
                terms[place].append(
                    form if weights[place] == 1 else form.times(Exact(weights[place]))
                )
    return np.array([total(parts) for parts in terms], dtype=object)
