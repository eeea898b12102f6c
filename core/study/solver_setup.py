"""Giving a table a campaign."""

from dataclasses import replace
from pathlib import Path

from core.campaigns.campaign import Campaign
from core.study.campaign_factors import with_planned_factors
from core.study.solver_runs import free_folder, with_solving
from core.study.solving import Solving
from core.study.study import Study


def name_of(campaign: Campaign, path: Path) -> str:
    """For its table and its runs' folder: 'shear' for in.shear, shear.lmp and shear/campaign.toml."""
    if path.stem == "campaign":
        return Path(campaign.folder).name or path.stem
    return path.name.removeprefix("in.") if path.name.startswith("in.") else path.stem


def table_with_deck(study: Study, campaign: Campaign) -> str | None:
    """The one in view, if several have it."""
    for name in (study.in_view, *study.experiments):
        solving = study.experiments[name].planning.solving
        if solving and (solving.campaign.folder, solving.campaign.files[:1]) == (campaign.folder, campaign.files[:1]):
            return name
    return None


def with_campaign(study: Study, campaign: Campaign, offered: list[str] | None, beside: Path) -> Study:
    """In the table in view. A draft from a deck, which `offered` these parameters, gives way to what is planned."""
    if solving := study.planning.solving:
        is_news = offered is None and campaign != solving.campaign
        return with_solving(study, replace(solving, campaign=campaign)) if is_news else study
    if offered:
        campaign = with_planned_factors(campaign, offered, study.planning.design)
    return with_solving(study, Solving(campaign=campaign, folder=str(free_folder(study, beside))))
