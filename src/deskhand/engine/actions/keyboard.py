"""Typing, pressing keys and selecting text."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Literal

from deskhand.engine.actions import aiming, clicking, clipboard, inserting, ocr_input, ranges, text_entry
from deskhand.engine.actions.action import READ_BACK_SECONDS, Act, acting
from deskhand.engine.session import texts
from deskhand.engine.session.call import Call
from deskhand.engine.session.finding import Found
from deskhand.model.debug import ignoring_codes
from deskhand.model.elements import COLLECTION_ROLES, Element, Role, State
from deskhand.model.errors import DeskhandError, quote, secure_field
from deskhand.model.gestures import PRESS_SECONDS, Need, Route
from deskhand.model.keys import Chord, chords_for_text
from deskhand.model.results import ActionResult
from deskhand.model.targets import Target

_TYPED_SECONDS, _KEY_SECONDS = 0.5, 0.002
# Well under the pause that ends a type-ahead search in a list.
_FIELD_SECONDS = 0.15


async def type_text(call: Call, target: Target, text: str) -> ActionResult:
    chords = chords_for_text(text)
    async with acting(call, target, with_focus=True) as act:
        typed = text.replace("\r\n", "\n").replace("\r", "\n")
        keymap = act.driver.keymap
        is_untypable = act.foreground and keymap is not None and any(map(keymap.lacks, set(chords)))
        is_read = act.found is not None and State.OCR in act.element.states
        if (
            (is_untypable or act.lacks_route(Need.KEYS))
            and not is_read
            and (found := await inserting.field_for(act, typed))
        ):
            await inserting.insert(act, found, typed)
            return await act.finish()
        clipboard.check_keys(call, chords, act.scene)
        act.check_keys(chords)
        field = await _receiver(act, chords)
        may_open = len(chords) > 1 and text[0].isprintable() and _may_open_a_field(act, field)
        if may_open:
            field, chords = await _open_field(act, chords[0]) or field, chords[1:]
        before = await text_entry.text_at_caret(act, field, 0)
        await text_entry.type_chords(act, chords, field)
        if may_open and not before and typed.isprintable() and (late := await _late_field(act)):
            field, before = late, (0, [0, 0], "")
        ends_line = "\n" in typed and not (field and State.MULTILINE in field.states)

        async def has_landed() -> bool:
            after = await text_entry.text_at_caret(act, field, len(typed))
            has_changed = bool(after and before and after[:2] != before[:2])
            act.confirmed = has_changed and after is not None and after[2] == typed
            return act.confirmed or (has_changed and ends_line) or not before

        await call.waits.until("the text", _TYPED_SECONDS + len(typed) * _KEY_SECONDS, has_landed)
        return await act.finish()


def _may_open_a_field(act: Act, focused: Element | None) -> bool:
    """In a list of files, say, the first key opens a search or a path. What comes before that is ready is lost."""
    around = list(focused.lineage()) if focused else []
    if any(each.role in text_entry.TEXT_ROLES or each.states & {State.SHEET, State.WEB} for each in around):
        return False
    is_dialog = act.window.kind == "dialog" and act.scene.main.tree.root is not None
    return is_dialog or any(each.role in COLLECTION_ROLES for each in around)


async def _open_field(act: Act, first: Chord) -> Element | None:
    async def look() -> Element | None:
        field = text_entry.focused_field(act, await act.look(with_focus=True), [first])
        return field if field and field.role in text_entry.TEXT_ROLES else None

    await act.send_keys([first])
    return await act.call.waits.until("a field", _FIELD_SECONDS, look)


async def _late_field(act: Act) -> Element | None:
    """A busy app shows the field only while the rest is typed."""
    known = {each.handle for _, each in act.scene.elements()}
    # A key may close the app, or keep it busy. The observation says so.
    with ignoring_codes("window_not_found", "app_not_responding"):
        focused = (await act.look(with_focus=True)).focused()
        return next((each for each in focused if each.role == Role.TEXTBOX and each.handle not in known), None)
    return None


async def press_key(call: Call, target: Target, chord: Chord, hold_s: float, repeat: int) -> ActionResult:
    async with acting(call, target, with_focus=True) as act:
        clipboard.check_keys(call, [chord], act.scene)
        act.check_keys([chord])
        act.driver.input.check_sendable(act.window, act.choose(Need.KEYS), chord)
        field = await _receiver(act, [chord])
        before = await text_entry.text_at_caret(act, field, 0)
        watch_pixels = text_entry.is_painted(field)
        if chord.key in ("Return", "KP_Enter"):
            await text_entry.let_path_be_checked(act, field)
        call.desk.caret_placed_in = (act.window.id, field.handle) if field else None
        for done in range(repeat):
            if done:
                await _check_next_press(act, chord, done)
            if field and State.PASSWORD in field.states and chord.modifiers <= {"shift"}:
                call.desk.passwords.add_key(field.handle, chord.key.title() if chord.modifiers else chord.key)
            await act.send_keys([chord], watch_pixels, hold_s=hold_s or PRESS_SECONDS)
        result = await act.finish()
        # The tree does not show the caret.
        after = before and result.effect == "unknown" and await text_entry.text_at_caret(act, field, 0)
        if after and after != before:
            result.effect = "changed"
            result.notes.append(f"the selection is now characters {after[1][0]} to {after[1][1]}")
        return result


async def _check_next_press(act: Act, chord: Chord, done: int) -> None:
    """The last one may have opened a dialog, or moved on to a password field or a menu's Paste."""
    await asyncio.sleep(PRESS_SECONDS)
    has_password = any(State.PASSWORD in each.states for _, each in act.scene.elements())
    try:
        if has_password or chord.modifiers or chord.key in ("Return", "KP_Enter", " ") or act.scene.popups:
            scene = await act.look(with_focus=True)
            if len(scene.parts) > len(act.scene.parts):
                raise DeskhandError("element_disabled", "A dialog or a menu opened.", "Read the window, and go on.")
            clipboard.check_keys(act.call, [chord], scene)
            text_entry.focused_field(act, scene, [chord])
    except DeskhandError as error:
        raise DeskhandError(error.code, f"It stopped after press {done}. {error.message}", error.hint) from None


async def select_text(
    call: Call,
    target: Target,
    text: str,
    prefix: str,
    suffix: str,
    selection: Literal["text", "cursor_before", "cursor_after"],
) -> ActionResult:
    async with acting(call, target, with_focus=True) as act:
        if State.PASSWORD in act.element.states:
            raise secure_field()
        ocr_input.refuse(act, "select_text")
        window = act.named.window
        holder, index = await texts.locate(call, act.named, text, prefix, suffix)
        start, end = await texts.offsets(call, Found(window, holder), index, index + len(text))
        span = {"text": [start, end], "cursor_before": [start, start], "cursor_after": [end, end]}[selection]
        if State.EDITABLE in holder.states and not act.lacks_route(Need.KEYS):
            # In a page, only the editor as a whole takes the focus.
            is_part = State.WEB in holder.states and State.FOCUSABLE not in holder.states
            await give_focus(act, act.named if is_part else Found(window, holder))
        await act.through_accessibility()
        act.confirmed = await _select(act, Found(window, holder), span)
        call.desk.caret_placed_in = window.id, holder.handle
        if selection == "text" and act.driver.traits.drops_selections:
            act.notes.append("on this desktop it holds for type_text and foreground input, but maybe not for menus")
        return await act.finish()


async def give_focus(act: Act, found: Found, place_caret: bool = True, for_keys: bool = True) -> None:
    """Makes the element the one that keys go to, or raises before any are sent."""
    window, element = found
    accessibility = act.accessibility

    async def has_focus() -> bool:
        await act.call.backend.windows.caught_up(window)
        async with act.showing_focus():
            return (now := await act.call.refresh(window, element)) is not None and _has_focus(now)

    # The kept tree may not have been told that the focus has left.
    if _has_focus(element) and await has_focus():
        return
    # Nothing is moved for the sake of keys that cannot follow.
    if for_keys and act.choose(Need.KEYS) is Route.FOREGROUND:
        act.foreground = True
        # A window may say what has the focus only while it is in front.
        await act.prepare(Route.FOREGROUND)
        if await has_focus():
            return
    holds_text = element.role in text_entry.TEXT_ROLES
    can_aim = holds_text and element.visible is not None
    would_rise = act.driver.traits.rises_for_fields and element.role in (Role.TEXTBOX, Role.SPINBUTTON)
    route = act.choose(Need.FOCUS, not (would_rise and can_aim) or act.lacks_route(Need.POINTER), can_aim)
    caret = await accessibility.text_selection(window, element) if holds_text else None
    is_untold = False
    if route is Route.ACCESSIBILITY:
        await act.prepare(route)
        await accessibility.focus(window, element)
    else:
        await clicking.click_at(act, await aiming.aim_at(act, found, at_start=True))
        # A row of libadwaita's gives the focus to a part of itself that it does not publish.
        if State.WEB not in element.states and not await has_focus():
            is_untold = not (await act.look(with_focus=True)).focused()
    if not (is_untold or await act.call.waits.until("the focus", READ_BACK_SECONDS, has_focus)):
        raise DeskhandError(
            "background_unavailable",
            f"{element.role} {quote(element.name)} did not take the focus, so no keys were sent.",
            "Click it first, or address the window instead.",
        )
    # Focusing may select everything or move the caret, and typing would then replace or split the text.
    if place_caret and holds_text and (length := await accessibility.text_length(window, element)):
        keeps_place = caret and (State.MULTILINE in element.states or caret[0] != caret[1]) and caret != [0, length]
        await _select(act, found, list(caret) if caret and keeps_place else [length, length])


async def _select(act: Act, found: Found, span: list[int]) -> bool:
    """Waits until it shows: in a browser the request travels apart from keys, and could land after them."""
    look = partial(act.accessibility.text_selection, *found)
    if await look() != span:
        await act.accessibility.select_text(*found, *span)
    return await act.call.waits.until("a selection", READ_BACK_SECONDS, look, lambda now: now == span) == span


async def _receiver(act: Act, chords: Sequence[Chord]) -> Element | None:
    """The element that the keys will reach."""
    if act.found is None:
        if not act.scene.focused() and act.choose(Need.KEYS) is Route.FOREGROUND:
            await act.prepare(Route.FOREGROUND)
            act.scene = await act.look(with_focus=True)
        return text_entry.focused_field(act, act.scene, chords)
    if State.OCR in act.element.states:
        await ocr_input.enter(act, chords)
        return None
    if ranges.is_named(act):
        return (await ranges.select(act)).element
    await give_focus(act, act.found)
    if any(State.PASSWORD in each.states for each in act.element.walk()):
        return text_entry.focused_field(act, await act.look(with_focus=True), chords)
    return act.element


def _has_focus(element: Element) -> bool:
    return any(State.FOCUSED in each.states for each in element.walk())
