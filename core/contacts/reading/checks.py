"""What stands between a survey and a rose, and what the files will not be able to show."""

from collections import Counter

import numpy as np

from core.contacts.frames import Frame
from core.contacts.measuring_error import FEWEST_PARTICLES
from core.contacts.reading.assembly.tidying import APART, REPEATED
from core.contacts.reading.formats.blocks import Log
from core.contacts.reading.formats.detection import PEGS
from core.contacts.reading.meanings import FORCE_VECTORS, IGNORED, MEANINGS, SENSES, Reading
from core.contacts.reading.survey import Survey, no_common_frame
from core.errors import InputError

LEAST_USABLE_SHARE = 0.01
# Diameters taken for radii put a third of the pairs at half their reach. Soft or angular grains stay far from this.
DEEP, MOST_DEEP = 0.6, 0.2
MAY_BE_EMPTY = (IGNORED, "r1", "r2")
NEAR_MISSES = "That allows for measuring error, but contacts seem more numerous, and less lined up, than they are."
WITHIN_GAP = "or come within"
SOME_WRONG = "That allows for measuring error, under which some contacts and near misses look alike."


def problem(survey: Survey) -> str:
    """Why the run cannot be read as it stands, with the remedy. Empty if it can."""
    axes = survey.axes
    for part in survey.parts.values():
        meaning, times = Counter(one for one in (*part.reading.meanings, "") if one != IGNORED).most_common(1)[0]
        if times > 1:
            return f"{times} columns of {part.series.label} are '{MEANINGS[part.reading.kind][meaning]}'. Keep one."
        for name, meaning, values in zip(part.reading.names, part.reading.meanings, part.sample.columns, strict=True):
            if meaning not in MAY_BE_EMPTY and len(values) and np.isnan(values).all():
                return f"'{name}' in {part.series.label} holds no numbers. Fill it in, or mark it as not used."
    contacts, particles = survey.parts.get("contacts"), survey.parts.get("particles")
    if contacts and particles and not contacts.is_paired:
        plain = [part for part in (contacts, particles) if not part.reading.has("frame")]
        if len(plain) == 1 and plain[0].series.format.kind is None:
            return f"One of the tables holds several frames. Say which column of {plain[0].series.label} is the frame."
        return no_common_frame([contacts.series, particles.series])
    if particles and len(axes) < 2:
        return f"{particles.series.label} has no columns for the particles' centres, which a rose needs."
    if contacts is None:
        assert particles is not None
        if not particles.reading.has_sizes:
            return (
                f"{particles.series.label} has centres but no radii, so it does not show which particles touch. "
                "Add the contact file, or export the radii too."
            )
    elif contacts.reading.has("wall"):
        return f"{contacts.series.label} holds only contacts with walls. Add the dump of contacts between particles."
    elif contacts.sample.rows and not has_own_directions(contacts.reading, axes):
        if particles is None:
            return (
                f"{contacts.series.label} has no positions or contact normals, and a rose needs each contact's "
                f"direction. Add the particle dump of the same steps, with id, x, y and z. Or, if some columns are "
                f"the normal force as a vector, say which. {' '.join(survey.notes)}"
            ).strip()
        if not contacts.reading.has("id1", "id2"):
            return f"{contacts.series.label} needs the two particles' ids, their centres, or the contact normal."
    log = Log()
    try:
        frame = survey.frame({kind: part.sample for kind, part in survey.parts.items()}, axes or "xyz", log)
    except InputError as error:
        return str(error)
    if contacts is None and particles and survey.may_be_measured and _overlap_deeply(frame):
        return (
            f"The particles of {particles.series.label} would lie deep inside each other. Check that the sizes are "
            "radii and not diameters, that all lengths have one unit, and which column is the frame."
        )
    if contacts and len(axes) == 3 and any(map(contacts.reading.has, SENSES)):
        return "In 3D a sign gives the tangential force no direction. Mark that column as its size."
    if (
        contacts
        and len(frame.contacts) < (contacts.sample.rows - log.events[APART] - log.events[REPEATED]) * LEAST_USABLE_SHARE
    ):
        return (
            f"Hardly any row of {contacts.series.label} gives a contact. Check what the columns mean, and that the "
            "particle file holds the same particles."
        )
    return ""


def _overlap_deeply(frame: Frame) -> bool:
    radii = frame.particles.radii if frame.particles else None
    if radii is None or frame.contacts.lengths is None or len(frame.contacts) < FEWEST_PARTICLES:
        return False
    reaches = radii[frame.contacts.first] + radii[frame.contacts.second]
    return bool(np.mean(frame.contacts.lengths < DEEP * reaches) > MOST_DEEP)


def has_own_directions(reading: Reading, axes: str) -> bool:
    ways = (["{}1", "{}2"], ["n{}"], ["d{}"], ["a{}", "b{}"], ["fn{}"])
    return len(axes) > 1 and any(all(reading.has_vector(pattern, axes) for pattern in way) for way in ways)


def limitations(survey: Survey) -> list[str]:
    notes = _lacks(survey)
    if (scale := survey.fitted.radius_scale) != 1:
        notes.append(
            f"The radii are taken as {abs(scale - 1):.1%} {'larger' if scale > 1 else 'smaller'} than written, since "
            "that is the size at which neighbours touch."
        )
    if any(survey.geometry.period) and not survey.takes_period:
        notes.append(f"The dumps of {survey.name} state their own cell, so the period that was given is not used.")
    return notes + _on_pixels(survey)


def _on_pixels(survey: Survey) -> list[str]:
    notes, given = [], survey.geometry
    if survey.pixel_size:
        notes.append(f"A pixel is taken as {1e3 * survey.pixel_size:.6g} mm.")
    elif given.pixel_size:
        notes.append(f"The lengths of {survey.name} are not pixels, so the pixel size that was given is not used.")
    if survey.flips_y:
        notes.append("y is flipped.")
    elif given.flip_y:
        notes.append(f"{survey.name} is a simulation, so its y is not flipped.")
    elif any(part.series.format in PEGS.values() for part in survey.parts.values()):
        notes.append("PeGS counts y downwards. Flip y to see the sample as in the photographs.")
    return notes


def _lacks(survey: Survey) -> list[str]:
    axes, contacts = survey.axes, survey.parts.get("contacts")
    if contacts is None:
        gap = f", {WITHIN_GAP} {survey.gap:.1%} of a mean diameter" if survey.gap else ""
        chosen = survey.gap and survey.geometry.gap is None
        why = f" {NEAR_MISSES if survey.fitted.radius_scale == 1 else SOME_WRONG}" if chosen else ""
        return [f"With no contact file, the contacts are the pairs that overlap{gap}.{why}"]
    reading, label, notes = contacts.reading, contacts.series.label, []
    if not contacts.sample.rows:
        return [f"{label} holds no contacts."]
    if not reading.has_forces(axes):
        short = next((reading.axes_of(pattern) for pattern in FORCE_VECTORS[:2] if reading.axes_of(pattern)), "")
        missing = " and ".join(axis for axis in axes if axis not in short)
        lack = f"only the {' and '.join(short)} of each force: {missing} is missing" if short else "no forces"
        shown = "Only the contacts' directions can be shown."
        if len(axes) == 3 and reading.has_vector("f{}", "xy"):
            shown = "Roses, chains and stress are of the force in x and y. Normal and tangential forces are unknown."
        notes.append(f"{label} holds {lack}. {shown}")
    elif not any(reading.has_vector(way, axes) for way in ("f{}", "ft{}", "t{}")) and not any(map(reading.has, SENSES)):
        notes.append(f"{label} gives no direction of tangential force, so stress is from the normal forces alone.")
    if "absForceT" in reading.names:
        notes.append("YADE's recorder leaves out the contacts with walls, unless its skipFacetIntr is off.")
    if "particles" not in survey.parts:
        notes.append("With no particle file, the packing fraction and the coordination of all particles are unknown.")
        if not any(reading.has_vector(pattern, axes) for pattern in ("{}1", "n{}", "d{}", "a{}")):
            notes.append("Directions are those of the normal forces, which are all taken to be compressive.")
    return notes
