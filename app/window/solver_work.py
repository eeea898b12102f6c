"""The window's part in running a solver: opening a deck, telling of new runs, and leaving while they go on."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from app.shell.jobs import Job
from app.shell.preferences import data_folder
from app.shell.preloading import PRELOADER
from app.shell.session import Session
from app.shell.study_files import StudyFiles
from app.widgets.dialogs import ask, tell
from app.widgets.messages import Messages
from core.campaigns.campaign import Campaign
from core.numbers import counted
from resources import RESOURCES

if TYPE_CHECKING:
    from app.campaign.campaigns import Campaigns

EXAMPLES = {
    "packing": "Run a packing in LIGGGHTS",
    "screening": "Run a screen in LAMMPS",
    "biaxial": "Run a biaxial test in LAMMPS",
    "shear": "Run a quick shear test in LAMMPS",
}
NEWS = "new runs"


class SolverWork(QObject):
    """The campaigns' code is imported only once a study has one."""

    def __init__(self, session: Session, files: StudyFiles, banner: Messages, place: Callable[[], str]) -> None:
        """`place` tells which workspace is in view."""
        super().__init__(banner)
        self._session, self._files, self._banner, self._place = session, files, banner, place
        self._campaigns: Campaigns | None = None
        files.may_leave_runs = self._may_leave
        session.changed.connect(self._follow_study)
        session.deck_chosen.connect(lambda path: self.open([path]))

    def open(self, paths: Sequence[Path], runs_in: Path | None = None) -> None:
        """Decks, or a campaign file. Unless the study has been saved, the runs go beside them or into `runs_in`."""
        PRELOADER.wait()
        from core.campaigns.decks.telling import is_campaign
        from core.campaigns.drafting import draft_campaign, offered_parameters

        def refuse(cause: str) -> None:
            tell(self._banner.window(), f"{paths[0].name} was not opened.", cause)

        def read(_: object) -> tuple[Campaign, list[str] | None]:
            campaign = draft_campaign(paths)
            return campaign, None if files else [each.name for each in offered_parameters(campaign)]

        files = list(filter(is_campaign, paths))
        job = Job(lambda found: self._take(found[0], found[1], (files or paths)[0], runs_in), refuse)
        self._session.jobs.start("campaign.open", read, job)

    def open_example(self, name: str) -> None:
        self.open([RESOURCES / "examples" / name / "campaign.toml"], data_folder() / "example runs")

    def close(self) -> None:
        self._session.changed.disconnect(self._follow_study)
        if self._campaigns:
            self._campaigns.close()

    def _take(self, campaign: Campaign, offered: list[str] | None, path: Path, runs_in: Path | None) -> None:
        from core.study.solver_setup import name_of, table_with_deck, with_campaign

        session, name = self._session, name_of(campaign, path)
        study, place = session.study, "calibration" if self._place() == "calibration" else "plan"
        known = table_with_deck(study, campaign)
        # Another campaign file for the same deck must not take the place of one whose runs are going.
        if known and (offered is not None or not self._is_going()):
            study = study.viewing(known)
        elif study.modelling.table or study.planning.solving:
            text = "Start a new study for this solver's runs, or add a table for them to this study?"
            answer = ask(self._banner.window(), "This study already holds runs.", text, "New study", "Add it", "Cancel")
            if answer == "Cancel" or (answer == "New study" and not self._files.new()):
                return
            study = session.study if answer == "New study" else session.study.with_new_table(name)
        beside = session.path or (runs_in or path.parent) / f"{name}.runs"
        new = with_campaign(study, campaign, offered, beside)
        if new.experiments is session.study.experiments:
            session.view_table(new.in_view)
        else:
            session.edit_study(f"Open {path.name}", new)
        session.place_requested.emit(place, "")

    def _follow_study(self) -> None:
        if not self._campaigns and any(each.planning.solving for each in self._session.study.experiments.values()):
            PRELOADER.wait()
            from app.campaign.campaigns import Campaigns

            self._campaigns = Campaigns.of(self._session)
            self._campaigns.changed.connect(self._show_news)
        self._show_news()

    def _show_news(self) -> None:
        if not (campaigns := self._campaigns):
            return
        text = (
            f"The solver has results of {counted(campaigns.news, 'run')} that this table lacks. "
            "With them, the models are fitted again."
        ) * bool(campaigns.news)
        # A link that is built anew under the pointer would miss its click.
        if text and (message := self._banner.shown.get(NEWS)):
            message.label.setText(text)
        elif text != self._banner.text(NEWS):
            self._banner.set(NEWS, text, "info", ("Take them in", campaigns.take_in))

    def _is_going(self) -> bool:
        campaigns = self._campaigns.open.values() if self._campaigns else ()
        return any(live.is_going or live.STARTING in live.tasks for live in campaigns)

    def _may_leave(self) -> bool:
        if not (campaigns := self._campaigns):
            return True
        campaigns.stop_on_leaving = False
        if not self._is_going():
            return True
        text = (
            "Those that have begun, or are with Slurm, can finish without Grainfit. Open the study again to take "
            "them in and resume the rest. Finished runs are kept either way."
        )
        answer = ask(self._banner.window(), "Runs are still going.", text, "Let them finish", "End them", "Cancel")
        campaigns.stop_on_leaving = answer == "End them"
        return answer != "Cancel"
