// Shows any metadata. A value's key says what it measures, and its shape how it is laid out.

import { button, element, pairList, table } from '../../util/dom.js';
import {
    formatBytes,
    formatDuration,
    formatKey,
    formatNumber,
    formatTime,
} from '../../util/format.js';
import { andMore } from './parts.js';

/** @import {Child} from '../../util/dom.js' */

/** @typedef {{goTo: (interval: number) => void, depth: number}} Context */

const MAX_DEPTH = 6;
const MAX_ROWS = 500;
const MAX_INLINE_LENGTH = 80;
const INSTANT_KEY = /(^|_)(created?|ready|start|stop|at|sent|spawn(ed)?|destroy(ed)?|time)_ns$/;
const BYTES_KEY = /(^|_)(bytes|size|capacity)$/;
const RATE_KEY = /(^|_)(bandwidth|bytes_per_s(econd)?)$/;

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
function isRecord(value) {
    return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** @param {string} key */
function headingOf(key) {
    return formatKey(key.replace(/_ns$/, ''));
}

/**
 * @param {string} key
 * @param {number} value
 */
export function showNumber(key, value) {
    /**
     * @param {string} text
     * @param {string} unit
     */
    const rounded = (text, unit) =>
        element('span', { title: `${formatNumber(value)} ${unit}` }, text);
    if (INSTANT_KEY.test(key)) return formatTime(value);
    if (key.endsWith('_ns')) return rounded(formatDuration(value), 'ns');
    if (RATE_KEY.test(key)) return `${formatBytes(value)}/s`;
    if (BYTES_KEY.test(key)) return rounded(formatBytes(value), 'bytes');
    return String(value);
}

/**
 * Provenance often arrives as JSON in a string.
 * @param {unknown} value
 * @returns {unknown}
 */
function unwrap(value) {
    if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value;
    try {
        return JSON.parse(value);
    } catch {
        return value;
    }
}

/**
 * An object that holds an `interval_id` and one other value stands for that interval.
 * @param {Record<string, unknown>} record
 */
function referenceIn({ interval_id: id, ...rest }) {
    const [label, ...more] = Object.values(rest);
    const isReference = typeof id === 'number' && typeof label === 'string' && !more.length;
    return isReference ? { id, label } : null;
}

/**
 * Whether a value needs a block of its own.
 * @param {unknown} value
 * @returns {boolean}
 */
export function isBulky(value) {
    const inner = unwrap(value);
    if (typeof inner === 'string') return inner.includes('\n');
    if (!Array.isArray(inner)) return isRecord(inner) && !referenceIn(inner);
    return (
        inner.some((item) => typeof item === 'object') || inner.join().length > MAX_INLINE_LENGTH
    );
}

/**
 * @param {string} key
 * @param {unknown[]} items
 * @param {Context} context
 */
function showList(key, items, context) {
    const shown = items.slice(0, MAX_ROWS);
    const rest = andMore(items.length - shown.length);
    if (shown.length && shown.every(isRecord)) {
        const keys = [...new Set(shown.flatMap(Object.keys))];
        const rows = shown.map((item) => keys.map((name) => showValue(name, item[name], context)));
        return element('div', {}, table(keys.map(headingOf), rows), rest);
    }
    const values = shown.map((item) => showValue(key, item, context));
    if (!isBulky(items)) {
        return element('span', {}, ...values.flatMap((value, i) => (i ? [', ', value] : [value])));
    }
    const list = element('ul', {}, ...values.map((value) => element('li', {}, value)));
    return element('div', {}, list, rest);
}

/**
 * @param {string} key
 * @param {unknown} wrapped
 * @param {Context} context
 * @returns {Child}
 */
function showValue(key, wrapped, context) {
    const value = unwrap(wrapped);
    if (value === null || value === undefined) return '';
    if (typeof value === 'number') return showNumber(key, value);
    if (typeof value !== 'object') {
        const text = String(value);
        return text.includes('\n') ? element('pre', {}, text) : text;
    }
    if (context.depth >= MAX_DEPTH) return '…';
    const inner = { ...context, depth: context.depth + 1 };
    if (Array.isArray(value)) return showList(key, value, inner);
    const reference = isRecord(value) && referenceIn(value);
    if (reference)
        return button({ class: 'link' }, () => context.goTo(reference.id), reference.label);
    return pairList(showEntries(Object.entries(value), inner));
}

/**
 * @param {[string, unknown][]} entries
 * @param {Context} context
 * @returns {[string, Child][]}
 */
export function showEntries(entries, context) {
    return entries.map(([key, value]) => [headingOf(key), showValue(key, value, context)]);
}
