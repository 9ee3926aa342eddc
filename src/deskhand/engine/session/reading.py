"""Reading a window: its state and its text."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Hashable, Sequence
from dataclasses import replace

from deskhand.engine.session import finding, ocr_search, screenshots, sheets, targets, texts
from deskhand.engine.session.call import Call
from deskhand.engine.session.screenshots import LastScreenshot
from deskhand.engine.session.sessions import remember
from deskhand.engine.tree import diffs, folding, gaps, rendering
from deskhand.engine.tree.rows import Row, shape, to_rows
from deskhand.engine.tree.scenes import Scene
from deskhand.model import limits
from deskhand.model.apps import Window
from deskhand.model.elements import Element, Role, State
from deskhand.model.errors import NO_PIXELS, NO_SCREENSHOT, DeskhandError, quote, secure_field, window_closed
from deskhand.model.results import Screenshot, TextPage, WindowState
from deskhand.model.selectors import Selector
from deskhand.model.targets import ScreenshotOptions, Target, View

_ROWS_ARE_READ = "The rows marked ocr were read from its picture. Icons and states show only in the screenshot"
_LONG_TEXT = "only the start of a long text was searched. Use read_text or wait_for"


async def state(call: Call, target: Target, view: View, picture: ScreenshotOptions | None) -> WindowState:
    notes = list[str]()
    window = targets.find_window(call, target)
    if picture and picture.region:
        screenshots.still_valid(call.session.screenshots.get(window.key), window).to_window(*picture.region[:2])
    if not (view.tree or call.is_codex or call.backend.driver(window).traits.builds_pages_late):
        screenshot = await _screenshot(call, window, picture, None, notes)
        return WindowState(targets.describe(call, window), "", screenshot, notes)
    if view.tree and (target.token is None or view.ocr is not None):
        remember(call.session.with_ocr, window.key, bool(view.ocr))
    reads_pixels = view.tree and view.ocr is not False
    reading = asyncio.ensure_future(call.scene(window, view.offscreen and target.token is None, ocr=reads_pixels))
    shooting = asyncio.ensure_future(_screenshot(call, window, picture, reading, notes))
    try:
        scene, screenshot = await asyncio.gather(reading, shooting)
    finally:
        reading.cancel()
        shooting.cancel()
    # What is missing from the tree may be missing from the picture too.
    if scene.main.tree.root and scene.main.tree.cause:
        notes.insert(0, scene.main.tree.note)
    if not view.tree:
        return WindowState(targets.describe(call, window), "", screenshot, notes)
    if view.offscreen and target.token is None:
        await _make_rows(scene)
    way = _ROWS_ARE_READ if scene.main.read else "Act by x and y from the screenshot"
    if scene.main.tree.root is None:
        notes.insert(0, f"the window has no tree: {scene.main.tree.note}. {way}")
    elif scene.main.is_bare or (len(scene.rows) == 1 and not scene.main.tree.cause):
        notes.append(f"the app publishes nothing inside this window. {way}")
    elif view.ocr and scene.main.is_read and not scene.main.read:
        notes.append("no text was read in its painted areas")
    notes += _unread(scene)
    tree = await _tree(call, target, window, scene, view, notes)
    return WindowState(targets.describe(call, window), tree, screenshot, notes)


async def text(call: Call, target: Target, offset: int, max_chars: int) -> TextPage:
    scene = await call.scene(targets.find_window(call, target))
    if target.names_element:
        (window, element), scene = await finding.find(call, target, scene)
    elif scene.main.is_bare and scene.main.is_read:
        return _page_of(scene.main.read, scene, offset, max_chars)
    else:
        window, element = scene.main.window, _main_text(call, scene)
    if State.PASSWORD in element.states:
        raise secure_field()
    if State.OCR in element.states:
        held = element.value or "" if element.role == Role.TEXTBOX else element.name
        return _page_of([replace(element, name=held, value=None)], scene, offset, max_chars)
    read = [each for part in scene.parts if part.window.id == window.id for each in part.read]
    read = [each for each in read if element.visible and each.bounds and element.visible.contains(each.bounds.centre)]
    if read and not element.children and element.value is None:
        return _page_of(read, scene, offset, max_chars)
    notes, accessibility = [], call.accessibility(window)
    if element.value is not None and (total := await accessibility.text_length(window, element)):
        text = await accessibility.text(window, element, min(offset, total), min(offset + max_chars, total))
    elif sheets.is_range(element):
        cells = await sheets.text_of(call, window, element)
        text, total = cells[offset : offset + max_chars], len(cells)
    else:
        whole = await call.refresh(window, element, offscreen=True) if element.handle else element
        if whole is None:
            raise window_closed(window.app.name)
        flowing = await texts.flowing_text(call, window, whole)
        if read:
            flowing += f"\n{ocr_search.flowing_text(read)}"
            notes.append(f"its last {len(read)} pieces are from painted areas, and {ocr_search.MISREAD}")
        text, total = flowing[offset : offset + max_chars], len(flowing)
        if gap := gaps.among(whole.walk()):
            notes.append(gap)
    end = offset + max_chars
    return TextPage(text, min(offset, total), total, end if end < total else None, notes)


def _page_of(read: Sequence[Element], scene: Scene, offset: int, max_chars: int) -> TextPage:
    whole, end = ocr_search.flowing_text(read), offset + max_chars
    notes = [f"this is only what is in view, and {ocr_search.MISREAD}", *_unread(scene)]
    if doubtful := sum(State.DOUBTFUL in each.states for each in read):
        notes.append(f"{doubtful} of its {len(read)} pieces are doubtful: get_window_state marks them")
    return TextPage(whole[offset:end], min(offset, len(whole)), len(whole), end if end < len(whole) else None, notes)


def _unread(scene: Scene) -> list[str]:
    pictures = (part.picture for part in scene.parts if part.picture and part.picture.gap)
    return list({f"{'not all' if each.is_read else 'no'} text was read from pixels: {each.gap}" for each in pictures})


def _main_text(call: Call, scene: Scene) -> Element:
    """The document that fills the window, if one does; else the window."""
    root, whole = scene.main.tree.root, scene.main.window.bounds
    if root is None:
        raise finding.not_found(call, Selector(None, ""), scene)
    for element in root.walk():
        is_editor = element.role == Role.TEXTBOX and State.MULTILINE in element.states
        if (is_editor or element.role == Role.DOCUMENT) and element.visible and 3 * element.visible.area > whole.area:
            return element
    return root


async def _make_rows(scene: Scene) -> None:
    for part in scene.parts:
        await part.make_rows_in_thread()


async def _tree(call: Call, target: Target, window: Window, scene: Scene, view: View, notes: list[str]) -> str:
    session = call.session
    sections: dict[Hashable, list[Row]] = {part.window.key: part.rows for part in scene.parts}
    if target.token is not None:
        (holder, element), _ = await finding.find(call, target, scene)
        if view.offscreen:
            element = await call.refresh(holder, element, offscreen=True) or element
        below = await asyncio.to_thread(lambda: to_rows(shape(element), holder.id))
        sections = {(holder.id, target.token, view.offscreen): below}
    elif window.kind == "popup" and (popup_rows := scene.popup_rows()):
        sections = {("popup", window.key): popup_rows}
        notes.append(f"this is a popup over window_id={scene.main.window.id}. Escape closes it")
    elif view.offscreen:
        sections = {(key, "offscreen"): rows for key, rows in sections.items()}
    rows = [row for each in sections.values() for row in each]
    if view.query is not None:
        found, has_more = rendering.matching(rows, view.query), target.token is None and scene.has_more_out_of_view
        if has_more and found:
            notes.append("only what is in view was searched: pass offscreen=true for the rest")
        elif not found and target.token is None and not view.offscreen:
            scene = await call.scene(window, offscreen=has_more, afresh=not has_more, ocr=view.ocr is not False)
            if has_more:
                await _make_rows(scene)
            found = rendering.matching(scene.rows, view.query)
        gap = gaps.of_scene(scene) if target.token is None else gaps.among(element.walk())
        gap = gap or (_LONG_TEXT if any("total_chars" in each.details for _, each in scene.elements()) else "")
        gap = gap or (ocr_search.MISREAD if scene.is_read else "")
        if not found:
            notes.append(f"no row {'that was seen ' * bool(gap)}holds {quote(view.query)}")
        notes.extend([f"there may be more: {gap}"] if gap and (scene.main.tree.root or scene.is_read) else [])
        return rendering.render(found, session.tokens, view.max_chars)
    closed = [f"window {each} has closed" for each in session.forget_closed(window.pid, call.backend.windows.all())]
    views = session.views if target.token is None and not view.offscreen else session.other_views
    earlier = [row for key in sections for row in views.get(key, ())]
    for key, each in sections.items():
        remember(views, key, each)
    if view.diff and earlier:
        changes = diffs.render(earlier, rows, session.tokens, view.max_chars)
        notes.extend(closed if changes or closed else ["nothing has changed since this session last saw the window"])
        return changes
    # The Codex profile has no way to ask for what is folded.
    is_overview = target.token is None and not view.offscreen and not call.is_codex
    return rendering.render(folding.fold(rows) if is_overview else rows, session.tokens, view.max_chars)


async def _screenshot(
    call: Call, window: Window, picture: ScreenshotOptions | None, reading: Awaitable[Scene] | None, notes: list[str]
) -> Screenshot | None:
    if picture is None:
        return None
    # The read goes first, since it notices whether the window has only now begun to draw.
    await asyncio.sleep(0)
    try:
        image = await call.backend.driver(window).capture.grab(window)
    except DeskhandError as error:
        if error.code not in NO_PIXELS:
            raise
        notes.append(f"{NO_SCREENSHOT}{error.message} {error.hint}")
        return None
    if picture.region:
        image, size = screenshots.zoomed(image, call.session.screenshots[window.key], picture.region)
        notes.append("this is a zoom. Points are still in the pixels of the last whole screenshot")
    else:
        size = screenshots.fitted(image.size, 1 / (await reading).main.tree.scale if reading and call.is_codex else 1)
    if call.is_mcp:
        size = screenshots.within_area(size, limits.MCP_SCREENSHOT_PIXELS)
    if not picture.region:
        remember(call.session.screenshots, window.key, LastScreenshot(size, image.size, time.monotonic()))
    return await asyncio.to_thread(
        screenshots.encode_once, call.desk.trees.of(window).encoded, image, size, picture.as_png
    )
