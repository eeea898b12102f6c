"""Strips, and how they are shared out over pages. Lengths are in pixels, at 96 to the inch."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from PySide6.QtGui import QPainter

SHORTER_PAGES = [1 - step / 40 for step in range(16)]


@dataclass(frozen=True, eq=False)
class Strip:
    """As wide as the page, and never split. `paint` draws it with its top left corner at the origin."""

    height: float
    paint: Callable[[QPainter], None]
    space_above: float = 0
    keep_with_next: bool = False
    room: float = 0
    """It starts a new page unless this share of the page is still free."""
    repeated: "Strip | None" = None
    """Goes above it when it comes first on a page: a table's header."""
    starts: str = ""
    """The heading of the section that it opens."""


Page = list[tuple[float, Strip]]
"""Each strip with its distance from the top."""


def paginate(strips: Iterable[Strip], height: float) -> list[Page]:
    pages: list[Page] = [[]]
    used = 0.0
    for group in _kept_together(strips):
        needed = sum(strip.space_above + strip.height for strip in group)
        for strip in group:
            # A group taller than a page has to be split after all.
            wanted = needed if strip is group[0] and needed <= height else strip.space_above + strip.height
            if used and used + max(wanted, strip.room * height) > height:
                pages.append([(0, strip.repeated)] if strip.repeated else [])
                used = strip.repeated.height if strip.repeated else 0
            elif used:
                used += strip.space_above
            if strip.height:
                pages[-1].append((used, strip))
                used += strip.height
    return [page for page in pages if page]


def depth(page: Page) -> float:
    top, strip = page[-1]
    return top + strip.height


def balanced(strips: Sequence[Strip], height: float, least: float) -> list[Page]:
    """Pages are ended earlier until each fills the `least` share of its height, if that takes no further page."""
    usual = paginate(strips, height)
    for share in SHORTER_PAGES if usual else ():
        pages = paginate(strips, height * share)
        if len(pages) == len(usual) and min(map(depth, pages)) >= least * height:
            return pages
    return usual


def _kept_together(strips: Iterable[Strip]) -> list[list[Strip]]:
    groups: list[list[Strip]] = []
    for strip in strips:
        if groups and groups[-1][-1].keep_with_next and not strip.room:
            groups[-1].append(strip)
        else:
            groups.append([strip])
    return groups
