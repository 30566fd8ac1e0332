"""The search for families along which lhs / rhs grows: curves, and templates of any size.

A curve has a fixed small shape. Each entry is b + c t^k, with k from 1/3 to 2, and rows of a
`Simplex` or a `Ball` are then scaled.

In a template each size grows as n = 1/t, alone and together with the others. Along a growing axis a
table has one entry for each half, for odd and even positions, or for the first, inner and last
ones. Where two axes grow it may also have a band, for the previous, same and next position.
"""
