// Everything that a link restores. Values are replaced, never changed in place.

/** @import {Span} from '../../util/format.js' */

/**
 * @typedef {object} State
 * @property {string} profile
 * @property {Span | null} window null is the whole run
 * @property {number} scroll pixels
 * @property {number | null} selection an interval's id
 * @property {string[]} opened rows unfolded against their default
 * @property {string[]} closed rows folded against their default
 * @property {number[]} stacked tracks stacked or flat against their default; tracks too are the next two
 * @property {number[]} pinned
 * @property {number[]} hidden
 * @property {number[]} kept intervals to compare
 * @property {number | null} memory the track that the Memory tab shows; null is the fullest
 * @property {number | null} instant of the Memory tab; null is the memory's peak
 * @property {string[]} cell of the matrix of traffic: its source and target, for each step in
 * @property {string} filter
 * @property {number} rowSize steps from the usual height
 * @property {Span | null} ruler
 * @property {Span | null} region whose statistics are shown; null is the whole run
 * @property {number[]} regionTracks its tracks, groups or nodes; with none, all
 * @property {string} statisticsView "top-down" or "bottom-up"; else the table of names
 * @property {string} statisticsKind the kinds that are listed
 * @property {string} statisticsOrder a column, after "-" if descending
 * @property {string} statisticsName the row whose histogram shows, as KIND:NAME
 * @property {string} highlight the name to light while the rest is dimmed
 * @property {string} search a query, as in docs/search.md
 * @property {string} searchOrder of its list: a column, after "-" if descending
 * @property {string} select a query, as in docs/selection.md
 * @property {string} sql the console's query
 * @property {boolean} pathOnly whether all but the critical path is dimmed
 * @property {boolean} fullPath whether the path shows the runtime's own steps
 * @property {number | null} pathEnd the interval that the path ends with; null for the run's last
 * @property {boolean} pathInWindow whether the path's totals are those of the window
 * @property {string} panel the open tab
 */

export class Store {
    /** @type {{keys: (keyof State)[] | null, listener: () => void}[]} */
    #subscribers = [];

    /** @param {State} state */
    constructor(state) {
        this.state = state;
    }

    /** @param {Partial<State>} patch */
    update(patch) {
        const before = this.state;
        const changed = /** @type {(keyof State)[]} */ (Object.keys(patch)).filter(
            (key) => JSON.stringify(patch[key]) !== JSON.stringify(before[key]),
        );
        if (!changed.length) return;
        this.state = { ...before, ...patch };
        for (const { keys, listener } of this.#subscribers) {
            if (!keys || keys.some((key) => changed.includes(key))) listener();
        }
    }

    /**
     * @param {(keyof State)[] | null} keys null for all
     * @param {() => void} listener
     */
    subscribe(keys, listener) {
        this.#subscribers.push({ keys, listener });
    }

    /**
     * Like subscribe(), but it also calls the listener at once.
     * @param {(keyof State)[]} keys
     * @param {(state: State) => void} listener
     */
    follow(keys, listener) {
        this.subscribe(keys, () => listener(this.state));
        listener(this.state);
    }

    /**
     * @param {'stacked' | 'pinned' | 'hidden'} key
     * @param {number} track
     */
    toggle(key, track) {
        const tracks = this.state[key];
        const others = tracks.filter((id) => id !== track);
        this.update({ [key]: others.length < tracks.length ? others : [...tracks, track] });
    }

    /** @param {'pathOnly' | 'fullPath'} key */
    flip(key) {
        this.update({ [key]: !this.state[key] });
    }

    /**
     * @param {string[]} rows
     * @param {boolean} open
     */
    fold(rows, open) {
        const opened = this.state.opened.filter((key) => !rows.includes(key));
        const closed = this.state.closed.filter((key) => !rows.includes(key));
        (open ? opened : closed).push(...rows);
        this.update({ opened, closed });
    }
}
