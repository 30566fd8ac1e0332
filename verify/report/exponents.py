"""The table of an O(.) bound's exponents: for each quantity, what is claimed and what is needed."""

from fractions import Fraction

from instances.arithmetic.germs import Order
from verify.claims.on_constants import exponents, power_of
from verify.claims.results import DataTable, Need, OpenConstant


def _row(need: Need) -> list[str]:
    (power, logs), quantity = exponents(need), need.quantity
    if (power, logs) > Order():
        finding = "lacks" if need.certified else "seems to lack"
        finding += f" {power_of(quantity, power, logs)}"
    elif (power, logs) < Order():
        finding = f"{power_of(quantity, -power, -logs)} to spare, on the families tried"
    else:
        finding = "enough, and none to spare, on the families tried"
    if need.claimed is None:
        return [quantity, "?", "?", finding]
    claimed = Fraction(need.claimed), Fraction(need.claimed_logs)
    needed = claimed[0] + power, claimed[1] + logs
    return [quantity, _exponent(*claimed), _exponent(*needed), finding]


def _exponent(power: Fraction, logs: Fraction) -> str:
    logs = logs.limit_denominator(1000)
    return f"{power}" + (f", with {'log' if logs == 1 else f'log^({logs})'}" if logs else "")


def table(constant: OpenConstant) -> DataTable:
    """Lay the needs out. A right side that is no plain formula has no claimed power."""
    columns = ["in", "claimed", "needed", "the right side"]
    return DataTable(title="Exponents", columns=columns, rows=list(map(_row, constant.needs)))
