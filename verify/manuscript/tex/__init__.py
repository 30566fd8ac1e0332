"""As much of TeX as decides what is numbered: tokens, macros, conditionals, counters and files.

No typesetting is done, and nothing here knows what a theorem is. Read `tokens`, `stream` and
`machine` first; each other module is a table of commands for the machine.
"""
