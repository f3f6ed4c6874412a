// Everything that a link restores. Values are replaced, never changed in place.

import {
    field,
    ID,
    IDS,
    INTEGER,
    KEYS,
    readFragment,
    SPAN,
    TEXT,
    writeFragment,
} from './fragment.js';

/** @import {Fields, Values} from './fragment.js' */

/** The core's part of the state. Each feature adds its own `fields`. */
export const CORE_FIELDS = {
    profile: field('p', TEXT),
    /** The times on screen; null is the whole run. */
    window: field('t', SPAN, { isMove: true }),
    /** In pixels. */
    scroll: field('y', INTEGER),
    /** The id of the selected interval. */
    selection: field('sel', ID, { isMove: true }),
    /** The keys of the rows that the user has unfolded, and then of those folded. */
    opened: field('open', KEYS),
    closed: field('fold', KEYS),
    /** The tracks that the user has switched between stacked and flat. */
    stacked: field('stack', IDS),
    pinned: field('pin', IDS),
    hidden: field('hide', IDS),
    filter: field('filter', TEXT),
    /** In steps from the usual height. */
    rowSize: field('rows', INTEGER),
    ruler: field('ruler', SPAN),
    /** The times that analyses are asked about; null is the whole run. */
    region: field('region', SPAN),
    /** The region's tracks, groups or nodes; an empty list is all of them. */
    regionTracks: field('tracks', IDS),
    /** The id of the open tab. */
    panel: field('panel', TEXT),
};

/** @typedef {Values<typeof CORE_FIELDS>} State */

/**
 * Two fields of one key or name would overwrite each other, so that is refused.
 * @param {Fields[]} lists
 * @returns {Fields}
 */
function joinFields(lists) {
    const entries = lists.flatMap((fields) => Object.entries(fields));
    entries.forEach(([key, { name }], place) => {
        const first = entries.findIndex((other) => other[0] === key || other[1].name === name);
        if (first < place) throw new Error(`The field ${key} (${name}) is declared twice.`);
    });
    return Object.fromEntries(entries);
}

/**
 * One store holds every field. Its type names only those that its user may know of.
 * @template {State} [S=State]
 */
export class Store {
    /** @type {{keys: PropertyKey[] | null, listener: () => void}[]} */
    #subscribers = [];

    /**
     * @param {Fields[]} featureFields
     * @param {string} fragment that gives the first state
     */
    constructor(featureFields, fragment) {
        this.fields = joinFields([CORE_FIELDS, ...featureFields]);
        this.state = this.read(fragment);
    }

    /** The state as a link, with its "#". */
    get fragment() {
        return writeFragment(this.fields, this.state);
    }

    /**
     * The state that a link stands for.
     * @param {string} fragment
     */
    read(fragment) {
        return /** @type {S} */ (readFragment(this.fields, fragment));
    }

    /** @param {Partial<S>} patch */
    update(patch) {
        const before = this.state;
        const changed = /** @type {(keyof S)[]} */ (Object.keys(patch)).filter(
            (key) => JSON.stringify(patch[key]) !== JSON.stringify(before[key]),
        );
        if (!changed.length) return;
        this.state = { ...before, ...patch };
        for (const { keys, listener } of this.#subscribers) {
            if (!keys || changed.some((key) => keys.includes(key))) listener();
        }
    }

    /**
     * @param {(keyof S)[] | null} keys null for all
     * @param {() => void} listener
     */
    subscribe(keys, listener) {
        this.#subscribers.push({ keys, listener });
    }

    /**
     * Like subscribe(), but it also calls the listener at once.
     * @param {(keyof S)[] | null} keys
     * @param {(state: S) => void} listener
     */
    follow(keys, listener) {
        this.subscribe(keys, () => listener(this.state));
        listener(this.state);
    }
}
