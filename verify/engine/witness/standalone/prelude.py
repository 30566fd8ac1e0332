"""The functions on fractions that a standalone script may need, as source.

They share no code with the exact arithmetic that found the witness: series and elimination stand
in for Arb and FLINT.
"""

import re

_MARK = "prelude__"

_LINEAR_ALGEBRA = """
def solve(matrix, right):  # Gauss-Jordan elimination
    rows, n = exact(np.column_stack([matrix, right])), len(matrix)
    for k in range(n):
        pivot = next(i for i in range(k, n) if rows[i, k])
        rows[[k, pivot]] = rows[[pivot, k]]
        unit = rows[k] / rows[k, k]
        rows -= np.outer(rows[:, k], unit)
        rows[k] = unit
    return rows[:, n:].reshape(np.shape(right))

def inv(matrix):
    return solve(matrix, np.eye(len(matrix), dtype=int))

def det(matrix):  # by the first row
    m = exact(matrix)
    minors = (det(np.delete(m[1:], j, axis=1)) for j in range(len(m)))
    return sum((-1) ** j * m[0, j] * minor for j, minor in enumerate(minors)) if len(m) else 1

def pinv(matrix):  # Greville's method, a column at a time
    m = exact(matrix)
    inverse = m.T[:0]
    for k, column in enumerate(m.T):
        d = inverse @ column
        c = column - m[:, :k] @ d
        row = c / (c @ c) if c.any() else exact(d @ inverse) / (1 + d @ d)
        inverse = np.vstack([inverse - np.outer(d, row), row])
    return inverse

def rank(matrix):
    return int(np.trace(pinv(matrix) @ exact(matrix)))

def worst_residual(design, targets, in_ball):  # max_y min_w |design w - y|, by Fourier-Motzkin
    x, y = exact(design), exact(list(set(map(tuple, targets)))).T
    one = exact(np.ones((len(x), 1), dtype=int))
    ball = [[x, 0 * one, 0 * y - 1], [-x, 0 * one, 0 * y - 1]]
    rows = np.block([[x, one, y], [-x, one, -y], *ball * in_ball])  # a w + b residual >= c
    for _ in x.T:
        up, down = (rows[sign * rows[:, 0] > 0] for sign in (1, -1))
        sums = (up / up[:, :1])[:, None] - down / down[:, :1]
        kept = [*rows[rows[:, 0] == 0], *sums.reshape(-1, rows.shape[1])]
        rows = np.array(list({tuple(row[1:]) for row in kept}), dtype=object)
    return max(row[1:].max() / row[0] for row in rows if row[0])

def eigvalsh(matrix):  # by bisection on the number of negative pivots
    m, found = exact(np.tril(matrix) + np.tril(matrix, -1).T), []
    for k in range(len(m)):
        low, high = -abs(m).sum() - Fraction(1, 7919), abs(m).sum() + 1
        while high - low > Fraction(1, 10**DIGITS):
            middle, negative = (low + high) / 2, 0
            rest = m - middle * np.eye(len(m), dtype=int)
            while len(rest):
                negative += rest[0, 0] < 0
                rest = rest[1:, 1:] - np.outer(rest[0, 1:], rest[0, 1:]) / rest[0, 0]
            low, high = (low, middle) if negative > k else (middle, high)
        found.append(high.limit_denominator(10 ** (DIGITS - 20)))
    return exact(found)

def expm(matrix):  # Taylor's series of a small multiple, squared back
    halvings = int(abs(exact(matrix)).sum()).bit_length() + 8
    total = term = exact(np.eye(len(matrix), dtype=int))
    for n in range(1, DIGITS // 2):
        term = rounded(term @ exact(matrix) / (n * 2**halvings))
        total = total + term
    for _ in range(halvings):
        total = rounded(total @ total)
    return total
"""

_ELEMENTARY = """
def entrywise(function):
    return lambda *tables: np.frompyfunc(function, len(tables), 1)(*map(exact, tables))

def in_decimals(function, x):
    with decimal.localcontext(prec=DIGITS, Emin=-50_000, Emax=50_000):
        return Fraction(function(decimal.Decimal(x.numerator) / x.denominator))

@entrywise
def rounded(x):
    return in_decimals(lambda y: y, x)

def series(ratio):  # 1 + ratio(1) + ratio(1) ratio(2) + ...
    total = term = Fraction(1)
    for n in itertools.count(1):
        term = rounded(term * ratio(n))
        if abs(term) * 10**DIGITS <= abs(total):
            return rounded(total)
        total += term

@entrywise
def sqrt(x):  # exact on squares
    scale = 10**DIGITS
    return Fraction(math.isqrt(x.numerator * x.denominator * scale**2), x.denominator * scale)

@entrywise
def log(x, base=None):
    if base is not None:
        return log(x) / log(base)
    return in_decimals(decimal.Decimal.ln, x) if x else -math.inf

@entrywise
def exp(x):
    return in_decimals(decimal.Decimal.exp, x)

@entrywise
def power(x, y):
    size = (abs(x.numerator) * x.denominator - 1).bit_length()
    if y.denominator <= 2 and abs(y) * size <= 200_000:
        return (x if y.denominator == 1 else sqrt(x)) ** y.numerator
    return exp(log(x) * y) if x else x

def log2(x):
    return log(x, 2)

def log10(x):
    return log(x, 10)

def log1p(x):
    return log(1 + x)

def expm1(x):
    return exp(x) - 1

def sinh(x):
    return (exp(x) - exp(-x)) / 2

def cosh(x):
    return (exp(x) + exp(-x)) / 2

def tanh(x):
    return sinh(x) / cosh(x)

@entrywise
def arctan(x):  # Euler's series
    if abs(x) > 1:
        return 2 * arctan(x / (1 + sqrt(1 + x * x)))
    return rounded(x / (1 + x * x) * series(lambda n: 2 * n * x * x / ((2 * n + 1) * (1 + x * x))))

@functools.cache
def pi():  # Machin's formula
    return 16 * arctan(Fraction(1, 5)) - 4 * arctan(Fraction(1, 239))

@entrywise
def sin(x):
    y = x - 2 * pi() * round(x / (2 * pi()))
    return rounded(y * series(lambda n: -y * y / (2 * n * (2 * n + 1))))

@entrywise
def cos(x):
    y = x - 2 * pi() * round(x / (2 * pi()))
    return series(lambda n: -y * y / (2 * n * (2 * n - 1)))
"""

_NORMAL_LAW = """
def gamma_of_half(d):  # Gamma(d / 2)
    return math.prod(Fraction(k, 2) for k in range(d - 2, 0, -2)) * (sqrt(pi()) if d % 2 else 1)

def mean_normal_norm(d):
    return sqrt(2) * gamma_of_half(d + 1) / gamma_of_half(d)

@entrywise
def chi_square_tail(d, x):  # by the series of the lower incomplete gamma function
    if x > 10 * (DIGITS + d):
        return Fraction(0)
    first = power(x / 2, d / 2) * exp(-x / 2) / gamma_of_half(int(d) + 2)
    return 1 - rounded(first * series(lambda n: x / (d + 2 * n)))

@entrywise
def normal_cdf(x):
    tail = chi_square_tail(1, x * x) / 2
    return 1 - tail if x > 0 else tail

def normal_density(x):
    return exp(-exact(x) ** 2 / 2) / sqrt(2 * pi())

def erf(x):
    return 2 * normal_cdf(sqrt(2) * x) - 1

@entrywise
def owens_t(h, a):  # Owen's series, for h >= 0
    if a < 0:
        return -owens_t(h, -a)
    if a > 1:
        near, far = normal_cdf(h), normal_cdf(a * h)
        return (near + far) / 2 - near * far - owens_t(a * h, 1 / a)
    if h * h > 10 * DIGITS:
        return Fraction(0)
    total, poisson, beyond, odd_power = arctan(a), exp(-h * h / 2), 1, a
    for j in range(DIGITS + 3 * math.ceil(h * h)):
        beyond -= poisson
        total -= rounded(odd_power * beyond / (2 * j + 1))
        poisson, odd_power = rounded(poisson * h * h / (2 * j + 2)), rounded(-odd_power * a * a)
    return total / (2 * pi())
"""

_DOMAINS = """
def in_range(table, low, high):
    return np.all(table >= Fraction(low)) and np.all(table <= Fraction(high))

def put(table, key, value):
    changed = np.array(table)
    changed[key] = value
    return changed

def curve(knots, u):  # piecewise linear, with these values at 0, 1/2 and 1
    start, middle, end = knots
    return start + 2 * (middle - start) * u + (start + end - 2 * middle) * np.maximum(2 * u - 1, 0)

def distributions(table):
    return table.size == 0 or (np.all(table >= 0) and np.all(table.sum(axis=-1) == 1))
"""

_DEFINITIONS = {
    re.findall(r"def (\w+)", text)[0]: text.strip()
    for text in "".join((_ELEMENTARY, _NORMAL_LAW, _LINEAR_ALGEBRA, _DOMAINS)).split("\n\n")
}
_IMPORT = re.compile(r"^import (\w+)\n+", re.MULTILINE)
_USE = re.compile(rf"(?<![\w.])(?:{'|'.join(_DEFINITIONS)})(?=\(|\n?def )|(?<=@)entrywise")


def provided(name: str) -> str:
    """How a program spells a function of the prelude, until `with_prelude` gives it a free name."""
    return _MARK + name if name in _DEFINITIONS else name


def with_prelude(body: str, digits: int) -> str:
    """Put before a program the functions that it calls, under names that it does not use."""
    taken, needed = set(re.findall(r"(?<![\w.])\w+", body)), set()
    pending = set(re.findall(rf"{_MARK}(\w+)", body))
    while pending:
        needed |= pending
        pending = {use for name in pending for use in _USE.findall(_DEFINITIONS[name])} - needed

    def free(name: str) -> str:
        return free(f"{name}_") if name in taken else name

    parts = [
        _USE.sub(lambda use: free(use[0]), text)
        for name, text in _DEFINITIONS.items()
        if name in needed
    ]
    if any("DIGITS" in part for part in parts):
        setting = f"DIGITS = {digits}  # to which irrational numbers are computed"
        parts = [part.replace("DIGITS", free("DIGITS")) for part in (setting, *parts)]
    named = re.sub(rf"{_MARK}(\w+)", lambda use: free(use[1]), body)
    text = "\n\n\n".join([*parts, _IMPORT.sub("", named).strip()])
    modules = {name for name in ("decimal", "functools", "itertools", "math") if f"{name}." in text}
    return "".join(f"import {name}\n" for name in sorted({*modules, *_IMPORT.findall(body)})) + text
