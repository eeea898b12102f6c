"""Where in the study a `Modelling` is kept, so that the same pages serve both workspaces that have one."""

from dataclasses import dataclass, replace
from typing import Any

from app.shell.session import Session
from core.study.modelling import Modelling
from core.study.study import WorkspaceName


@dataclass(frozen=True)
class Slot:
    session: Session
    name: WorkspaceName = "surrogate"

    @property
    def modelling(self) -> Modelling:
        return self.session.study.modelling(self.name)

    def edit(self, description: str, **fields: Any) -> None:
        """Change fields of the `Modelling` for the user, with undo."""
        self.session.edit(description, **self._parts(fields))

    def edit_settings(self, description: str, **fields: Any) -> None:
        self.edit(description, settings=replace(self.modelling.settings, **fields))

    def store(self, **fields: Any) -> None:
        self.session.store(**self._parts(fields))

    def _parts(self, fields: dict[str, Any]) -> dict[str, Any]:
        changed = replace(self.modelling, **fields)
        if self.name == "surrogate":
            return {"surrogate": changed}
        return {"screening": replace(self.session.study.screening, trials=changed)}
