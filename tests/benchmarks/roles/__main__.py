"""How often the roles are guessed wrongly: python -m tests.benchmarks.roles [--tables N] [--seed N] [--family NAME]"""

import argparse

import numpy as np

from tests.benchmarks.roles import invented, processes

FAMILIES = {"invented": invented.make, "processes": processes.make}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--family", nargs="+", choices=FAMILIES, default=list(FAMILIES))
    arguments = parser.parse_args()
    print("| Tables | Target | Wrong, unasked | Wrong | Asked | Columns asked about | Clean designs asked |")
    print("|---" * 7 + "|")
    for family in arguments.family:
        cases = [FAMILIES[family](np.random.default_rng([arguments.seed, n])) for n in range(arguments.tables)]
        clean = np.array([case.clean for case in cases])
        for named in (True, False):
            marks = [case.mark(named) for case in cases]
            # A question about another column does not count.
            unasked = np.mean([not set(wrong) <= set(choices.doubts) for choices, wrong in marks])
            wrong = np.mean([bool(wrong) for _, wrong in marks])
            doubts = np.array([len(choices.doubts) for choices, _ in marks])
            print(
                f"| {family} | {'named' if named else 'guessed'} | {unasked:.1%} | {wrong:.1%} | "
                f"{np.mean(doubts > 0):.0%} | {doubts.mean():.2f} | {np.sum(doubts[clean] > 0)} of {clean.sum()} |"
            )


if __name__ == "__main__":
    main()
