"""The commands that the user has agreed to run. The record is on this computer, so a study cannot bring its own."""

from collections.abc import Container
from pathlib import Path

from core.campaigns.campaign import Campaign
from core.campaigns.store import Journal
from core.errors import InputError


class NotApproved(InputError):
    """Show `what_runs`, and ask."""


class Approvals:
    """`campaign in approvals`. Other ranges and results need no new approval."""

    def __init__(self, data_folder: Path) -> None:
        self._journal = Journal(data_folder / "approved-commands.jsonl")

    def __contains__(self, campaign: object) -> bool:
        return isinstance(campaign, Campaign) and what_runs(campaign) in self._journal.entries()

    def add(self, campaign: Campaign) -> None:
        if campaign not in self:
            self._journal.path.parent.mkdir(parents=True, exist_ok=True)
            self._journal.append([what_runs(campaign)])


def what_runs(campaign: Campaign) -> dict[str, str]:
    """Captions and texts to show before the first run. A deck is a program too, and a text value is part of it."""
    texts = [f"{p.name} = {v}" for p in campaign.parameters for v in (p.value, *p.values) if isinstance(v, str)]
    parts = {
        "Command": campaign.command,
        "Files": "\n".join(campaign.files),
        "From": campaign.folder,
        "Text filled in": "\n".join(texts),
        "Program on Slurm": campaign.slurm.program,
        "Set-up on Slurm": "\n".join([*campaign.slurm.options, *campaign.slurm.setup]),
    }
    return {caption: text for caption, text in parts.items() if text}


def check_approved(campaign: Campaign, approved: Container[Campaign]) -> None:
    if campaign not in approved:
        raise NotApproved(f"This command has not been approved on this computer: {campaign.command}")
