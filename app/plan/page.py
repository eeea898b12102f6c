"""What the pages that edit the plan share."""

from dataclasses import replace
from typing import Any

from app.widgets.page import Page
from core.experiments.plan import DesignSettings


class PlanPage(Page):
    @property
    def _design(self) -> DesignSettings:
        return self.session.planning.design

    def _edit(self, description: str, **changes: Any) -> None:
        if (design := replace(self._design, **changes)) != self._design:
            self.session.edit_planning(description, design=design)
