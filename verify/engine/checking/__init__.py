"""The checker of proofs. It derives every fact from a claim's graph, and searches for nothing.

Read it in this order:

1. `coefficients`, `terms` and `tensors` are the algebra, and `theory` holds what is known.
2. `functions`, `extremes`, `orders`, `selectors`, `recurrences`, `systems` and `long_run` say what
   is known of each operation.
3. `operations`, `reading` and `conditions` turn a graph into terms.
4. `certificates` is a proof as data. `rules` are its inferences, with `scalars`, `calculus` and
   `expansion` for those in a few real variables.
5. `checker` is the whole.
"""
