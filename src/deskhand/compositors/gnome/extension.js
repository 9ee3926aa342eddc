// Serves the person's Deskhand daemon on a socket beside the compositor's own, one line of JSON for each message.
//
// It stays on while the screen is locked only so that it can say so.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import * as Main from 'resource:///org/gnome/shell/ui/main.js';
import {Extension} from 'resource:///org/gnome/shell/extensions/extension.js';

import {Desktop} from './desktop.js';
import {Devices, isPress} from './devices.js';
import {Keeper, requests} from './keeper.js';
import {Pictures} from './pictures.js';

const PROTOCOL = 1;
const DAEMON_ARGUMENTS = '-P -m deskhand.daemon';
// These only put things back.
const WHILE_LOCKED = ['release', 'takeBack', 'hideCursor'];

// Gio._promisify would change the method for the whole shell, and the first to do so decides what it returns.
function start(stream, method, finish, ...values) {
    return new Promise(resolve => stream[method](...values, (_, result) => resolve(result)))
        .then(result => stream[finish](result));
}

function isLocked() {
    return Main.sessionMode.isLocked || Boolean(Main.screenShield?.active);
}

// The shell's own prompts, menus and overview get every key, whichever window has the focus.
function checkUngrabbed() {
    if (Main.modalCount > 0)
        throw new Error('grabbed');
}

// A sandboxed app has a mount namespace of its own.
function isDaemon(credentials) {
    const folder = `/proc/${credentials.get_unix_pid()}`;
    const command = new TextDecoder().decode(GLib.file_get_contents(`${folder}/cmdline`)[1]).split('\0');
    return credentials.is_same_user(new Gio.Credentials()) &&
        GLib.file_read_link(`${folder}/ns/mnt`) === GLib.file_read_link('/proc/self/ns/mnt') &&
        command.slice(1, 4).join(' ') === DAEMON_ARGUMENTS;
}

class Client {
    constructor(connection) {
        this._connection = connection;
        this._ending = new Gio.Cancellable();
        this._writing = Promise.resolve();
        this._devices = new Devices();
        this._desktop = new Desktop(this._devices, () => this._keeper.notice());
        this._pictures = new Pictures(this._desktop);
        this._keeper = new Keeper(this._desktop, (event, id) => this._send({event, id}));
        const shared = requests(this._desktop, this._keeper);
        this._offered = {
            ...shared,
            list: () => ({...shared.list(), moving: this._desktop.isMoving()}),
            lend: id => {
                checkUngrabbed();
                this._keeper.lend(id);
            },
            input: (...step) => {
                // A daemon that was stuck may go on after the focus has gone back.
                if (isPress(...step) && !this._keeper.isLent)
                    throw new Error('stalled');
                if (isPress(...step))
                    checkUngrabbed();
                this._devices.send(...step);
            },
            keepDrawn: id => this._pictures.keepDrawn(id),
            capture: (id, area, known) => this._pictures.capture(id, area, known),
            showCursor: (...values) => this._pictures.showCursor(...values),
            hideCursor: key => this._pictures.hideCursor(key),
        };
        const tellOfLock = () => isLocked() && this._send({event: 'locked', id: 0});
        Main.sessionMode.connectObject('updated', tellOfLock, this);
        Main.screenShield?.connectObject('active-changed', tellOfLock, this);
        this._send({event: 'ready', id: PROTOCOL});
    }

    async serve() {
        const lines = new Gio.DataInputStream({base_stream: this._connection.input_stream});
        for (;;) {
            const [line] = await start(lines, 'read_line_async', 'read_line_finish_utf8', GLib.PRIORITY_DEFAULT, this._ending);
            if (line === null)
                return;
            this._answer(JSON.parse(line));
        }
    }

    // However the daemon has ended, the person gets everything back.
    end() {
        this._ending.cancel();
        Main.sessionMode.disconnectObject(this);
        Main.screenShield?.disconnectObject(this);
        this._keeper.takeBack();
        this._devices.destroy();
        this._pictures.destroy();
        this._desktop.destroy();
    }

    async _answer({number, name, values}) {
        const checkLock = () => {
            if (isLocked() && !WHILE_LOCKED.includes(name))
                throw new Error('locked');
        };
        try {
            checkLock();
            const result = await this._offered[name](...values);
            checkLock();
            this._send({number, result});
        } catch (error) {
            this._send({number, error: error.message});
        }
    }

    // Never waits, since the daemon may be stopped.
    _send(message) {
        const line = Gio.MemoryInputStream.new_from_bytes(new TextEncoder().encode(`${JSON.stringify(message)}\n`));
        const write = () => start(this._connection.output_stream, 'splice_async', 'splice_finish',
            line, Gio.OutputStreamSpliceFlags.NONE, GLib.PRIORITY_DEFAULT, this._ending);
        this._writing = this._writing.then(write).catch(() => this._ending.cancel());
    }
}

export default class Deskhand extends Extension {
    enable() {
        const display = GLib.getenv('WAYLAND_DISPLAY');
        if (!display)
            return;
        this._path = `${GLib.get_user_runtime_dir()}/deskhand-shell.${GLib.path_get_basename(display)}`;
        this._clients = new Set();
        GLib.unlink(this._path);
        this._service = new Gio.SocketService();
        const address = Gio.UnixSocketAddress.new(this._path);
        this._service.add_address(address, Gio.SocketType.STREAM, Gio.SocketProtocol.DEFAULT, null);
        this._service.connect('incoming', (_, connection) => {
            this._serve(connection).catch(error => {
                if (!(error instanceof GLib.Error))
                    console.error(error);
            }).finally(() => connection.socket.close());
            return true;
        });
    }

    disable() {
        if (!this._service)
            return;
        this._service.stop();
        this._service.close();
        this._service = null;
        GLib.unlink(this._path);
        this._clients.forEach(client => this._end(client));
    }

    async _serve(connection) {
        if (!isDaemon(connection.socket.get_credentials()))
            return;
        const client = new Client(connection);
        this._clients.add(client);
        try {
            await client.serve();
        } finally {
            this._end(client);
        }
    }

    _end(client) {
        if (this._clients.delete(client))
            client.end();
    }
}
