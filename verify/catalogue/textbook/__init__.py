"""Standard results, each with a one-line proof and a twin, written as a user would write them.

Rewards lie in [0, 1], occupancies sum to 1, and TV is half the l1 distance.
"""

TITLE = "Textbook results"
