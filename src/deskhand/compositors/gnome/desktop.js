// Mutter's windows, in the terms of keeper.js.

import Clutter from 'gi://Clutter';
import GLib from 'gi://GLib';
import Meta from 'gi://Meta';
import * as Main from 'resource:///org/gnome/shell/ui/main.js';

import {pointer} from './devices.js';

const {NORMAL, DIALOG, MODAL_DIALOG, UTILITY} = Meta.WindowType;
const CLICK_TO_FOCUS = 0;

function idOf(window) {
    return window?.get_stable_sequence() ?? 0;
}

function rectOf(area) {
    return [area.x, area.y, area.width, area.height];
}

function kindOf(window) {
    if (window.is_override_redirect() || ![NORMAL, DIALOG, MODAL_DIALOG, UTILITY].includes(window.window_type))
        return 'other';
    return window.window_type === NORMAL && !window.get_transient_for() ? 'window' : 'dialog';
}

function isElsewhere(window) {
    return !window.located_on_workspace(global.workspace_manager.get_active_workspace());
}

function isMaximized(window) {
    return window.maximized_vertically || window.maximized_horizontally || window.is_fullscreen();
}

function unmaximize(window) {
    window.unmake_fullscreen();
    // It takes no directions from GNOME 49 on.
    window.unmaximize(...window.unmaximize.length ? [Meta.MaximizeFlags.BOTH] : []);
}

export class Desktop {
    constructor(devices, notice) {
        this._devices = devices;
        this._timers = new Set();
        global.display.connectObject(
            'notify::focus-window', notice,
            'window-created', (_, window) => {
                // A window that opens minimised is not shown.
                const noticeMinimized = () => window.minimized && notice();
                window.connectObject('shown', notice, 'notify::minimized', noticeMinimized, this);
                noticeMinimized();
            },
            this);
    }

    destroy() {
        global.display.disconnectObject(this);
        global.display.list_all_windows().forEach(window => window.disconnectObject(this));
        this._timers.forEach(timer => GLib.source_remove(timer));
    }

    windowOf(id) {
        const found = global.display.list_all_windows().find(window => idOf(window) === id);
        if (!found)
            throw new Error('closed');
        return found;
    }

    // Back to front. A Wayland window exists, with no size, before it has drawn anything.
    views() {
        const windows = global.display.list_all_windows()
            .filter(window => !window.is_override_redirect() && window.get_compositor_private())
            .filter(window => window.get_frame_rect().width > 0 && (!window.is_hidden() || window.minimized || isElsewhere(window)));
        return global.display.sort_windows_by_stacking(windows).map(window => ({
            id: idOf(window),
            x11: window.get_client_type() === Meta.WindowClientType.X11 ? parseInt(window.get_description()) : 0,
            pid: window.get_pid(),
            title: window.get_title() ?? '',
            app: window.get_wm_class() ?? '',
            kind: kindOf(window),
            frame: rectOf(window.get_frame_rect()),
            client: rectOf(window.get_frame_rect()),
            owner: idOf(window.get_transient_for()),
            modal: window.window_type === MODAL_DIALOG,
            minimized: window.minimized,
            maximized: isMaximized(window),
            elsewhere: isElsewhere(window),
            focused: window === global.display.focus_window,
        }));
    }

    pointer() {
        return pointer().map(Math.round);
    }

    // The pointer goes by what is drawn, which follows the stack at the next frame, or after an animation.
    isMoving() {
        const actors = global.get_window_actors().filter(({meta_window: window}) =>
            window && !window.is_override_redirect() && !window.is_hidden());
        const stack = global.display.sort_windows_by_stacking(actors.map(actor => actor.meta_window));
        return Boolean(Main.wm._switchInProgress || global.display.focus_window?.is_hidden()) || stack.some(isElsewhere) ||
            actors.some((actor, place) => actor.meta_window !== stack[place] || actor.get_transition('scale-x'));
    }

    // Its id and pid. Zeros where the shell itself, or nothing, would take a click.
    windowAt(x, y) {
        let actor = Main.modalCount ? null : global.stage.get_actor_at_pos(Clutter.PickMode.REACTIVE, x, y);
        while (actor && !(actor instanceof Meta.WindowActor))
            actor = actor.get_parent();
        return [idOf(actor?.meta_window), actor?.meta_window.get_pid() ?? 0];
    }

    activate(id) {
        Main.activateWindow(this.windowOf(id), global.display.get_current_time_roundtrip());
    }

    focus(id) {
        this.windowOf(id).focus(global.display.get_current_time_roundtrip());
    }

    raise(id) {
        this.windowOf(id).raise();
    }

    minimize(id) {
        global.display.list_all_windows().find(window => idOf(window) === id)?.minimize();
    }

    close(id) {
        this.windowOf(id).delete(global.display.get_current_time_roundtrip());
    }

    place(id, frame) {
        const window = this.windowOf(id);
        if (isMaximized(window))
            unmaximize(window);
        window.move_resize_frame(true, ...frame);
    }

    restore(id) {
        const window = this.windowOf(id);
        if (isElsewhere(window))
            window.change_workspace(this.workspace());
        if (window.minimized)
            window.unminimize();
        else
            unmaximize(window);
    }

    workspace() {
        return global.workspace_manager.get_active_workspace();
    }

    showWorkspace(workspace) {
        if (workspace !== this.workspace() && workspace.index() >= 0)
            workspace.activate(global.display.get_current_time_roundtrip());
    }

    releaseInput() {
        this._devices.release();
    }

    // The person's choice is made while the shell handles their click or key, or else follows their pointer.
    isChosen(view, order) {
        if (!order.includes(view.id))
            return false;
        const follows = Meta.prefs_get_focus_mode() !== CLICK_TO_FOCUS && this.windowAt(...this.pointer())[0] === view.id;
        return Clutter.get_current_event() !== null || follows;
    }

    later(milliseconds, work) {
        const timer = GLib.timeout_add(GLib.PRIORITY_HIGH, milliseconds, () => {
            this._timers.delete(timer);
            work();
            return GLib.SOURCE_REMOVE;
        });
        this._timers.add(timer);
    }
}
