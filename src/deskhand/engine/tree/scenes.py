"""A scene is a window as the agent deals with it: its tree, its popups, and any dialog that blocks it."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Hashable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Literal

from deskhand.engine.tree.rows import Row, Shown, shape, to_rows
from deskhand.model.apps import Window
from deskhand.model.elements import MENU_ITEM_ROLES, Element, Role, State, Tree
from deskhand.model.geometry import Point

if TYPE_CHECKING:
    from PIL.Image import Image

# Whether a window holds still when left alone: it was seen to, or it did until an input that may have started a clock.
Stillness = Literal["seen", "presumed", "unknown"]
_POPUP_ROLES = (Role.MENU, Role.MENUITEM, Role.DIALOG, Role.COMBOBOX)
_BLANK_ROLES = (Role.CANVAS, Role.IMG, Role.GENERIC, Role.GROUP, Role.WINDOW)
_PAINTED_ROLES = (*_BLANK_ROLES, Role.DIALOG, Role.DOCUMENT)
_ICON = 48
_ENTRY_ROLES = MENU_ITEM_ROLES | {Role.OPTION, Role.LISTITEM}


@dataclass(frozen=True, slots=True)
class Picture:
    """What was read from a window's pixels."""

    elements: tuple[Element, ...] = ()
    # Why some or all of it was not read, as a clause.
    gap: str = ""
    is_read: bool = True


@dataclass
class Part:
    window: Window
    tree: Tree
    picture: Picture | None = None

    @property
    def is_bare(self) -> bool:
        """Whether the app publishes nothing of what the window holds."""
        root = self.tree.root
        return root is None or not (root.children or root.value or self.tree.cause or root.parent)

    @property
    def is_read(self) -> bool:
        return self.picture is not None and self.picture.is_read

    @property
    def read(self) -> tuple[Element, ...]:
        return self.picture.elements if self.picture else ()

    def painted_under(self, read: Element) -> Element | None:
        """What the tree has where that was read, if it says nothing of what it shows."""
        assert read.bounds
        under = [each for each in self._in_view if each.visible and each.visible.contains(read.bounds.centre)]
        smallest = min(reversed(under), key=lambda each: each.visible.area if each.visible else 0, default=None)
        if smallest is None or smallest.role not in _PAINTED_ROLES or smallest.value or read.role != Role.TEXT:
            return None
        if smallest.role == Role.IMG and smallest.visible and max(smallest.visible.size) <= _ICON * self.tree.scale:
            return None
        named = (each for each in (*under, *smallest.children) if each.role not in _PAINTED_ROLES)
        return None if any(read.name in each.name for each in named) else smallest

    @cached_property
    def _in_view(self) -> list[Element]:
        return [each for each in self.tree.walk() if each.visible]

    @cached_property
    def shown(self) -> Shown | None:
        return self._shape()

    def _shape(self) -> Shown | None:
        shown = self._published()
        if shown is None and self.read:
            role = {"window": Role.WINDOW, "dialog": Role.DIALOG, "popup": Role.MENU}[self.window.kind]
            area = self.window.bounds
            shown = shape(Element(None, role, self.window.title, bounds=area, visible=area))
        holders = {id(each.element): each for each in shown.walk()} if shown and self.read else {}
        for element in self.read if shown else ():
            under = None if self.is_bare else self.painted_under(element)
            lineage = under.lineage() if under else ()
            holder = next((holders[id(each)] for each in lineage if id(each) in holders), shown)
            assert holder
            holder.children.append(shape(element))
        return shown

    def _published(self) -> Shown | None:
        if self.tree.root is None:
            return None
        shown = shape(self.tree.root)
        if self.tree.root.parent is None and shown.role in (Role.GENERIC, Role.GROUP, Role.WINDOW, Role.ALERT):
            shown.role = Role.WINDOW if self.window.kind == "window" else Role.DIALOG
            shown.name = shown.name or self.window.title
            if self.window.kind == "popup" and len(shown.children) == 1:
                return shown.children[0]
        return shown

    @cached_property
    def rows(self) -> list[Row]:
        return to_rows(self.shown, self.window.id) if self.shown else []

    async def make_rows_in_thread(self) -> None:
        """For a tree with all that is out of view. Its rows can take a second, which the guard takes for a stall."""
        # Not through the properties: in Python 3.11 each has one lock for all instances.
        self.shown = shown = await asyncio.to_thread(self._shape)
        self.rows = await asyncio.to_thread(to_rows, shown, self.window.id) if shown else []


@dataclass
class Scene:
    # The first part is the window that was named, or the one that a named popup came from.
    parts: list[Part]
    popups: list[Window]

    @property
    def main(self) -> Part:
        return self.parts[0]

    @property
    def rows(self) -> list[Row]:
        return [row for part in self.parts for row in part.rows]

    @property
    def is_read(self) -> bool:
        """Whether some of it was read from pixels."""
        return any(each.is_read for each in self.parts)

    @property
    def has_more_out_of_view(self) -> bool:
        return any(element.scrolled_away for _, element in self.elements())

    @property
    def is_mostly_painted(self) -> bool:
        """Whether a third of the window is one area that says nothing of what it shows."""
        blank = (each for each in self.main.tree.walk() if each.role in _BLANK_ROLES and not each.children)
        return any(each.visible and 3 * each.visible.area > self.main.window.bounds.area for each in blank)

    def elements(self) -> Iterator[tuple[Window, Element]]:
        return ((part.window, element) for part in self.parts for element in chain(part.tree.walk(), part.read))

    def shown(self) -> Iterator[tuple[Window, Shown]]:
        return ((part.window, shown) for part in self.parts if part.shown for shown in part.shown.walk())

    def find(self, handle: Hashable) -> Element | None:
        return next((element for _, element in self.elements() if element.handle == handle), None)

    def focused(self) -> list[Element]:
        """Outermost first: a document and a field in it may both claim the focus."""
        return [element for _, element in self.elements() if State.FOCUSED in element.states]

    def at(self, window: Window, point: Point) -> Element | None:
        """The smallest element under a point of the window."""
        under = [
            (element.visible.area, -index, element)
            for index, (holder, element) in enumerate(self.elements())
            if element.visible and element.visible.contains(point) and self.surface_of(holder, element).id == window.id
        ]
        if under:
            return min(under, key=lambda each: each[:2])[2]
        # An item of a menu is as wide as the menu, and its label is not.
        items = (each for part in self.parts if part.window.id == window.id for each in part.read)
        near = (e for e in items if e.bounds and abs(e.bounds.centre.y - point.y) <= e.bounds.height)
        return next(near, None) if window.kind == "popup" else None

    def surface_of(self, window: Window, element: Element) -> Window:
        """The window that draws the element. An open menu is in its window's tree, but in a popup of its own."""
        inside = list(element.lineage())[0 if element.role in (Role.MENU, Role.DIALOG) else 1 :]
        if window.kind != "popup" and self.popups and element.bounds and any(map(_opens_popup, inside)):
            centre = (element.visible or element.bounds).centre
            return next((each for each in self.popups if each.bounds.contains(centre)), window)
        return window

    def is_in_unlisted_popup(self, element: Element) -> bool:
        """Whether it is in a menu that has no window of its own, and so no known place."""
        owners = [each.role for each in list(element.lineage())[1:] if _opens_popup(each)]
        return (
            self.main.tree.holds_popups and bool(owners) and (owners, element.role) != ([Role.COMBOBOX], Role.TEXTBOX)
        )

    def open_popups(self) -> int:
        unlisted = (each for _, each in self.elements() if each.visible and each.role in _ENTRY_ROLES)
        return len(self.popups) or any(map(self.is_in_unlisted_popup, unlisted))

    def popup_rows(self) -> list[Row]:
        """Only what the open popups show."""
        rows = [row for part in self.parts[1:] if part.window.kind == "popup" for row in part.rows]
        pending = [self.main.shown] if self.main.shown else []
        while pending:
            shown = pending.pop()
            if any(self.surface_of(self.main.window, each.element).kind == "popup" for each in shown.children):
                rows += to_rows(shown, self.main.window.id)
            else:
                pending += reversed(shown.children)
        return rows


@dataclass(slots=True)
class Baseline:
    """How things stood before an input, and what may follow from it."""

    scene: Scene
    windows: Sequence[Window]
    busy_threads: Set[int]
    # Only where the tree cannot show the effect.
    pixels: Image | None = None
    # How much longer than usual the tree must hold still to count as settled.
    calm_seconds: float = 0
    # Something was pressed, so a focus that moves is not yet its effect; and a window may open or close for so long.
    is_command: bool = False
    window_seconds: float = 0
    stillness: Stillness = "unknown"
    # The action has said for itself what came of it.
    is_explained: bool = False
    # Keys were the last input, and the element that was given the focus for them.
    is_by_keys: bool = False
    receiver: Hashable | None = None
    # By the wall clock, which a page's requests go by.
    taken_at: float = field(default_factory=time.time)


def blocking_dialog(window: Window, windows: Sequence[Window]) -> Window | None:
    """The modal dialog that takes the window's input, following dialogs over dialogs."""
    chain = [window]
    while dialog := next((each for each in windows if each not in chain and _blocks(each, chain[-1])), None):
        chain.append(dialog)
    return chain[-1] if len(chain) > 1 else None


def owner_of(popup: Window, windows: Sequence[Window]) -> Window | None:
    managed = [each for each in windows if each.pid == popup.pid and each.kind != "popup"]
    by_id = {each.id: each for each in windows}
    owner = popup
    for _ in windows:
        owner = by_id.get(owner.owner_id or 0, owner) if owner.kind == "popup" else owner
    if owner in managed:
        return owner
    return next((each for each in managed if each.bounds.intersection(popup.bounds)), managed[0] if managed else None)


def owning_pids(window: Window, windows: Sequence[Window]) -> set[int]:
    """The processes of the windows that it belongs to. A plug-in or a portal shows its dialogs from another one."""
    by_id, owners = {each.id: each for each in windows}, [window]
    while (owner := by_id.get(owners[-1].owner_id or 0)) and owner not in owners:
        owners.append(owner)
    return {each.pid for each in owners[1:]}


def _blocks(dialog: Window, window: Window) -> bool:
    is_app_wide = dialog.owner_id is None and dialog.pid == window.pid and not window.modal
    return dialog.modal and not dialog.minimized and (dialog.owner_id == window.id or is_app_wide)


def _opens_popup(element: Element) -> bool:
    return element.role in _POPUP_ROLES and element.parent is not None
