"""Functions for worker processes to run."""

import os
import threading


def crash():
    os._exit(3)


def crash_once(marker):
    if not marker.exists():
        marker.touch()
        crash()
    return "second try"


def hang():
    threading.Event().wait()


def refuse():
    from core.errors import InputError

    raise InputError("Column 'a' is empty.")


def threads():
    import numpy  # noqa: F401
    from threadpoolctl import threadpool_info

    return {library["num_threads"] for library in threadpool_info()}
