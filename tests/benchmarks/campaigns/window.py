"""The window's pauses while instant runs come in, and when their study is opened again."""

import os
import sys
import time

from app.campaign.campaigns import Campaigns
from app.campaign.workspace import RUNS
from app.shell.application import application, collect_garbage_in_window_thread
from app.shell.preferences import data_folder
from app.shell.preloading import PRELOADER
from app.shell.session import Session
from app.window.main_window import MainWindow
from app.window.running import SWITCH_SECONDS
from core.campaigns.approvals import Approvals
from core.campaigns.file import read_campaign, write_campaign
from core.study.file import save_study
from core.workers.pool import Pool
from tests.benchmarks.features.stopwatch import watch


def window_pauses(campaign, home, count, on="local"):
    os.environ["GRAINFIT_DATA"] = str(home / "data")
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    sys.setswitchinterval(SWITCH_SECONDS)
    collect_garbage_in_window_thread(application())
    write_campaign(campaign, home / "c.toml")
    Approvals(data_folder()).add(read_campaign(home / "c.toml"))
    with Pool(background=True) as pool:
        session = Session(pool)
        window = MainWindow(session)
        window.resize(1366, 730)
        window.show()
        PRELOADER.start(then=bool)
        PRELOADER.wait()

        def busy():
            live = session.planning.solving and Campaigns.of(session).in_view
            return session.jobs.busy or not live or live.tasks or live.is_going

        def measure(what, action, rows=0):
            started = time.perf_counter()
            timing = watch(
                action,
                lambda: (
                    busy() or (rows and not (session.modelling.table and session.modelling.table.row_count == rows))
                ),
            )
            pauses = f"{1000 * timing.pause:.0f} ms ({1000 * timing.processor_pause:.0f} ms of processor time)"
            print(f"  {what}: {time.perf_counter() - started:.1f} s, longest pause {pauses}")

        print(f"{count:,} instant runs in the window, {on} (target: pauses under 100 ms)")
        measure("opening the campaign", lambda: window.open_paths([home / "c.toml"]))
        measure("showing the Runs step", lambda: window.places.workspace.go_to(RUNS))
        page = window.places.workspace.current_page
        page.count.set_value(count)
        page.edit_solving("Change where to run", on=on)
        measure("making the runs", page.start_button.click, count)
        measure(
            "sorting them by state",
            lambda: page.runs.table.horizontalHeader().setSortIndicator(
                1, page.runs.table.horizontalHeader().sortIndicatorOrder()
            ),
        )
        save_study(session.study, home / "s.grainfit")
        session.saved = session.study
        measure("reopening the study", lambda: window.open_paths([home / "s.grainfit"]), count)
        measure("showing its runs", lambda: window.show_workspace("plan"), count)
        session.saved = session.study
        window.close()
