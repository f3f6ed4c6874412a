// The state as a URL fragment. A field that is absent or malformed takes its default.

/** @import {State} from './store.js' */
/** @import {Span} from '../../util/format.js' */

/**
 * @template T
 * @typedef {{read(text: string): T, write(value: T): string}} Codec
 */

const VERSION = '1';

/** @param {string} text */
function integers(text) {
    return (text ? text.split(',') : []).map(Number).filter(Number.isSafeInteger);
}

/**
 * @param {string} word stands for true
 * @returns {Codec<boolean>}
 */
function flag(word) {
    return { read: (text) => text === word, write: (value) => (value ? word : '') };
}

/** @type {Codec<string>} */
const TEXT = { read: (text) => text, write: (value) => value };
/** @type {Codec<string[]>} */
const KEYS = { read: (text) => text.split(',').filter(Boolean), write: (keys) => keys.join() };
/** @type {Codec<number[]>} */
const IDS = { read: (text) => [...new Set(integers(text))], write: (ids) => ids.join() };
/** @type {Codec<number | null>} */
const ID = { read: (text) => integers(text)[0] ?? null, write: (id) => String(id ?? '') };
/** @type {Codec<number>} */
const INTEGER = {
    read: (text) => integers(text)[0] ?? 0,
    write: (value) => String(Math.round(value) || ''),
};
/** @type {Codec<Span | null>} */
const SPAN = {
    read(text) {
        const [start, stop] = integers(text);
        return stop > start ? { start, stop } : null;
    },
    write: (span) => (span ? `${Math.round(span.start)},${Math.round(span.stop)}` : ''),
};

/** @type {{[Key in keyof State]: [string, Codec<State[Key]>]}} */
const FIELDS = {
    profile: ['p', TEXT],
    window: ['t', SPAN],
    scroll: ['y', INTEGER],
    selection: ['sel', ID],
    opened: ['open', KEYS],
    closed: ['fold', KEYS],
    stacked: ['stack', IDS],
    pinned: ['pin', IDS],
    hidden: ['hide', IDS],
    kept: ['keep', IDS],
    memory: ['mem', ID],
    instant: ['at', ID],
    cell: ['cell', KEYS],
    filter: ['filter', TEXT],
    rowSize: ['rows', INTEGER],
    ruler: ['ruler', SPAN],
    region: ['region', SPAN],
    regionTracks: ['tracks', IDS],
    statisticsView: ['stats', TEXT],
    statisticsKind: ['kinds', TEXT],
    statisticsOrder: ['sort', TEXT],
    statisticsName: ['hist', TEXT],
    highlight: ['light', TEXT],
    search: ['q', TEXT],
    searchOrder: ['qsort', TEXT],
    select: ['select', TEXT],
    sql: ['sql', TEXT],
    pathOnly: ['path', flag('only')],
    fullPath: ['scope', flag('full')],
    pathEnd: ['end', ID],
    pathInWindow: ['totals', flag('window')],
    panel: ['panel', TEXT],
};
const ENTRIES = /** @type {[keyof State, [string, Codec<unknown>]][]} */ (Object.entries(FIELDS));

/**
 * Whether a fragment was written in a version that this code cannot read.
 * @param {string} fragment
 */
export function isForeign(fragment) {
    return (new URLSearchParams(fragment.slice(1)).get('v') ?? VERSION) !== VERSION;
}

/** @param {string} fragment with its "#" */
export function readFragment(fragment) {
    const fields = new URLSearchParams(isForeign(fragment) ? '' : fragment.slice(1));
    const values = ENTRIES.map(([key, [name, codec]]) => [key, codec.read(fields.get(name) ?? '')]);
    return /** @type {State} */ (Object.fromEntries(values));
}

/** @param {Partial<State>} state */
export function writeFragment(state) {
    const fields = new URLSearchParams({ v: VERSION });
    for (const [key, [name, codec]] of ENTRIES) {
        const text = key in state ? codec.write(state[key]) : '';
        if (text) fields.set(name, text);
    }
    return `#${fields.toString().replaceAll('%2C', ',')}`;
}
