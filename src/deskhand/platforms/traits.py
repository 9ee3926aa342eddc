"""The traits of each toolkit: first what holds everywhere, then what holds on one platform alone."""

from dataclasses import replace

from deskhand.model.apps import Toolkit
from deskhand.model.gestures import Need, Route
from deskhand.model.traits import Traits

_ACCESSIBILITY, _EVENTS, _SEAT = Route.ACCESSIBILITY, Route.EVENTS, Route.SEAT
_POINTER_FIRST = {
    # A real click also moves the focus, and returns at once where a pressed button would animate first.
    Need.PRESS: (_EVENTS, _ACCESSIBILITY),
    Need.POINTER: (_EVENTS,),
    Need.WHEEL: (_EVENTS,),
    Need.KEYS: (_EVENTS,),
    Need.FOCUS: (_ACCESSIBILITY, _EVENTS),
}
# A page may lay something over the element, and its own action reaches it all the same.
_ACTION_FIRST = {**_POINTER_FIRST, Need.PRESS: (_ACCESSIBILITY, _EVENTS)}
_BROWSER = Traits("browser", _ACTION_FIRST, builds_pages_late=True, scroll_lag_seconds=0.6)

_ALL = (
    # Focusing through accessibility makes GTK3 raise its window.
    Traits(
        Toolkit.GTK3,
        {**_POINTER_FIRST, Need.FOCUS: (_EVENTS, _ACCESSIBILITY)},
        scroll_bars_count_pixels=True,
        wheel_turns_controls=True,
        tells_focus_when_idle=True,
    ),
    # GTK4 ignores addressed events, and cannot be focused through accessibility.
    Traits(
        Toolkit.GTK4,
        {**dict.fromkeys(Need, (_SEAT,)), Need.PRESS: (_ACCESSIBILITY, _SEAT)},
        scroll_bars_count_pixels=True,
        reorders_input_method_keys=True,
        edit_location_action="toolbar.edit_location",
    ),
    # Qt takes the wheel from XInput 2 alone. Its options only move the highlight of a list that is not showing.
    Traits(
        Toolkit.QT,
        {**_POINTER_FIRST, Need.WHEEL: (_SEAT,)},
        chooses_option_by="popup",
        needs_slow_paths=True,
        wheel_turns_controls=True,
        delays_button_keys=True,
    ),
    # Return cancels Chromium's file dialog.
    replace(_BROWSER, toolkit=Toolkit.CHROMIUM, notch_pixels=120, chooses_option_by="action", file_dialog_key="alt+o"),
    # Firefox sends the page no change event for an option that is selected through accessibility.
    replace(_BROWSER, toolkit=Toolkit.FIREFOX, notch_pixels=114, ignores_set_text=True, chooses_option_by="popup"),
    Traits(
        Toolkit.LIBREOFFICE,
        _POINTER_FIRST,
        delays_shortcuts=True,
        applies_toolbars_by_return=True,
        rises_for_fields=True,
        scroll_bars_only_rewind=True,
        follows_pointer_while_pressed=True,
    ),
    Traits(
        Toolkit.GTK2,
        {**_POINTER_FIRST, Need.FOCUS: (_EVENTS, _ACCESSIBILITY)},
        wheel_turns_controls=True,
        tells_focus_when_idle=True,
    ),
    Traits(Toolkit.TK, _POINTER_FIRST, has_tree=False),
    # Swing reads keys only from a hidden window of its own, and only while that has the real focus.
    Traits(Toolkit.SWING, {**_ACTION_FIRST, Need.KEYS: (Route.FOREGROUND,)}, has_tree=False),
    Traits(Toolkit.NATIVE, _ACTION_FIRST),
    # Addressed events cannot disturb anyone. If the app ignores them, the effect says so.
    Traits(Toolkit.UNKNOWN, _ACTION_FIRST, has_tree=False),
)
USUAL = {Toolkit(each.toolkit): each for each in _ALL}

ON_MACOS = {
    toolkit: replace(
        each,
        routes={**_ACTION_FIRST, Need.FOCUS: (_ACCESSIBILITY,)},
        forgets_set_text=toolkit is Toolkit.NATIVE,
        rises_for_fields=False,
        spares_pointer=True,
        menus_take_keys=True,
    )
    for toolkit, each in USUAL.items()
}

# A browser updates its tree some time after it draws, and sends no event for what has only moved.
_REPORTING = (Toolkit.GTK3, Toolkit.GTK4, Toolkit.QT, Toolkit.LIBREOFFICE)
ON_X11 = {toolkit: replace(each, reports_changes=toolkit in _REPORTING) for toolkit, each in USUAL.items()}
# launch_app gives it its wrapper, whose tree comes a moment after the window.
ON_X11[Toolkit.SWING] = replace(ON_X11[Toolkit.SWING], has_tree=True)


def is_identifier(published: str, wanted: str, toolkit: Toolkit) -> bool:
    """On every system, Qt publishes the objectName at the end of a dotted path of its ancestors'."""
    return published == wanted or (toolkit is Toolkit.QT and published.endswith(f".{wanted}"))
