"""Every model that Grainfit offers. A file here that has a `MODELS` tuple adds to the catalogue."""

import importlib
import pkgutil
from typing import get_args

from core.errors import InputError
from core.models.model import Effort, Model
from core.wording import is_among

FAMILIES = ("Linear", "Trees", "Boosting", "Neighbours", "Kernel", "Neural network")


def _discover() -> dict[str, Model]:
    modules = [importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)]
    models = [model for module in modules for model in getattr(module, "MODELS", ())]
    models.sort(key=lambda model: FAMILIES.index(model.family) if model.family in FAMILIES else len(FAMILIES))
    return {model.name: model for model in models}


CATALOGUE = _discover()
BLEND_MEMBERS = {member for model in CATALOGUE.values() for member in model.members}


def default_models(effort: Effort) -> tuple[str, ...]:
    reached = get_args(Effort)[: get_args(Effort).index(effort) + 1]
    return tuple(name for name, model in CATALOGUE.items() if model.ticked_from in reached)


def find_model(text: str) -> Model:
    for model in CATALOGUE.values():
        if is_among(text, (model.name, *model.aliases)):
            return model
    raise InputError(f"There is no model called '{text}'. The models are: {', '.join(CATALOGUE)}.")
