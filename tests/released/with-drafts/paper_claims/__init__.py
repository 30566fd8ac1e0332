"""Claims about a paper, a file for each statement. `rlverify init` never rewrites this file."""

TITLE = 'Means of bounded rewards'

# The labels of the theorems for the report's first screen. With none, all if there are few.
MAIN = []
