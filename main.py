"""Start-up only: frozen-process set-up, then the window or a command."""

import multiprocessing
import os
import sys


def main() -> int:
    # Started from a Windows shortcut, a program has no streams.
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: PTH123, SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: PTH123, SIM115
    if sys.argv[1:] == ["--keep-solvers"]:
        from core.campaigns.running.keeper import main as keep_solvers

        return keep_solvers()

    from core.campaigns.running.environment import remember_environment

    remember_environment()
    # joblib's process back ends fail when frozen.
    os.environ["JOBLIB_MULTIPROCESSING"] = "0"
    multiprocessing.freeze_support()

    from core.workers.worker import SINGLE_THREADED

    os.environ.update(SINGLE_THREADED)

    from app.cli.dispatch import dispatch

    return dispatch(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
