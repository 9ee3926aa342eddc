// Keeps the person's focus and stacking, inside the compositor. GNOME Shell and KWin both run this file.
//
// The compositor gives a new window the focus, and it is given back in the same turn of its loop, so no key
// comes between. Only the daemon can tell whose an unknown process is. Its window is held back until the daemon has said.

// How long a window counts as new, and how long the person's own may wait for a daemon that is stuck.
const YOUNG_MS = 1500, VERDICT_MS = 3000;
// These bound what a daemon that has stopped can leave behind.
const HOLD_MS = 60000, LOAN_MS = 2000;
// How long after an action a window that was already there counts as its doing.
const AFTER_ACTION_MS = 700;

// The view, its owner, and so on.
function lineage(view, views) {
    const found = [];
    for (let next = view; next && !found.includes(next); next = views.find(each => each.id === next.owner))
        found.push(next);
    return found;
}

function belongsTo(view, pids, views) {
    return lineage(view, views).some(each => pids.includes(each.pid));
}

export class Keeper {
    constructor(desktop, tell) {
        this._desktop = desktop;
        this._tell = tell;
        this._pids = [];
        this._holdsUntil = this._actsUntil = 0;
        this._loan = null;
        this._isRestoring = false;
        // By id: when the window first showed or had the focus, and for one that was asked about, whether it is ours.
        this._shownAt = new Map(desktop.views().map(view => [view.id, 0]));
        this._verdicts = new Map();
        this._accept();
    }

    get isLent() {
        return this._loan !== null;
    }

    get isBusy() {
        return this.isLent || Date.now() < this._holdsUntil;
    }

    hold(pids, isActing) {
        if (!this.isBusy)
            this._accept();
        this._pids = pids;
        this._holdsUntil = Date.now() + HOLD_MS;
        this._actsUntil = isActing ? this._holdsUntil : Math.min(this._actsUntil, Date.now() + AFTER_ACTION_MS);
    }

    release() {
        this._holdsUntil = this._actsUntil = 0;
    }

    judge(id, isOurs) {
        if (this._verdicts.get(id) !== null)
            return;
        this._verdicts.set(id, isOurs);
        if (!isOurs && !this._loan && !this._desktop.views().some(view => view.id === id && view.minimized))
            this.bringForward(id);
    }

    bringForward(id) {
        this._quietly(() => this._desktop.activate(id));
        this._accept();
        this._home = id;
    }

    lend(id) {
        this._accept();
        const views = this._desktop.views(), view = views.find(each => each.id === id);
        // A file dialog's owner is another process, and gets the focus when the dialog closes.
        const pids = lineage(view, views).map(each => each.pid);
        this._loan = {id, pids, wasMinimized: view.minimized, workspace: this._desktop.workspace()};
        this.renew();
        this._desktop.activate(id);
    }

    renew() {
        const loan = this._loan;
        if (!loan)
            return;
        const renewal = loan.renewal = {};
        this._desktop.later(LOAN_MS, () => this._loan === loan && loan.renewal === renewal && this.takeBack());
    }

    takeBack() {
        const loan = this._loan;
        if (!loan)
            return;
        this._desktop.releaseInput();
        this._loan = null;
        // A window that the action has opened may yet ask for the focus.
        for (const view of this._desktop.views().filter(each => !this._order.includes(each.id)))
            this._shownAt.set(view.id, Date.now());
        this._quietly(() => {
            if (loan.wasMinimized)
                this._desktop.minimize(loan.id);
            this._desktop.showWorkspace(loan.workspace);
        });
        this._restore();
    }

    // A window has shown, or the focus has moved.
    notice() {
        if (this._isRestoring)
            return;
        const views = this._desktop.views(), now = Date.now();
        const fresh = views.filter(view => !this._shownAt.has(view.id));
        this._shownAt = new Map(views.map(view => [view.id, fresh.includes(view) ? now : this._shownAt.get(view.id)]));
        this._verdicts = new Map([...this._verdicts].filter(([id]) => this._shownAt.has(id)));
        // One that opens minimised, as the card does, is judged before the person goes to it, so they need not wait.
        for (const view of fresh.filter(each => this.isBusy && each.minimized && !this._isKnown(each, views)))
            this._ask(view.id);
        const focused = views.find(view => view.focused), hasMoved = focused && focused.id !== this._home;
        if (this._loan) {
            // Only the person's move to a third app counts.
            if (hasMoved && !belongsTo(focused, this._loan.pids, views) && !this._isYoung(focused)) {
                this._home = focused.id;
                this._order = [...this._order.filter(id => id !== focused.id), focused.id];
                this._loan.workspace = this._desktop.workspace();
            }
        } else if (hasMoved && !this._isToBeHeld(focused, views)) {
            this._accept();
            if (this.isBusy)
                this._tell('arrived', focused.id);
        } else if (hasMoved || fresh.some(view => this._isKnown(view, views) && this._isToBeHeld(view, views))) {
            if (hasMoved && !this._isKnown(focused, views))
                this._ask(focused.id);
            this._restore();
            // The compositor may go on to raise the window, once it has told of the focus.
            const home = this._home;
            this._desktop.later(0, () => this._home === home && !this._loan && this._restore());
        }
    }

    _isToBeHeld(view, views) {
        const home = views.find(each => each.id === this._home);
        if (!this.isBusy || !home || home.minimized || home.elsewhere || view.kind === 'other')
            return false;
        // An app that has the focus passes it to its own dialogs, but not to one that it shows for another app.
        if (belongsTo(views.find(each => each.id === view.owner) ?? view, [home.pid], views))
            return false;
        const isYoung = this._isYoung(view);
        const mayBeOurs = this._isKnown(view, views)
            ? isYoung || Date.now() < this._actsUntil
            : isYoung && this._verdicts.get(view.id) !== false;
        return mayBeOurs && !this._desktop.isChosen(view, this._order, isYoung);
    }

    _isYoung(view) {
        return Date.now() - this._shownAt.get(view.id) < YOUNG_MS;
    }

    _isKnown(view, views) {
        return this._verdicts.get(view.id) === true || belongsTo(view, this._pids, views);
    }

    _ask(id) {
        if (this._verdicts.has(id))
            return;
        this._verdicts.set(id, null);
        this._tell('held', id);
        this._desktop.later(VERDICT_MS, () => this.judge(id, false));
    }

    _accept() {
        const views = this._desktop.views();
        this._home = views.find(view => view.focused)?.id;
        this._order = views.filter(view => view.kind !== 'other').map(view => view.id);
    }

    // A new window goes just above the one that it belongs to, or else just below the person's.
    _restore() {
        const views = this._desktop.views().filter(view => view.kind !== 'other');
        const order = this._order.filter(id => views.some(view => view.id === id));
        for (const view of views.filter(each => !order.includes(each.id))) {
            const place = order.includes(view.owner) ? order.indexOf(view.owner) + 1 : order.indexOf(this._home);
            order.splice(place < 0 ? order.length : place, 0, view.id);
        }
        this._order = order;
        this._quietly(() => {
            if (order.includes(this._home))
                this._desktop.focus(this._home);
            const now = this._desktop.views().filter(view => view.kind !== 'other');
            const first = order.findIndex((id, place) => now[place]?.id !== id);
            for (const id of first < 0 ? [] : order.slice(first))
                this._desktop.raise(id);
        });
    }

    _quietly(change) {
        this._isRestoring = true;
        try {
            change();
        } finally {
            this._isRestoring = false;
        }
    }
}

// What the daemon may ask of either compositor.
export function requests(desktop, keeper) {
    return {
        list: x11Ids => ({views: desktop.views(x11Ids), pointer: desktop.pointer()}),
        windowAt: (x, y) => desktop.windowAt(x, y),
        place: (id, frame) => desktop.place(id, frame),
        restore: id => desktop.restore(id),
        close: id => desktop.close(id),
        bringForward: id => keeper.bringForward(id),
        hold: (pids, isActing) => keeper.hold(pids, isActing),
        release: () => keeper.release(),
        judge: (id, isOurs) => keeper.judge(id, isOurs),
        lend: id => keeper.lend(id),
        renew: () => keeper.renew(),
        takeBack: () => keeper.takeBack(),
    };
}
