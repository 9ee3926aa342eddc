"""An option of a combo box, and several of a list."""

from __future__ import annotations

import json
import operator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from deskhand.engine.actions import aiming, clicking
from deskhand.engine.actions.action import READ_BACK_SECONDS, Act
from deskhand.engine.actions.setting import committing, fields
from deskhand.engine.actions.setting.replies import bad_value, note_reading, note_text_only
from deskhand.engine.session import texts
from deskhand.engine.session.finding import Found
from deskhand.engine.tree.rows import label_of, shape
from deskhand.engine.tree.scenes import Scene
from deskhand.model.debug import ignoring_codes
from deskhand.model.elements import Element, Role, State
from deskhand.model.errors import DeskhandError, quote
from deskhand.model.gestures import Need, Route
from deskhand.model.keys import COMMAND, Chord

# On a busy machine Firefox takes seconds over its first list, and is silent for some of them.
_OPEN_SECONDS = 10.0
_OPTION_ROLES = (Role.OPTION, Role.MENUITEM, Role.LISTITEM, Role.MENUITEMRADIO, Role.CELL)


async def set_option(act: Act, value: str) -> None:
    window, element = found = act.named
    accessibility, way = act.accessibility, act.driver.traits.chooses_option_by
    entry = next((each for each in (*element.children, element) if _is_entry(each)), None)
    if entry and State.WEB in entry.states:
        await _search_and_choose(act, Found(window, entry), value)
        return
    entries = await accessibility.entries(window, element)
    options = [each for each in entries if each.role in _OPTION_ROLES and each.name]
    names = [each.name for each in options]
    if entry and not (value in names and way == "selection"):
        await fields.set_text(act, Found(window, entry), value)
        return
    if not options:
        await _choose_from_popup(act, found, value)
        return
    index = _index_of(value, names)
    _check_enabled(options[index])
    if shape(element).value == names[index]:
        await act.leave_as_it_is()
    elif way == "popup":
        await _choose_from_popup(act, found, names[index])
        return
    else:
        await act.through_accessibility()
        if way == "action":
            await accessibility.perform(window, options[index], "press")
        else:
            await accessibility.select(window, options[index])
    note_reading(act, await act.read_back(lambda now: now.value == names[index]))


async def set_selection(act: Act, value: str) -> None:
    """Leaves exactly the named options of a list selected."""
    window = act.named.window
    options = await _selectable(act)
    if not options:
        raise DeskhandError("unsupported", "This list has nothing that can be selected.", "Use click.")
    names = [each.name or label_of(await act.call.refresh(window, each) or each) for each in options]
    wanted = {options[_index_of(each, names)].handle for each in _several(value, names)}
    for each in options:
        if each.handle in wanted:
            _check_enabled(each)

    async def selected() -> set[object]:
        return {each.handle for each in await _selectable(act) if State.SELECTED in each.states}

    now = await selected()
    # The wanted ones first: in a list of one choice, that unselects the rest.
    for option in sorted(options, key=lambda each: each.handle not in wanted):
        if (option.handle in now) != (option.handle in wanted):
            await _toggle(act, Found(window, option))
            now = await act.call.waits.until("a selection", READ_BACK_SECONDS, selected, partial(operator.ne, now))
    await act.leave_as_it_is()
    act.confirmed = now == wanted
    if not act.confirmed:
        chosen = [quote(name, 60) for each, name in zip(options, names, strict=True) if each.handle in now]
        act.notes.append(f"selected now: {', '.join(chosen[:40]) or 'nothing'}")


def _several(value: str, names: list[str]) -> list[str]:
    if value not in names and value.lstrip().startswith("["):
        with suppress(ValueError):
            if all(isinstance(each, str | int | float) for each in json.loads(value)):
                return list(map(str, json.loads(value)))
            raise bad_value(value, "is not a list of names", 'Give it as ["One", "Two"], or one option on each line.')
    return [each for each in value.splitlines() if each.strip()]


async def _toggle(act: Act, found: Found) -> None:
    act.choose(Need.POINTER)
    # An option that is said to show may lie under the list's border.
    await act.prepare(Route.ACCESSIBILITY)
    shown = await aiming.bring_into_view(act, Found(found.window, replace(found.element, visible=None)))
    aimed = await aiming.aim_at(act, Found(found.window, act.scene.find(shown.handle) or shown))
    await clicking.click_at(act, aimed, modifiers=frozenset({COMMAND}))


async def _selectable(act: Act) -> list[Element]:
    entries = await act.accessibility.entries(*act.named)
    return [each for each in entries if each.role in _OPTION_ROLES and each.states & {State.SELECTABLE, State.DISABLED}]


def _is_entry(element: Element) -> bool:
    return element.role in (Role.TEXTBOX, Role.COMBOBOX) and State.EDITABLE in element.states


def _check_enabled(option: Element) -> None:
    if State.DISABLED in option.states:
        raise DeskhandError("element_disabled", f"The option {quote(option.name)} is disabled.", "Choose another.")


async def _search_and_choose(act: Act, entry: Found, value: str) -> None:
    """In a page, what is typed into a combo box may only be a search among its options."""
    before = act.scene
    await fields.enter(act, entry, value)
    if not (act.confirmed and value):
        return

    async def look() -> Element | None:
        act.scene = await act.look()
        offered = [
            each
            for _, each in act.scene.elements()
            if each.role in (Role.OPTION, Role.LISTITEM) and _is_suggestion(before, entry.element, each)
        ]
        fitting = [each for each in offered if label_of(each).strip().casefold() == value.strip().casefold()]
        return min(fitting, key=lambda each: label_of(each) != value, default=None)

    if (option := await act.call.waits.until("options", READ_BACK_SECONDS, look)) is None:
        note_text_only(act, f"no option has that name, so click one, or {committing.PRESS_RETURN}")
        return
    _check_enabled(option)
    name = label_of(option).strip()
    await clicking.press(act, Found(entry.window, option))

    async def is_chosen() -> bool:
        scene = await act.look()
        field = scene.find(entry.element.handle)
        if field and texts.held_text(field):
            return texts.held_text(field) == name and not scene.find(option.handle)
        return committing.shows_beside(before, scene, entry.element, name)

    act.confirmed = await act.call.waits.until("the choice", READ_BACK_SECONDS, is_chosen)
    if not act.confirmed:
        act.notes.append(f"the option {quote(name)} was clicked, and does not show as chosen")


def _is_suggestion(before: Scene, field: Element, option: Element) -> bool:
    """Another list of the page may have an option of the same name."""
    holder = next((each for each in option.lineage() if each.role == Role.LISTBOX), None)
    earlier = holder and before.find(holder.handle)
    return bool(holder) and (State.EXPANDED in field.states or not (earlier and earlier.children))


async def _choose_from_popup(act: Act, found: Found, value: str) -> None:
    """For a combo box whose options exist only while it is open."""
    suggestions = set[object]()
    if act.scene.popups and State.EXPANDED not in found.element.states and found.window.kind != "popup":
        # Such as a field's suggestions. The press would only close them. A busy app shows them for a while yet.
        act.scene = await committing.close_suggestions(act)
        suggestions = {each.element.handle for each in _open_options(act.scene, found.element)}
    await clicking.press(act, found)

    async def look() -> list[Found]:
        with ignoring_codes("app_not_responding"):
            act.scene = await act.look()
            return [each for each in _open_options(act.scene, found.element) if each.element.handle not in suggestions]
        return []

    options = await act.call.waits.until("options", _OPEN_SECONDS, look)
    # Only now, since it reads a whole page, which would keep a browser too busy to open the list.
    if all(shape(each.element).name != value for each in options):
        act.scene = await act.look(offscreen=True)
        options = _open_options(act.scene, found.element)
    names = [shape(each.element).name for each in options]
    try:
        index = _index_of(value, names)
    except DeskhandError:
        # With no popup to close, Escape would close the dialog.
        if act.scene.open_popups():
            await act.send_keys([Chord("Escape")])
        raise
    await clicking.press(act, options[index])
    note_reading(act, await act.read_back(lambda now: shape(now).value == names[index]))


def _open_options(scene: Scene, box: Element) -> list[Found]:
    return [
        Found(window, each)
        for window, each in scene.elements()
        if scene.popups or scene.is_in_unlisted_popup(each)
        if each.role in _OPTION_ROLES
        and (
            scene.surface_of(window, each).kind == "popup"
            or any(above.handle == box.handle for above in each.lineage())
        )
    ]


def _index_of(value: str, names: list[str]) -> int:
    if value in names:
        return names.index(value)
    close = [index for index, name in enumerate(names) if name.strip().casefold() == value.strip().casefold()]
    if close:
        return close[0]
    if not any(names):
        raise DeskhandError(
            "unsupported",
            "The app does not name these options." if names else "No list of options opened that can be read.",
            "Click it, take a screenshot, and click a point.",
        )
    raise DeskhandError(
        "element_not_found",
        f"There is no option {quote(value)}. The options: {', '.join(quote(each, 60) for each in names[:40])}.",
        "Give one of them.",
    )
