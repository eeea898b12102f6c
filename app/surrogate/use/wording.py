"""A filled vessel and a counted bed in words, for the Use page and the report."""

from core.granular.packing import Bed, packing_fraction, particle_volume
from core.numbers import rounded, significant
from core.prediction.filling import FillEstimate
from core.tables.cells import number_text


def fill_sentence(estimate: FillEstimate) -> str:
    expected, low, high = estimate.expected, estimate.low, estimate.high
    particles = f"About {_count(expected.particles)} particle{'s' * (round(expected.particles) != 1)}"
    if expected.mass is None:
        return f"{particles} fill the vessel (90% interval {_count(low.particles)} to {_count(high.particles)})."
    interval = f"{_mass(low.mass)} to {_mass(high.mass)}"
    return f"{particles}, or {_mass(expected.mass)}, fill the vessel (90% interval {interval})."


def fill_facts(estimate: FillEstimate) -> list[tuple[str, str]]:
    expected, low, high, fraction = estimate.expected, estimate.low, estimate.high, estimate.fraction
    facts = [
        ("Volume to fill", f"{significant(estimate.volume, 4)} cm³"),
        ("Packing fraction", f"{fraction.value_text} ({fraction.interval_text})"),
        ("Particles", f"{_count(expected.particles)} ({_count(low.particles)} to {_count(high.particles)})"),
    ]
    if expected.mass is not None:
        facts.append(("Mass", f"{_mass(expected.mass)} ({_mass(low.mass)} to {_mass(high.mass)})"))
    classes = zip(estimate.classes, expected.per_class, low.per_class, high.per_class, strict=True)
    return facts + [
        (f"Particles of {number_text(size.diameter)} mm", f"{_count(middle)} ({_count(least)} to {_count(most)})")
        for size, middle, least, most in classes
        if len(estimate.classes) > 1
    ]


def bed_sentence(bed: Bed) -> str:
    return f"The packing fraction of the bed is {significant(packing_fraction(bed), 4)}."


def bed_facts(bed: Bed) -> list[tuple[str, str]]:
    fraction = packing_fraction(bed)
    return [
        ("Volume of the particles", f"{significant(particle_volume(bed.classes), 4)} cm³"),
        ("Volume that they occupy", f"{significant(bed.volume, 4)} cm³"),
        ("Packing fraction", significant(fraction, 4)),
        ("Porosity", significant(1 - fraction, 4)),
    ]


def _count(particles: float) -> str:
    """To three digits, which is all that a packing fraction supports."""
    return f"{rounded(particles, 3):,.0f}" if particles < 1e12 else f"{particles:.3g}"


def _mass(kilograms: float | None) -> str:
    assert kilograms is not None
    return f"{significant(kilograms * 1000)} g" if kilograms < 1 else f"{significant(kilograms)} kg"
