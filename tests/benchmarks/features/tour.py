"""What the tours of the workspaces share."""

from concurrent.futures import Future
from functools import partial

from tests.benchmarks.features.launch import launch
from tests.benchmarks.features.user import User

LAPTOP, SMALL = (1366, 700), (911, 480)
READING_SECONDS = 3
"""On the start page, while the workers start."""


def take_tour(tour, folder):
    """The timings of `tour(user)`, in a program that has just started."""
    outcome = Future()

    def begin(window):
        try:
            user = User(window, folder)
            with user.answering_dialogs():
                window.showNormal()
                user.do("Start page", partial(window.resize, *LAPTOP))
                user.wait("Start page", READING_SECONDS)
                tour(user)
            outcome.set_result(user.timings)
        except Exception as error:
            outcome.set_exception(error)
        window.session.jobs.drop_all()

    launch(folder / "data", begin)
    return outcome.result()


def clean(user):
    """The step's tabs appear with its checks, and a slower search follows."""
    user.press("Clean", "Clean", until=user.tabs)
    user.do("Find unexpected rows")


def report(user):
    user.choose("Preview the report", "PDF report")
    user.press("Report", "Save PDF", file="window.pdf")
    assert (user.folder / "window.pdf").exists()
    user.press(None, "Close")


def finish(user):
    report(user)
    for theme in ("Dark", "Light"):
        user.choose("Switch theme", theme)
    for size in (SMALL, LAPTOP):
        user.do("Shrink to the compact layout, and back", partial(user.window.resize, *size))
    user.choose("Manual (F1)", "Manual")
    user.window.manual.close()
    save_and_reopen(user)


def save_and_reopen(user):
    user.choose("Save", "Save as", file="window.grainfit")
    _autosave(user)
    user.choose("Save", "Save as", file="window.grainfit")
    user.choose("Reopen", "Open…", file="window.grainfit")


def _autosave(user):
    user.do(None, user.window.session.store)
    user.do("Autosave", user.window.files.autosave, until=lambda: any(user.folder.glob("data/*/[!.]*.grainfit")))
