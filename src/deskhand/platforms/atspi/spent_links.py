"""Keeps an action's connection open and quiet while a modal dialog may still be running inside its handler.

With a screen reader on, ATK's bridge serves all its connections at each key. Anything that waits on this one, even the
news that it has closed, would have the app wait for itself for good.
"""

from __future__ import annotations

from collections.abc import Set

from deskhand.platforms.atspi.link import Link, Ref


class SpentLinks:
    """Of one app."""

    def __init__(self) -> None:
        self._windows_before: dict[Link, Set[Ref]] = {}

    def keep(self, link: Link, windows_before: Set[Ref]) -> None:
        link.stop_waiting()
        self._windows_before[link] = windows_before

    def close_finished(self, windows: Set[Ref] = frozenset()) -> None:
        """An action is over when no window is left that opened after it began."""
        for link in [link for link, before in self._windows_before.items() if windows <= before]:
            del self._windows_before[link]
            link.close()
