"""The kinds of claim, and their results."""

from verify.claims.base import Claim, about
from verify.claims.comparisons import Comparison, Conclusion, assume, at_most, equal
from verify.claims.rates import RateClaim, rate
from verify.claims.searched import SearchedClaim, claim, example, settings

__all__ = [
    "Claim",
    "Comparison",
    "Conclusion",
    "RateClaim",
    "SearchedClaim",
    "about",
    "assume",
    "at_most",
    "claim",
    "equal",
    "example",
    "rate",
    "settings",
]
