"""What the two estimation pages share."""

from dataclasses import replace
from typing import Any

from app.force_chains.page import ContactsPage
from core.study.forces import Forces


class ForcesPage(ContactsPage):
    job = ""
    """The page's main job, which a change of choice makes pointless."""

    @property
    def forces(self) -> Forces:
        return Forces(self.contacts)

    def choose(self, description: str, **choices: Any) -> None:
        self.messages.clear(self.job)
        self.session.jobs.drop(self.job)
        self.edit(description, estimation_choices=replace(self.contacts.estimation_choices, **choices))

    def keep(self, **results: Any) -> None:
        self.session.store(contacts=replace(self.contacts, estimation=replace(self.contacts.estimation, **results)))
