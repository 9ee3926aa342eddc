"""How a toolkit behaves on one platform. The engine asks these, and names no toolkit."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from deskhand.model.gestures import Need, Route


@dataclass(frozen=True, slots=True)
class Traits:
    # For messages.
    toolkit: str
    # For each kind of input, the background routes that it takes, best first.
    routes: Mapping[Need, tuple[Route, ...]]
    has_tree: bool = True
    # Its tree changes only with an event or a redraw, so it is kept between reads. Others are read again each time.
    reports_changes: bool = False
    # A page gets its tree a moment after its window first draws.
    builds_pages_late: bool = False
    # About how far one notch of the wheel moves the content. Most toolkits move three lines.
    notch_pixels: int = 54
    scroll_bars_count_pixels: bool = False
    # The wheel changes any combo box, slider or spin button that it is over.
    wheel_turns_controls: bool = False
    # Whatever value a scroll bar is given, it goes to the start.
    scroll_bars_only_rewind: bool = False
    # The longest pause between two updates of its tree while it scrolls.
    scroll_lag_seconds: float = 0
    # How an option of a combo box is chosen: through its container, by its own action, or by a click in the open list.
    chooses_option_by: Literal["selection", "action", "popup"] = "selection"
    # It offers to set a field's text through accessibility, and does nothing.
    ignores_set_text: bool = False
    # Focusing one of its fields through accessibility raises the window, though focusing its document does not.
    rises_for_fields: bool = False
    # After the focus has moved, its tree gives it to nothing until the app is next idle.
    tells_focus_when_idle: bool = False
    # Text that is set in a document is no edit: the app would neither save it nor ask before discarding it.
    forgets_set_text: bool = False
    # Its fields are focused, its rows selected and its menus opened through accessibility, sooner than by a pointer.
    spares_pointer: bool = False
    # An open menu lies over the person's windows and may take their keys, even if its app is behind.
    menus_take_keys: bool = False
    # A box in a toolbar is applied by Return, which hands the focus back to the document.
    applies_toolbars_by_return: bool = False
    # Its file dialog loses track of a path that arrives faster than its completer.
    needs_slow_paths: bool = False
    # What chooses the typed path in its file dialog.
    file_dialog_key: str = "Return"
    # Where its file dialog takes no path for a name: the action of the dialog's toolbar that asks for a folder.
    edit_location_action: str = ""
    # It waits for an input method in a nested loop, where it would handle the next key first.
    reorders_input_method_keys: bool = False
    # A button's shortcut clicks it 0.1 s later, and the same key within that time only restarts the wait.
    delays_button_keys: bool = False
    # It runs a shortcut after any text that has arrived in the meantime.
    delays_shortcuts: bool = False
    # While a button is down it follows the real pointer too, so a click is not held unless a call asks.
    follows_pointer_while_pressed: bool = False
    # The desktop gives the focus to whatever the window opens.
    is_unguarded: bool = False
    # A menu or a list that it opens from behind is dismissed at once, or takes the person's keyboard.
    popups_need_focus: bool = False
    # The desktop lets it hold no selection while it is behind.
    drops_selections: bool = False
