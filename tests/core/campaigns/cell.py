"""Stands in for a shear cell: cell.py DECK. The deck's `variable` lines give stiffness, friction, load and seed."""

import math
import random
import re
import sys
from pathlib import Path


def stress(strain, stiffness, friction, load):
    return load * friction * math.tanh(stiffness * strain / (load * friction))


if __name__ == "__main__":
    deck = {
        name: float(value) for name, value in re.findall(r"variable (\w+) index (\S+)", Path(sys.argv[1]).read_text())
    }
    luck = random.Random(deck.pop("seed")).gauss(1, 0.003)
    points = "".join(f"\n{n / 4},{luck * stress(n / 4, **deck)}" for n in range(1, 21))
    Path("curve.csv").write_text("strain [%],stress [kPa]" + points)
    print(f"strength = {luck * deck['load'] * deck['friction']}\nmodulus = {luck * deck['stiffness']}")
