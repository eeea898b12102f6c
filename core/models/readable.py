"""A fitted formula in the user's own names."""

import re

from core.models.model import Parameters
from core.models.surrogate import Surrogate


def readable_parameters(surrogate: Surrogate) -> Parameters:
    """`{"formula": ...}` for a model that is one, and else nothing."""
    predictor = surrogate.predictor
    if not predictor.form.as_text:
        return {}
    encoder = predictor.encoder
    names = [variable.name if variable.name.isidentifier() else f"[{variable.name}]" for variable in surrogate.inputs]
    names += [f"({_named(formula.text, names)})" for formula in encoder.derived]
    features = []
    for source, category, floor in zip(encoder.sources, encoder.categories, encoder.log_floors, strict=True):
        name = names[source]
        if category >= 0:
            name = f"({name} = {surrogate.inputs[source].categories[category]})"
        features.append(f"log({name})" if floor else name)
    text = _named(predictor.form.as_text, features)
    return {"formula": f"exp({text})" if predictor.decoder.logged else text}


def _named(text: str, names: list[str]) -> str:
    return re.sub(r"\bx(\d+)\b", lambda found: names[int(found[1])], text.replace(" ** ", "^"))
