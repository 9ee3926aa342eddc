"""Looks at processes that may end at any moment."""

from contextlib import suppress

import psutil


def children_with(word, pid=None, recursive=False):
    """The running children that have it in their command line."""
    found = []
    for child in psutil.Process(pid).children(recursive):
        with suppress(psutil.NoSuchProcess):
            if word in " ".join(child.cmdline()).split():
                found.append(child)
    return found


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
