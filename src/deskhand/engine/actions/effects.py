"""Tells what an input did from what a window does anyway."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from deskhand.engine.session import screenshots
from deskhand.engine.tree import diffs
from deskhand.engine.tree.ocr_elements import may_hold
from deskhand.engine.tree.rows import Row
from deskhand.engine.tree.scenes import Baseline, Part, Scene
from deskhand.model.apps import Window
from deskhand.model.elements import INPUT_ROLES, Role

if TYPE_CHECKING:
    from PIL.Image import Image

_NUMBERS = re.compile(r"\d+(?:[.,:]\d+)*")
_TIME = re.compile(r"\d:\d\d")
# Stands for the picture among the places of rows.
PIXELS = -1


@dataclass(slots=True)
class Look:
    """How things stand at one moment after an input."""

    scene: Scene | None
    opened: list[Window]
    closed: list[int]
    arrivals: list[Scene] = field(default_factory=list)
    pixels: Image | None = None
    retitled: bool = False
    began: float = 0

    @property
    def parts(self) -> list[Part]:
        return [part for scene in (self.scene, *self.arrivals) if scene for part in scene.parts]

    @property
    def new_parts(self) -> list[Part]:
        return [part for part in self.parts if any(each.id == part.window.id for each in self.opened)]

    @property
    def rows(self) -> list[Row]:
        return [row for part in self.parts for row in part.rows]

    def is_like(self, other: Look) -> bool:
        if self.pixels and other.pixels and screenshots.differs(other.pixels, self.pixels):
            return False
        return (self.opened, self.closed) == (other.opened, other.closed) and diffs.look_alike(self.rows, other.rows)


def rewritten(before: Baseline | Look, look: Look) -> set[int] | None:
    """The places that read differently, the focus aside. None if rows or windows have come or gone."""
    old, new = _published(before.scene.rows if before.scene else []), _published(look.rows)
    was_read, is_read = _surely_read(before.scene.rows if before.scene else []), _surely_read(look.rows)
    if _has_new_words(before, is_read - was_read):
        return None
    if look.opened or look.closed or look.retitled or [row.depth for row in old] != [row.depth for row in new]:
        return None
    places = {index for index, pair in enumerate(zip(old, new, strict=True)) if _differ(*pair)}
    is_redrawn = before.pixels and look.pixels and screenshots.differs(before.pixels, look.pixels)
    return places | {PIXELS} if is_redrawn or was_read != is_read else places


def could_be_ticks(before: Baseline | Look, look: Look, places: set[int]) -> bool:
    """Whether only numbers and pixels differ there, as between two readings of a clock or frames of a film."""
    old, new = _published(before.scene.rows if before.scene else []), _published(look.rows)
    return all(_NUMBERS.sub("0", old[at].body) == _NUMBERS.sub("0", new[at].body) for at in places - {PIXELS})


def could_be_between_ticks(before: Baseline, look: Look) -> bool:
    """Whether texts with numbers have gone and nothing has come, as while a page replaces its clock."""
    old, new = _published(before.scene.rows), _published(look.rows)
    if look.opened or look.closed or len(new) >= len(old):
        return False
    gone = Counter(row.body for row in old) - Counter(row.body for row in new)
    is_only_gone = gone.total() == len(old) - len(new)
    return is_only_gone and all(body.startswith("text ") and _NUMBERS.search(body) for body in gone)


def shows_a_time(look: Look, places: set[int]) -> bool:
    rows = _published(look.rows)
    return any(_TIME.search(rows[at].body) for at in places - {PIXELS})


def has_focus_moved(before: Baseline, look: Look) -> bool:
    return [row.focused for row in _published(before.scene.rows)] != [row.focused for row in _published(look.rows)]


def is_focus_the_effect(before: Baseline, look: Look) -> bool:
    """A click focuses whatever it hits, which is its purpose only in a field. Keys follow their element's focus."""
    if not (look.scene and has_focus_moved(before, look)):
        return False
    focused = look.scene.focused()[-1:]
    if before.is_by_keys:
        return all(each.handle != before.receiver or each.handle is None for each in focused)
    return any(each.role in INPUT_ROLES | {Role.CELL, Role.PARAGRAPH} for each in focused)


def _published(rows: list[Row]) -> list[Row]:
    """Without those from pixels, and their heading. They come and go as things move, so they count as the picture."""
    return [row for row in rows if not row.is_ocr and (row.depth or row.reference)]


def _surely_read(rows: list[Row]) -> set[str]:
    return {row.body for row in rows if row.is_ocr and not row.body.endswith("doubtful")}


def _has_new_words(before: Baseline | Look, bodies: set[str]) -> bool:
    """Whether they are more than other numbers, or what was there read another way."""
    known = [_words(row.body) for row in (before.scene.rows if before.scene and bodies else ())]
    fresh = [each for each in map(_words, bodies) if sum(map(str.isalpha, each)) >= 3]
    return any(not any(may_hold(old, new) and len(new) < len(old) + 3 for old in known) for new in fresh)


def _words(body: str) -> str:
    return _NUMBERS.sub("0", body[body.find('"') : body.rfind('"')].replace("value=", ""))


def _differ(old: Row, new: Row) -> bool:
    if old.reference and new.reference and old.handle == new.handle and old.reference.role == Role.TAB:
        # A browser writes a tab's use of memory into its name. A title that matters is the window's too.
        return old.body.rpartition('"')[2] != new.body.rpartition('"')[2]
    return old.body != new.body
