"""Reads a tree one level at a time, so that a level costs three round trips however wide it is."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from deskhand.model import limits
from deskhand.model.apps import Window
from deskhand.model.elements import (
    COLLECTION_ROLES,
    CONTROL_ROLES,
    MENU_ITEM_ROLES,
    NUMBER_ROLES,
    PRESSABLE_ROLES,
    Draft,
    Element,
    Role,
    State,
    Tree,
)
from deskhand.model.geometry import Point, Rect
from deskhand.platforms.atspi import calls, children, details, flows, padding, stacks, vocabulary
from deskhand.platforms.atspi.errors import asleep
from deskhand.platforms.atspi.link import Asker, Call, Ref
from deskhand.platforms.atspi.nodes import Handle, Node, Placement, extents_call
from deskhand.platforms.atspi.quirks import quirks_of
from deskhand.platforms.atspi.unlisted import Unlisted, put_in_cell, widgets_in

_WALK_SECONDS = 20
_FEW_AWAY = 3
_NODES_PER_TURN = 2000
_ACCESSIBLE = "org.a11y.atspi.Accessible"
_NAME, _CHILD_COUNT = (_ACCESSIBLE, "Name"), (_ACCESSIBLE, "ChildCount")
_LEAF_ROLES = NUMBER_ROLES | {Role.TEXT, Role.SEPARATOR, Role.IMG}
_SELDOM_PARENTS = _LEAF_ROLES | PRESSABLE_ROLES | {Role.TEXTBOX}
_HIDES_CHILDREN = frozenset({Role.MENU, Role.MENUITEM, Role.COMBOBOX, Role.TAB, Role.TABLIST})
_MAY_HOLD_POPUP = frozenset({Role.MENUITEM, Role.COMBOBOX, Role.BUTTON})
_BLOCKS = frozenset({Role.GENERIC, Role.GROUP, Role.PARAGRAPH, Role.ARTICLE, Role.BLOCKQUOTE, Role.REGION})
_CONTAINERS = (Role.GENERIC, Role.GROUP)
_NEEDS_AREA = CONTROL_ROLES | {Role.MENUBAR, Role.DOCUMENT, Role.SCROLLBAR, Role.TEXT, Role.IMG}


class Walk:
    def __init__(
        self,
        bus: Asker,
        generation: int,
        window: Window,
        offscreen: bool = False,
        popups: Sequence[Window] = (),
        unlisted: Unlisted | None = None,
    ) -> None:
        self._bus = bus
        self._generation = generation
        self._window = window
        self._quirks = quirks_of(window.app.toolkit)
        self._offscreen = offscreen
        self._popups = popups
        self._unlisted = unlisted if self._quirks.unlisted_widgets else None
        # Whether it met a view that may hold unlisted widgets.
        self.has_views = False
        self._seen: set[Ref] = set()
        self._is_old_gtk: dict[str, bool] = {}
        self._nodes: list[Node] = []
        self._tables: list[Node] = []
        self._away: list[Node] = []
        # All that were asked about, kept or not.
        self.described: list[Node] = []
        self._deadline = time.monotonic() + _WALK_SECONDS

    async def whole_window(self, frame: Node) -> Tree:
        tree = await self.tree(frame)
        if tree.root and not tree.root.children and self._quirks.empty_frames:
            return asleep()
        return tree

    async def tree(self, root: Node) -> Tree:
        """The element with what lies below it."""
        await self._descend(await self._describe([root], keep_hidden=True))
        await self._uncount_collapsed()
        if self._quirks.stale_pages:
            self._drop(await stacks.hidden_pages(self._bus, self._nodes, self._quirks))
        if self._quirks.focus_proxies:
            _drop_borrowed_focus(self._nodes)
        overlays = await self._read_unlisted(self._unlisted) if self._unlisted else []
        if self._quirks.shared_menu_items:
            # The list grows meanwhile, by the submenus of those items.
            for menu in (node for node in self._nodes if node.element.role == Role.MENU and node.element.visible):
                await self._add_shared_items(menu)
        if self._quirks.partial_documents:
            for document in [node for node in self._nodes if node.role_number == vocabulary.DOCUMENT_TEXT]:
                await self._extend(document)
        await details.fill(self._bus, self._nodes, self._quirks)
        for table in self._tables:
            if not self._offscreen:
                _drop_hidden_columns(table)
            _group_rows(table)
        for holder, widget in overlays:
            put_in_cell(holder, widget)
        if not self._nodes:
            return Tree(None, "it closed while it was being read")
        return Tree(root.element.freeze(), scale=root.placement.scale, holds_popups=root.placement.follows_window)

    async def flat(self, nodes: list[Node], parent: Element | None = None) -> list[Element]:
        """Those of the nodes that exist, hidden or not, without their children."""
        await details.fill(self._bus, await self._describe(nodes, keep_hidden=True), self._quirks)
        return [node.element.freeze(parent) for node in self._nodes]

    async def _descend(self, level: list[Node]) -> None:
        while level:
            level = await self._describe(self._within_limits(await self._children(level)))

    def _drop(self, branches: list[Node]) -> None:
        for node in branches:
            assert node.parent
            place = next(at for at, each in enumerate(node.parent.element.children) if each is node.element)
            del node.parent.element.children[place], node.parent.child_indexes[place]
        if branches:
            self._nodes = [node for node in self._nodes if not any(each in branches for each in node.lineage())]

    async def _uncount_collapsed(self) -> None:
        """A row that was never given room passes for scrolled away. Only a few are worth asking about."""
        few = [node for node in self._away if node.parent and node.parent.element.scrolled_away <= _FEW_AWAY]
        answers = await self._bus.many([extents_call(node.ref, self._quirks) for node in few])
        for node, extents in zip(few, answers, strict=True):
            if node.parent and extents and list(extents[2:]) == [1, 1]:
                node.parent.element.scrolled_away -= 1

    async def _read_unlisted(self, unlisted: Unlisted) -> list[tuple[Draft, Draft]]:
        """Each widget that lies over a view, after that view. They are not yet among its children."""
        unlisted.meet(self._seen)
        views = [node for node in self._nodes if node.element.role in COLLECTION_ROLES and node.element.visible]
        if not views:
            return []
        self.has_views = True
        await unlisted.catch_up()
        found = []
        for view in views:
            # A view that is drawn on a canvas leaves the widgets to its container.
            is_alone = view.parent is not None and view.parent.child_count == 1 and view.parent.depth > 0
            holders = [view.ref, *([view.parent.ref] if view.parent and is_alone else [])]
            # It stands in for the view, so that nothing here counts as a row of it.
            stand_in = Node(view.ref, None, view.placement, depth=view.depth, clip=view.element.visible)
            level = [stand_in.child(ref) for each in holders for ref in unlisted.inside(each, self._seen)]
            await self._descend(await self._describe(self._within_limits(level)))
            unlisted.forget(node.ref for node in level if node.state & vocabulary.DEFUNCT)
            found += [(view.element, widget) for widget in widgets_in(stand_in.element)]
        return found

    async def _add_shared_items(self, menu: Node) -> None:
        element, count = menu.element, menu.child_count or 0
        if len(element.children) >= count:
            return
        places = await children.places_by_point(self._bus, menu, self._quirks)
        kept = {node.ref for node in self._nodes if node.parent is menu}
        shared = await self._describe([menu.child(ref) for ref in places if ref not in kept], keep_hidden=True)
        await self._descend(shared)
        for node in shared:
            node.element.bounds = node.element.visible = places[node.ref]
            node.element.states -= {State.HIDDEN}
        element.children.sort(key=lambda each: each.bounds.y if each.bounds else 0)
        element.withheld = count - len({node.ref for node in self.described if node.parent is menu})

    async def _extend(self, document: Node) -> None:
        """Adds the paragraphs that are out of view, or notes that there may be some."""
        await flows.place(self._bus, document, self._nodes, self._quirks)
        element, body = document.element, flows.body_of(document, self._nodes)
        if not (body and self._offscreen):
            element.scrolled_away += not self._offscreen
            return
        flow, is_whole = await flows.whole_flow(self._bus, next(iter(body)))
        added = await self._describe([document.child(ref) for ref in flow if ref not in body], keep_hidden=True)
        body |= {node.ref: node for node in added}
        in_order = dict.fromkeys(body[ref].element for ref in flow if ref in body)
        element.children = [*in_order, *(each for each in element.children if each not in in_order)]
        if is_whole:
            element.states = element.states - {State.PARTIAL} | {State.BODY_ONLY}

    def _within_limits(self, level: list[Node]) -> list[Node]:
        fresh = []
        for node in level:
            if node.ref not in self._seen:
                self._seen.add(node.ref)
                fresh.append(node)
            elif node.parent and any(each.ref == node.ref for each in node.parent.lineage()):
                node.parent.element.repeats += 1
        room = max(0, limits.TREE_NODES - len(self._nodes))
        if fresh and (fresh[0].depth > limits.TREE_DEPTH or time.monotonic() > self._deadline):
            room = 0
        for node in fresh[room:]:
            assert node.parent
            node.parent.element.unread += 1
        return fresh[:room]

    async def _describe(self, level: list[Node], keep_hidden: bool = False) -> list[Node]:
        self.described += level
        states = await self._bus.many([Call(node.ref, _ACCESSIBLE, "GetState") for node in level])
        for node, words in zip(level, states, strict=True):
            node.state = vocabulary.state_bits(words)
            self._seen.add(node.ref)
        alive = [node for node in level if not node.state & vocabulary.DEFUNCT]
        wanted = alive if keep_hidden else [node for node in alive if self._may_show(node)]
        roles = await self._bus.many([Call(node.ref, _ACCESSIBLE, "GetRole") for node in wanted])
        for node, role in zip(wanted, roles, strict=True):
            node.role_number = role or 0
        # Mere layout needs neither a name nor a place, and is a third of a GTK3 window.
        telling = [node for node in wanted if node.role_number not in self._quirks.layout_roles or not node.depth]
        asked = [
            call
            for node in telling
            for call in (Call(node.ref, calls.PROPERTIES, "Get", "ss", _NAME), extents_call(node.ref, self._quirks))
        ]
        holders = [node for node in wanted if vocabulary.ROLES.get(node.role_number) not in _SELDOM_PARENTS]
        answers = await self._bus.many([*asked, *(_count_call(node) for node in holders)])
        answers, counts = answers[: len(asked)], answers[len(asked) :]
        for node, count in zip(holders, counts, strict=True):
            node.child_count = _to_count(count)
        facts = dict(zip(telling, zip(answers[::2], answers[1::2], strict=True), strict=True))
        if self._quirks.omits_padding and wanted and not await self._is_old(wanted[0].ref):
            padding.add({node: Rect(*extents) for node, (_, extents) in facts.items() if extents})
        kept = []
        for number, node in enumerate(wanted, 1):
            # A level may hold a whole list, and other calls must not wait for it.
            if number % _NODES_PER_TURN == 0:
                await asyncio.sleep(0)
            name, extents = facts.get(node, ("", None))
            self._identify(node, node.role_number, name or "")
            if self._locate(node, extents) or keep_hidden:
                self._attach(node)
                kept.append(node)
        self._nodes += kept
        return kept

    async def _is_old(self, ref: Ref) -> bool:
        if ref.bus not in self._is_old_gtk:
            self._is_old_gtk[ref.bus] = await stacks.is_old(self._bus, ref)
        return self._is_old_gtk[ref.bus]

    def _is_showing(self, node: Node) -> bool:
        return bool(node.state & (vocabulary.VISIBLE if self._quirks.no_showing_state else vocabulary.SHOWING))

    def _may_show(self, node: Node) -> bool:
        """Whether it shows, or is only scrolled away and that is wanted too."""
        if self._is_showing(node):
            return True
        assert node.parent
        parent = node.parent.element
        if self._is_in_text(node) and parent.role != Role.TABLE:
            return True
        # Qt calls the rows that are out of view invisible.
        in_rows = (
            parent.role in COLLECTION_ROLES | {Role.CELL} and not node.in_web and not self._quirks.no_showing_state
        )
        if parent.role in _HIDES_CHILDREN or not (in_rows or (node.in_scroller and node.state & vocabulary.VISIBLE)):
            return False
        # A GTK3 viewport stops claiming to show once it has scrolled a page. The other children are idle scroll bars.
        if node.parent.role_number == vocabulary.SCROLL_PANE and not node.in_web:
            return node.index == 0
        # GTK3 lists the headers of a table that shows none.
        is_header = node.parent in self._tables and not node.index
        if not (self._offscreen or is_header):
            parent.scrolled_away += 1
            self._away.append(node)
        return self._offscreen

    def _is_in_text(self, node: Node) -> bool:
        """There, what is listed is in view, whatever it says of itself: see `flows.place`."""
        is_document = (each.role_number == vocabulary.DOCUMENT_TEXT for each in node.lineage() if each is not node)
        return self._quirks.partial_documents and any(is_document)

    def _identify(self, node: Node, number: int, name: str) -> None:
        element = node.element
        node.in_web = node.in_web or number == vocabulary.DOCUMENT_WEB
        if number == vocabulary.DOCUMENT_WEB and self._quirks.unscaled_pages and not node.placement.follows_window:
            node.placement = Placement()
        element.role = vocabulary.ROLES.get(number, Role.GENERIC)
        element.states = vocabulary.state_names(node.state)
        if node.in_web:
            element.states |= {State.WEB}
        if self._quirks.read_only_is_not_enabled and {State.READONLY, State.FOCUSABLE} <= element.states:
            element.states -= {State.DISABLED}
        if self._quirks.stale_menus and element.role in MENU_ITEM_ROLES | {Role.MENU} and not self._popups:
            element.states |= {State.STALE}
        if self._quirks.focused_tabs and element.role == Role.TAB and State.FOCUSED in element.states:
            element.states |= {State.SELECTED}
            if node.parent and State.FOCUSED not in node.parent.element.states:
                element.states -= {State.FOCUSED}
        if number == vocabulary.PASSWORD_TEXT:
            element.states |= {State.PASSWORD}
        elif number == vocabulary.TOGGLE_BUTTON or (element.role == Role.BUTTON and State.CHECKED in element.states):
            element.states = element.states - {State.CHECKED} | {
                State.TOGGLE,
                *[State.PRESSED] * (State.CHECKED in element.states),
            }
        elif element.role == Role.TABLE and node.parent and node.parent.role_number == vocabulary.DOCUMENT_SPREADSHEET:
            element.states |= {State.SHEET, State.PARTIAL}
        elif number == vocabulary.DOCUMENT_TEXT and self._quirks.partial_documents:
            element.states |= {State.PARTIAL}
        elif number == vocabulary.DATE_EDITOR:
            element.details["type"] = "date"
        elif number == vocabulary.CALENDAR:
            element.details["type"] = "calendar"
        elif number == vocabulary.ICON and State.SELECTABLE in element.states:
            element.role = Role.OPTION
        elif number == vocabulary.FILE_CHOOSER and node.depth:
            element.role, name = Role.GROUP, ""
        elif element.role == Role.WINDOW and node.depth:
            # Qt calls any widget with a border a frame, such as a calculator's display.
            element.role, element.states = Role.GROUP, element.states | {State.FRAMED}
        elif element.role in _BLOCKS and {State.WEB, State.EDITABLE, State.FOCUSABLE} <= element.states:
            # Only the outermost element of a rich text editor takes the focus.
            element.role, element.states = Role.TEXTBOX, element.states | {State.MULTILINE}
        elif number == vocabulary.LABEL and node.in_web:
            element.role, name = Role.GENERIC, ""
        elif (
            element.role == Role.MENU
            and node.parent
            and node.parent.element.role in (Role.MENU, Role.MENUBAR, Role.MENUITEM)
        ):
            is_item = State.SELECTABLE in element.states or self._quirks.menus_are_items
            element.role, element.states = (
                (Role.MENUITEM, element.states | {State.HASPOPUP}) if is_item else (Role.MENU, element.states)
            )
        if self._quirks.class_names:
            name = name.strip()
            if name.endswith("Popover") and " " not in name and element.role in (Role.GENERIC, Role.GROUP):
                element.role = Role.DIALOG
            # A notebook names every tab alike, and the label is inside.
            if (element.role, name) in ((Role.TAB, "Tab"), (Role.TABLIST, "Tab list")):
                name = ""
            if element.role != "text" or name.startswith("Gtk"):
                name = vocabulary.without_class_name(name, is_label=element.role in PRESSABLE_ROLES)
        element.name = name if element.role == Role.TEXT else name.strip()

    def _locate(self, node: Node, extents: Any) -> bool:
        """Works out where it is, and whether it is worth keeping."""
        element, parent = node.element, node.parent
        if not self._is_showing(node) and self._is_in_text(node):
            return True
        bounds = node.placement.to_screen(extents)
        if bounds and (true := self._true_place(node, bounds)):
            shift = node.placement.shift
            moved = Point(shift.x + true.x - bounds.x, shift.y + true.y - bounds.y)
            node.placement = node.placement._replace(shift=moved)
            bounds = node.placement.to_screen(extents)
        element.bounds = bounds
        floats = element.role in (Role.MENU, Role.DIALOG) or (
            parent and parent.element.role in (Role.COMBOBOX, Role.MENUITEM)
        )
        if floats:
            node.clip, node.in_scroller = None, False
        is_open = any(self._is_list_in(each, bounds) for each in self._popups) or (
            node.placement.follows_window and parent and State.EXPANDED in parent.element.states
        )
        if floats and element.role in (Role.LIST, Role.LISTBOX) and not is_open and not node.in_web:
            return False
        # GTK3 may call a cell showing that has no place.
        if bounds is None and parent and parent in self._tables and element.role == Role.CELL and not self._offscreen:
            parent.element.scrolled_away += 1
            return False
        if not (bounds and bounds.width and bounds.height):
            # A line break has no width.
            if not self._is_showing(node) or (element.role == Role.TEXT and element.name.isspace()):
                return True
            return not (
                (bounds or self._quirks.no_showing_state) and element.role in _NEEDS_AREA and element.role != Role.TAB
            )
        visible = bounds.intersection(node.clip) if node.clip else bounds
        element.visible = visible if self._is_showing(node) else None
        # Qt puts a dock that is behind another's tab outside the window, where no scrolling leads.
        if visible is None and node.depth == 1 and parent and parent.element.role == Role.WINDOW and not node.in_web:
            return False
        if visible is None and parent and not self._offscreen and not (node.in_web and element.role == Role.GENERIC):
            parent.element.scrolled_away += element.role not in (Role.SCROLLBAR, Role.SEPARATOR)
            return False
        scrolls = node.role_number == vocabulary.SCROLL_PANE or element.role == Role.DOCUMENT
        scrolls = scrolls or (node.in_web and element.role == Role.LISTBOX)
        is_cut = self._quirks.no_showing_state or (self._quirks.clips_children and element.role in _CONTAINERS)
        if scrolls or (not node.in_web and (is_cut or element.role in COLLECTION_ROLES)):
            node.clip = visible or node.clip
        node.in_scroller = node.in_scroller or scrolls
        return True

    def _is_list_in(self, popup: Window, bounds: Rect | None) -> bool:
        shared = bounds and popup.bounds.intersection(bounds)
        return not self._quirks.showing_combo_lists or bool(shared and 2 * shared.area > popup.bounds.area)

    def _true_place(self, node: Node, bounds: Rect) -> Rect | None:
        """Where a misplaced branch really is, told by something of the same size whose place is known."""
        known: list[Rect] = []
        if self._quirks.shifted_subtrees and node.parent and node.parent.element.bounds:
            known = [node.parent.element.bounds]
        elif self._quirks.misplaced_popovers and node.element.role in (Role.MENU, Role.DIALOG) and node.depth:
            # The popup may be taller by a margin at the top.
            popup = min((each.bounds for each in self._popups), key=lambda each: _misfit(each, bounds), default=None)
            return popup and Rect(popup.x, popup.bottom - bounds.height, *bounds.size)
        return next((each for each in known if _misfit(each, bounds) <= 2), None)

    def _attach(self, node: Node) -> None:
        named_by = node.parent.ref if node.cell and node.parent else node.ref
        origin = Point(self._window.bounds.x, self._window.bounds.y)
        node.element.handle = Handle(
            named_by,
            self._generation,
            node.cell,
            node.placement,
            origin,
            node.in_web,
            State.SHEET in node.element.states,
        )
        if node.parent:
            node.parent.element.children.append(node.element)
            node.parent.child_indexes.append(node.index)

    def _is_leaf(self, node: Node) -> bool:
        element = node.element
        if node.cell or State.PASSWORD in element.states:
            return True
        if self._popups and not node.in_web and element.role != Role.TEXT:
            return False
        # Nothing says whether a Wayland app has a menu open.
        if node.placement.follows_window and not node.in_web and element.role in _MAY_HOLD_POPUP:
            return False
        if element.role == Role.COMBOBOX and node.in_web:
            return State.EXPANDED not in element.states
        # An expander is a button that holds what it shows.
        if State.EXPANDED in element.states and not node.in_web:
            return False
        if element.role == Role.TEXTBOX:
            return not (node.in_web and State.MULTILINE in element.states)
        return element.role in _LEAF_ROLES or (element.role in PRESSABLE_ROLES - {Role.LINK} and bool(element.name))

    async def _children(self, level: list[Node]) -> list[Node]:
        parents = [node for node in level if not self._is_leaf(node)]
        uncounted = [node for node in parents if node.child_count is None]
        for node, count in zip(uncounted, await self._bus.many(list(map(_count_call, uncounted))), strict=True):
            node.child_count = _to_count(count)
        big = [
            node
            for node in parents
            if node.element.role in COLLECTION_ROLES or (node.child_count or 0) > children.MOST_LISTED
        ]
        picked = dict(zip(big, await asyncio.gather(*map(self._pick, big)), strict=True))
        plain = [node for node in parents if picked.get(node) is None and node.child_count]
        listed = await self._bus.many([Call(node.ref, _ACCESSIBLE, "GetChildren") for node in plain])
        for node, pairs in zip(plain, listed, strict=True):
            picked[node] = [node.child(ref, index) for index, ref in enumerate(calls.to_refs(pairs))]
        return [child for node in parents for child in picked.get(node) or ()]

    async def _pick(self, node: Node) -> list[Node] | None:
        """None where the children are few enough to ask for all at once."""
        count, is_collection = node.child_count or 0, node.element.role in COLLECTION_ROLES
        if is_collection and not node.in_web and not self._quirks.no_showing_state:
            cells = await children.table_cells(self._bus, node, self._quirks, self._offscreen)
            if cells is not None:
                self._tables.append(node)
                return cells
        if is_collection and not node.in_web and 0 < self._quirks.recycled_rows <= count:
            node.element.states |= {State.PARTIAL}
        if not self._offscreen and (in_view := await children.items_in_view(self._bus, node, self._quirks, count)):
            return in_view
        return await children.at_indexes(self._bus, node, range(count)) if count > children.MOST_LISTED else None


def _to_count(answer: Any) -> int:
    """An object that does not say may have children all the same."""
    return answer if isinstance(answer, int) else 1


def _count_call(node: Node) -> Call:
    return Call(node.ref, calls.PROPERTIES, "Get", "ss", _CHILD_COUNT)


def _drop_borrowed_focus(nodes: list[Node]) -> None:
    focused = [node.element for node in nodes if State.FOCUSED in node.element.states]
    if any(each.role == Role.TEXTBOX for each in focused):
        for each in focused:
            each.states -= {State.FOCUSED} if each.role == Role.BUTTON else set()


def _misfit(one: Rect, other: Rect) -> int:
    return abs(one.width - other.width) + abs(one.height - other.height)


def _drop_hidden_columns(table: Node) -> None:
    """Such a column has a header of no width, and cells that pass for scrolled away."""
    element = table.element
    for place, child in reversed(list(enumerate(element.children))):
        if child.role == Role.COLUMNHEADER and child.bounds and not child.bounds.width:
            del element.children[place], table.child_indexes[place]
            element.scrolled_away = max(0, element.scrolled_away - table.row_count)


def _group_rows(table: Node) -> None:
    """A native table lists its cells flat. Rows say which belong together."""
    cells = zip(table.child_indexes, table.element.children, strict=True)
    rows = [[cell for _, cell in row] for _, row in groupby(cells, key=lambda each: each[0])]
    if len(rows) < 2 or all(len(row) == 1 for row in rows):
        return
    table.element.children = [Draft(None, Role.ROW, visible=row[0].visible, children=row) for row in rows]
