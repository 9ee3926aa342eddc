"""Waits for an app to settle after input, and says what changed."""

from __future__ import annotations

import math
import operator
import time
from collections import Counter
from functools import partial
from typing import TYPE_CHECKING

from deskhand.engine.actions import effects
from deskhand.engine.actions.effects import PIXELS, Look
from deskhand.engine.session import processes, targets
from deskhand.engine.session.call import Call
from deskhand.engine.session.sessions import remember
from deskhand.engine.tree import diffs, rendering
from deskhand.engine.tree.scenes import Baseline, Scene, owning_pids
from deskhand.model import limits
from deskhand.model.apps import Window
from deskhand.model.debug import ignoring_codes
from deskhand.model.errors import NO_PIXELS, DeskhandError
from deskhand.model.results import Observation

if TYPE_CHECKING:
    from PIL.Image import Image

# How long to wait for a first sign of change, for change to stop, and for an app that does not answer.
PATIENCE_SECONDS, _RESTLESS_SECONDS, _SILENT_SECONDS = 0.6, 1.5, 4.0
_REQUEST_SECONDS = 3.0
# The desktop may have to start a file manager first.
_PORTAL_SECONDS = 12.0
# About two frames.
_QUIET_SECONDS = 0.03
# A clock ticks once in this time.
_TICK_SECONDS = 1.1
# A number that changes this soon after an input is seldom a clock, unless it reads like one.
_PROMPT_SECONDS = 0.15
ONLY_FOCUS = "only the focus moved"
_FOCUS_UNSEEN = "the focus went to something that is in no tree, such as a cell's editor. Take a screenshot"


async def baseline(call: Call, scene: Scene, watch_pixels: bool) -> Baseline:
    window = scene.main.window
    pixels = await pixels_of(call, window) if watch_pixels else None
    before = Baseline(scene, call.backend.windows.all(), call.backend.apps.busy_threads(window.pid), pixels)
    before.stillness = call.desk.trees.of(window).stillness(_TICK_SECONDS, pixels)
    # What a batch has opened is reported whole, with the window that it came from.
    first = next((each for each in (call.baselines or {}).values() if each.scene.main.window.pid == window.pid), before)
    if call.baselines is not None and any(each.id == window.id for each in first.windows):
        call.baselines.setdefault(window.id, before)
    return before


async def observe(call: Call, before: Baseline, patience: float, report: bool = True) -> tuple[bool, Observation]:
    """Whether the input changed anything, and what, once the app has gone quiet. A first change may take `patience`."""
    started, ticking = time.monotonic(), set[int]()
    last, quiet_since = await _settle(call, before, patience)
    if was_awaited := await _awaits_dialog(call, before):
        await call.waits.until("a file dialog", _PORTAL_SECONDS, partial(_awaits_dialog, call, before), operator.not_)
    # A dialog that is no longer awaited may have shown since the last look.
    known = {each.id for each in last.opened}
    if was_awaited or any(each.id not in known for each in _opened(call, before, call.backend.windows.all())):
        last, quiet_since = await _settle(call, before, 0)
    places, is_quiet = effects.rewritten(before, last), quiet_since < math.inf
    is_prompt = not places or (quiet_since - started < _PROMPT_SECONDS and not effects.shows_a_time(last, places))
    is_still = before.stillness == "seen" or (before.stillness == "presumed" and is_prompt)
    if patience and places and not is_still and (not is_quiet or effects.could_be_ticks(before, last, places)):
        ticking, last = await _watch(call, before, last, _TICK_SECONDS if is_quiet else _TICK_SECONDS / 4)
        if effects.rewritten(before, last) is None:
            last, _ = await _settle(call, before, 0)
        places, is_still = effects.rewritten(before, last), True
    main, call.touched.after = before.scene.main.window, last.scene
    if is_still and is_quiet and not ticking and main.id not in last.closed:
        call.desk.trees.of(main).presume_still(last.pixels)
    has_changed = places is None or bool(places - ticking) or effects.is_focus_the_effect(before, last)
    seen = _report(call, before, last) if report else Observation()
    if report and main.id not in last.closed and not last.opened:
        seen.changes = "\n".join(filter(None, [seen.changes, await _changes_in_owner(call, before)]))
    if await _awaits_dialog(call, before):
        seen.notes.append("the app has asked the desktop for a file dialog, which has not shown yet. Use wait_for")
    elif main.id in last.closed:
        seen.notes += await processes.exit_notes(call, main)
    elif patience and not has_changed and ticking:
        what = "picture" if ticking == {PIXELS} else "text"
        seen.notes.append(f"the only change is in {what} that keeps changing, and may have done so anyway")
    elif patience and not (has_changed or before.is_explained) and effects.has_focus_moved(before, last):
        # Whatever has the focus in a page is in its tree.
        is_seen = call.backend.driver(main).page or (last.scene and last.scene.focused())
        seen.notes.append(ONLY_FOCUS if is_seen else _FOCUS_UNSEEN)
    return has_changed, seen


async def _awaits_dialog(call: Call, before: Baseline) -> bool:
    return call.backend.awaits_dialog(before.scene.main.window.pid, before.taken_at)


async def _watch(call: Call, before: Baseline, first: Look, seconds: float) -> tuple[set[int], Look]:
    """The places that go on changing with no further input, and the last look. An effect comes to rest."""
    started, previous, last, counts = time.monotonic(), first, first, Counter[int]()
    suspects, early_change_at = effects.rewritten(before, first) or set(), started

    async def is_over() -> bool:
        nonlocal previous, last, early_change_at
        with ignoring_codes("app_not_responding", "window_not_found"):
            last = await _look(call, before)
            # A page that replaces a row may be read while the row is missing.
            if (places := effects.rewritten(previous, last)) is not None:
                # The effect's own transition is over by then.
                is_early, previous = last.began - started < seconds / 3, last
                counts.update(places - suspects if is_early else places)
                if is_early and places & suspects:
                    early_change_at = last.began
        if last.opened or last.closed:
            return True
        # An early change may have been a tick after all. A busy app or a covered browser shows a clock's next one late.
        undecided = suspects - counts.keys()
        since = early_change_at if undecided else started
        return last.began - since >= seconds and not effects.shows_a_time(first, undecided)

    await call.waits.until("a tick", 2 * seconds, is_over)
    # A row that has become a counter is an effect. One that keeps changing its words may be a spinner.
    was_tick, is_tick = (partial(effects.could_be_ticks, each, previous) for each in (before, first))
    return {at for at, count in counts.items() if was_tick({at}) or (count > 1 and not is_tick({at}))}, last


async def _settle(call: Call, before: Baseline, patience: float) -> tuple[Look, float]:
    """The last look, and since when the window had been like that. Infinity if it never went quiet."""
    started, pid = time.monotonic(), before.scene.main.window.pid
    main = before.scene.main.window
    page = call.backend.driver(main).page
    # The first of the looks that have been alike.
    first: Look | None = None

    async def look() -> Look | DeskhandError:
        try:
            return await _look(call, before)
        except DeskhandError as error:
            # A window may close between being listed and being read.
            if error.code not in ("app_not_responding", "window_not_found"):
                raise
            return error

    def is_settled(now: Look) -> bool:
        nonlocal first
        had_looked, waited = first is not None, time.monotonic() - started
        first = first if first and now.is_like(first) else now
        # What a page has asked its server for is part of the effect.
        if page and page.is_busy(main, before.taken_at) and waited < _REQUEST_SECONDS:
            first = None
            return False
        if had_looked and waited > _RESTLESS_SECONDS + 2 * before.calm_seconds:
            return True
        quiet_seconds = _TICK_SECONDS if effects.could_be_between_ticks(before, now) else _QUIET_SECONDS
        return (
            now.began - first.began >= quiet_seconds + before.calm_seconds
            and not (before.scene.main.tree.root and any(not each.tree.root for each in now.new_parts))
            and (waited >= patience or _has_effect(before, now))
            and (waited >= before.window_seconds or _has_moved_on(before, now))
            and (waited >= PATIENCE_SECONDS or bool(page) or call.backend.apps.busy_threads(pid) <= before.busy_threads)
        )

    def is_final(now: Look | DeskhandError) -> bool:
        if isinstance(now, DeskhandError) or not is_settled(now):
            return False
        # A plug-in that has just been started may be about to show its dialog.
        return bool(now.opened) or not (before.window_seconds and processes.has_child_since(pid, started))

    last = await call.waits.until("the app to settle", _SILENT_SECONDS, look, is_final)
    if isinstance(last, DeskhandError):
        raise last
    return last, first.began if first and first is not last else math.inf


async def pixels_of(call: Call, window: Window) -> Image | None:
    """None where the system gives none. An action goes ahead all the same."""
    with ignoring_codes(*NO_PIXELS):
        return None if window.minimized else await call.backend.driver(window).capture.grab(window)
    return None


async def _look(call: Call, before: Baseline) -> Look:
    backend, main = call.backend, before.scene.main.window
    await backend.windows.caught_up(main)
    await backend.windows.manager_caught_up()
    began = time.monotonic()
    windows = backend.windows.all()
    now, opened = {each.id: each for each in windows}, _opened(call, before, windows)
    closed = [each.id for each in before.windows if each.pid == main.pid and each.id not in now]
    # When a dialog has gone, what matters is the window that it came from.
    subject = now.get(main.id) or now.get(main.owner_id or 0)
    subject = subject if subject and call.gate.may_see(subject.app) else None
    # A new window of an app that has trees is about to get its own.
    ocr = before.scene.main.is_bare or before.scene.is_read
    look = Look(await call.scene(subject, ocr=ocr) if subject else None, opened, closed, began=began)
    look.retitled = main.id in now and (now[main.id].title, now[main.id].bounds) != (main.title, main.bounds)
    read = {part.window.id for part in look.scene.parts} if look.scene else set()
    for window in opened:
        if window.id not in read and window.kind != "popup" and call.gate.may_see(window.app):
            look.arrivals.append(await call.scene(window, ocr=ocr))
    if before.pixels and main.id in now:
        look.pixels = await pixels_of(call, now[main.id])
    return look


def _opened(call: Call, before: Baseline, windows: list[Window]) -> list[Window]:
    main, known = before.scene.main.window, {each.id for each in before.windows}
    return [
        each
        for each in reversed(windows)
        if each.id not in known and (each.pid == main.pid or _is_its_helper(call, each, main, windows))
    ]


def _is_its_helper(call: Call, window: Window, main: Window, windows: list[Window]) -> bool:
    return call.backend.apps.descends_from(window.pid, main.pid) or main.pid in owning_pids(window, windows)


def _has_effect(before: Baseline, look: Look) -> bool:
    """A press moves the focus before it does its work, and a focus that has left for nowhere awaits a dialog."""
    may_be_focus = not before.is_command and look.scene is not None and bool(look.scene.focused())
    return effects.rewritten(before, look) != set() or (may_be_focus and effects.is_focus_the_effect(before, look))


def _has_moved_on(before: Baseline, look: Look) -> bool:
    """A window other than a menu has come or gone, or the focus is in a part that was not there."""
    gone = [each for each in before.windows if each.id in look.closed]
    known = {row.handle for row in before.scene.rows}
    return any(each.kind != "popup" for each in (*look.opened, *gone)) or any(
        row.focused and row.handle not in known for row in look.rows
    )


async def _changes_in_owner(call: Call, before: Baseline) -> str:
    """A dialog that stays open, such as Find and Replace, does its work in the window that it belongs to."""
    session, main = call.session, before.scene.main.window
    owner = next((each for each in call.backend.windows.all() if each.id == main.owner_id), None)
    is_seen = owner is not None and owner.key in session.views and call.gate.may_see(owner.app)
    if not (owner and is_seen and main.kind == "dialog" and (before.is_command or call.baselines is not None)):
        return ""
    with ignoring_codes("app_not_responding", "window_not_found"):
        rows = (await call.scene(owner)).main.rows
        changes = diffs.render(session.views[owner.key], rows, session.tokens, limits.DEFAULT_REPLY_CHARS // 4)
        remember(session.views, owner.key, rows)
        return changes and f"in window_id={owner.id}, since you last saw it:\n{changes}"
    return ""


def _report(call: Call, before: Baseline, look: Look) -> Observation:
    session, room = call.session, limits.DEFAULT_REPLY_CHARS
    earlier = {part.window.id: part.rows for part in before.scene.parts}
    opened = {each.id for each in look.opened}
    sections = []
    for part in look.parts:
        window, share = part.window, room // len(look.parts)
        old = session.views.get(window.key, earlier.get(window.id))
        if window.id in opened:
            sections.append(rendering.render(part.rows, session.tokens, share))
        elif old is not None:
            sections.append(diffs.render(old, part.rows, session.tokens, share))
        if window.id in opened or window.key in session.views:
            remember(session.views, window.key, part.rows)
    session.forget_closed(before.scene.main.window.pid, call.backend.windows.all())
    bare = (each for each in look.new_parts if not (each.tree.root or each.read))
    notes = [f"window {each.window.id} has no tree: {each.tree.note}" for each in bare]
    return Observation(
        changes="\n".join(filter(None, sections)),
        opened=[targets.describe(call, each) for each in look.opened],
        closed=look.closed,
        notes=notes,
    )
