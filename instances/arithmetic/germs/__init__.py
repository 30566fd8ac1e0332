"""Numbers that depend on an infinitesimal t, as one more arithmetic.

A germ stands for a real function of t > 0, as far as t is small. Each comparison of germs holds
for all small t, and a run makes finitely many. So what a run on germs finds is true of the same run
on real numbers, at every t below some threshold.

Read `constants`, `series` and `germ`, in that order.
"""

from instances.arithmetic.germs.germ import Germ
from instances.arithmetic.germs.series import Order, keeping_terms

__all__ = ["Germ", "Order", "keeping_terms"]
