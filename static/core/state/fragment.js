// The state as a URL fragment. Each key of the state is declared once, as a field: its name in the
// URL, and a codec that reads and writes its value. What is absent or malformed takes its default.

/** @import {Span} from '../../util/format.js' */

/**
 * @template T
 * @typedef {{read(text: string): T, write(value: T): string}} Codec The default is written as "".
 */

/** @typedef {Record<string, Codec<any> & {name: string, isMove: boolean}>} Fields By their keys in the state. */

/**
 * @template {Fields} F
 * @typedef {{[Key in keyof F]: ReturnType<F[Key]['read']>}} Values The state that some fields hold.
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
export function flag(word) {
    return { read: (text) => text === word, write: (value) => (value ? word : '') };
}

/** @type {Codec<string>} */
export const TEXT = { read: (text) => text, write: (value) => value };
/** @type {Codec<string[]>} */
export const KEYS = {
    read: (text) => text.split(',').filter(Boolean),
    write: (keys) => keys.join(),
};
/** @type {Codec<number[]>} */
export const IDS = { read: (text) => [...new Set(integers(text))], write: (ids) => ids.join() };
/** @type {Codec<number | null>} */
export const ID = { read: (text) => integers(text)[0] ?? null, write: (id) => String(id ?? '') };
/** @type {Codec<number>} */
export const INTEGER = {
    read: (text) => integers(text)[0] ?? 0,
    write: (value) => String(Math.round(value) || ''),
};
/** @type {Codec<Span | null>} */
export const SPAN = {
    read(text) {
        const [start, stop] = integers(text);
        return stop > start ? { start, stop } : null;
    },
    write: (span) => (span ? `${Math.round(span.start)},${Math.round(span.stop)}` : ''),
};

/**
 * @template T
 * @param {string} name in the URL, which links rely on: it must never change
 * @param {Codec<T>} codec
 * @param {{isMove?: boolean}} [options] a move is a step of the browser's history
 */
export function field(name, codec, { isMove = false } = {}) {
    return { name, isMove, ...codec };
}

/**
 * Whether a fragment was written in a version that this code cannot read.
 * @param {string} fragment
 */
export function isForeign(fragment) {
    return (new URLSearchParams(fragment.slice(1)).get('v') ?? VERSION) !== VERSION;
}

/**
 * @template {Fields} F
 * @param {F} fields
 * @param {string} fragment with its "#"
 */
export function readFragment(fields, fragment) {
    const given = new URLSearchParams(isForeign(fragment) ? '' : fragment.slice(1));
    const values = Object.entries(fields).map(([key, { name, read }]) => [
        key,
        read(given.get(name) ?? ''),
    ]);
    return /** @type {Values<F>} */ (Object.fromEntries(values));
}

/**
 * @template {Fields} F
 * @param {F} fields
 * @param {Partial<Values<F>>} state
 */
export function writeFragment(fields, state) {
    const written = new URLSearchParams({ v: VERSION });
    for (const [key, { name, write }] of Object.entries(fields)) {
        const text = key in state ? write(state[key]) : '';
        if (text) written.set(name, text);
    }
    return `#${written.toString().replaceAll('%2C', ',')}`;
}
