"""The few functions on fractions that a standalone script may need, as source."""

import re

_DIGITS = "# to 80 digits"

PRELUDE = {
    "in_range": """
def in_range(table, low, high):
    return np.all(table >= Fraction(low)) and np.all(table <= Fraction(high))
""",
    "distributions": """
def distributions(table):
    return table.size == 0 or (np.all(table >= 0) and np.all(table.sum(axis=-1) == 1))
""",
    "solve": """
def solve(matrix, right):  # Gauss-Jordan elimination
    rows, n = exact(np.column_stack([matrix, right])), len(matrix)
    for k in range(n):
        pivot = next(i for i in range(k, n) if rows[i, k])
        rows[[k, pivot]] = rows[[pivot, k]]
        unit = rows[k] / rows[k, k]
        rows -= np.outer(rows[:, k], unit)
        rows[k] = unit
    return rows[:, n:].reshape(np.shape(right))
""",
    "inv": """
def inv(matrix):
    return solve(matrix, np.eye(len(matrix), dtype=int))
""",
    "det": """
def det(matrix):  # by the first row
    m = exact(matrix)
    minors = (det(np.delete(m[1:], j, axis=1)) for j in range(len(m)))
    return sum((-1) ** j * m[0, j] * minor for j, minor in enumerate(minors)) if len(m) else 1
""",
    "pinv": """
def pinv(matrix):  # Greville's method, a column at a time
    m = exact(matrix)
    inverse = m.T[:0]
    for k, column in enumerate(m.T):
        d = inverse @ column
        c = column - m[:, :k] @ d
        row = c / (c @ c) if c.any() else exact(d @ inverse) / (1 + d @ d)
        inverse = np.vstack([inverse - np.outer(d, row), row])
    return inverse
""",
    "eigvalsh": """
def eigvalsh(matrix):  # to 60 digits, by bisection on the number of negative pivots
    m, found = exact(np.tril(matrix) + np.tril(matrix, -1).T), []
    for k in range(len(m)):
        low, high = -abs(m).sum() - Fraction(1, 7919), abs(m).sum() + 1
        while high - low > Fraction(1, 10**80):
            middle, negative = (low + high) / 2, 0
            rest = m - middle * np.eye(len(m), dtype=int)
            while len(rest):
                negative += rest[0, 0] < 0
                rest = rest[1:, 1:] - np.outer(rest[0, 1:], rest[0, 1:]) / rest[0, 0]
            low, high = (low, middle) if negative > k else (middle, high)
        found.append(high.limit_denominator(10**60))
    return exact(found)
""",
    "sqrt": f"""
def sqrt(x):  {_DIGITS}, and exact on squares
    def root(y):
        return Fraction(math.isqrt(y.numerator * y.denominator * 10**160), y.denominator * 10**80)

    return np.frompyfunc(root, 1, 1)(exact(x))
""",
    "log": """
def log(x):
    return in_decimals(decimal.Decimal.ln, x)
""",
    "exp": """
def exp(x):
    return in_decimals(decimal.Decimal.exp, x)
""",
    "in_decimals": f"""
def in_decimals(function, x):  {_DIGITS}
    def one(y):
        with decimal.localcontext(prec=80):
            return Fraction(function(decimal.Decimal(y.numerator) / y.denominator))

    return np.frompyfunc(one, 1, 1)(exact(x))
""",
}


def with_prelude(body: str, own: frozenset[str] = frozenset()) -> str:
    """The body after the functions that it calls and does not define itself."""
    parts, wanted = [body.strip()], dict(PRELUDE)
    while called := [
        name
        for name in wanted
        if name not in own and re.search(rf"(?<![\w.]){name}\(", "\n".join(parts))
    ]:
        parts = [wanted.pop(name).strip() for name in called] + parts
    text = "\n\n\n".join(parts)
    imports = [f"import {name}\n" for name in ("decimal", "math") if f"{name}." in text]
    return "".join(imports) + "\n\n" * bool(imports) + text
