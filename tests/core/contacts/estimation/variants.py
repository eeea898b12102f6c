"""A run as it would look turned, blurred, without forces or with other overlaps."""

from dataclasses import replace

import numpy as np

from core.contacts.frames import Cell, norm
from core.contacts.measures import total_sizes
from core.contacts.neighbours import find_contacts


def changed(run, name, change):
    return replace(run, name=f"{run.name} {name}", key=f"{run.key} {name}", frames=tuple(map(change, run.frames)))


def without_forces(run):
    def strip(frame):
        return replace(frame, contacts=replace(frame.contacts, normal_forces=None, tangential_forces=None))

    return changed(run, "scan", strip)


def without_cell(run):
    """As a table of a periodic sample gives it: the contacts across its edges are lost."""

    def cut(frame):
        contacts, centres = frame.contacts, frame.particles.centres
        near = norm(centres[contacts.first] - centres[contacts.second]) < 2 * contacts.lengths
        return replace(frame, contacts=contacts.select(near), cell=None)

    return changed(run, "cut", cut)


def with_other_overlaps(run):
    """Contacts, normals and radii stay. The sample swells, and each centre distance is also changed at random."""
    random = np.random.default_rng(0)

    def swell(frame):
        lengths = frame.contacts.lengths * random.uniform(0.99, 1.01, len(frame.contacts))
        return replace(
            frame,
            contacts=replace(frame.contacts, lengths=lengths),
            particles=replace(frame.particles, centres=frame.particles.centres * 1.004),
            cell=replace(frame.cell, origin=frame.cell.origin * 1.004, edges=frame.cell.edges * 1.004),
        )

    return changed(run, "swollen", swell)


def rotated(run, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return turned_by(run, np.array([[cos, sin], [-sin, cos]]))


def turned_by(run, turn):
    def turned(value, *names):
        return replace(
            value, **{name: getattr(value, name) @ turn for name in names if getattr(value, name) is not None}
        )

    def rotate(frame):
        return replace(
            frame,
            contacts=turned(frame.contacts, "normals", "tangential_forces"),
            particles=turned(frame.particles, "centres", "velocities"),
            cell=Cell(frame.cell.origin @ turn, frame.cell.edges @ turn, frame.cell.periodic),
        )

    return changed(run, "rotated", rotate)


def blurred(run, share, gap=None):
    """Each coordinate and radius gets, in each frame, a normal error of `share` of the mean diameter.

    With a `gap`, as a share of the mean diameter, contacts are found afresh, and those that are not real bear nothing.
    """
    random = np.random.default_rng(0)

    def blur(frame):
        real, particles = frame.contacts, frame.particles
        diameter = 2 * particles.radii.mean()
        centres = particles.centres + random.normal(0, share * diameter, particles.centres.shape)
        radii = particles.radii + random.normal(0, share * diameter, len(particles))
        if gap is None:
            branches = frame.cell.nearest_image(centres[real.first] - centres[real.second])
            contacts = replace(real, normals=branches / norm(branches)[:, None], lengths=norm(branches))
        else:
            contacts = find_contacts(centres, radii, frame.cell, gap * diameter)
            sizes = dict(zip(_pairs(real), total_sizes(real), strict=True))
            contacts = replace(contacts, normal_forces=np.array([sizes.get(pair, 0.0) for pair in _pairs(contacts)]))
        return replace(frame, contacts=contacts, particles=replace(particles, centres=centres, radii=radii))

    return changed(run, "blurred", blur)


def _pairs(contacts):
    return map(frozenset, zip(contacts.first.tolist(), contacts.second.tolist(), strict=True))
