"""Stands in for a solver: hill.py A B KIND. Its height peaks at 10, where a = 0.3, b = 7 and the kind is 'fine'."""

import sys

a, b, kind = float(sys.argv[1]), float(sys.argv[2]), sys.argv[3]
if a > 0.9:
    sys.exit("fatal: too fast")
print(f"height = {10 - 20 * (a - 0.3) ** 2 - 0.002 * (b - 7) ** 2 - (kind != 'fine')!r}\ncost = {a + b / 100!r}")
