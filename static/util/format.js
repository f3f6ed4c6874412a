// Times, sizes and counts as text, and typed times back as numbers.

/** @typedef {{start: number, stop: number}} Span Nanoseconds, half-open. */

const TIME_UNITS = [
    { name: 's', digits: 9 },
    { name: 'ms', digits: 6 },
    { name: 'µs', digits: 3 },
    { name: 'ns', digits: 0 },
];
/** @type {Map<string, number>} */
const TYPED_UNITS = new Map(
    Object.entries({ h: 3600e9, min: 60e9, s: 1e9, ms: 1e6, us: 1e3, µs: 1e3, μs: 1e3, ns: 1 }),
);
const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
const MAX_UNGROUPED = 5;
const NARROW_SPACE = '\u202f';

/**
 * @param {{start_ns: number, stop_ns: number}} interval
 * @returns {Span}
 */
export function spanOf(interval) {
    return { start: interval.start_ns, stop: interval.stop_ns };
}

/**
 * A span as the parameters of a request. Null is the whole run.
 * @param {Span | null} span
 */
export function spanQuery(span) {
    return {
        start_ns: span ? Math.round(span.start) : '',
        stop_ns: span ? Math.round(span.stop) : '',
    };
}

/** @param {number} ns */
function unitFor(ns) {
    return TIME_UNITS.find((unit) => Math.abs(ns) >= 10 ** unit.digits) ?? TIME_UNITS[3];
}

/**
 * A length of time, to four digits.
 * @param {number} ns
 */
export function formatDuration(ns) {
    const unit = unitFor(ns);
    const value = Math.round(ns) / 10 ** unit.digits;
    return `${Math.abs(value) < 1000 ? Number(value.toPrecision(4)) : Math.round(value)} ${unit.name}`;
}

/**
 * A time with every digit down to `resolution`. The digits are cut from the integer's text, so
 * they are exact.
 * @param {number} ns
 * @param {number} [resolution]
 * @param {number} [magnitude] picks the unit, so that several times can share one
 */
export function formatTime(ns, resolution = 1, magnitude = ns) {
    const unit = unitFor(magnitude);
    const dropped = Math.min(unit.digits, Math.max(0, Math.floor(Math.log10(resolution))));
    const decimals = unit.digits - dropped;
    const rounded = Math.round(Math.abs(ns) / 10 ** dropped);
    const digits = String(rounded).padStart(decimals + 1, '0');
    const whole = digits.slice(0, digits.length - decimals);
    const parting = decimals > MAX_UNGROUPED ? NARROW_SPACE : '';
    const fraction = digits.slice(whole.length).replace(/(\d{3})(?=\d)/g, `$1${parting}`);
    return `${ns < 0 && rounded ? '-' : ''}${whole}${fraction && '.'}${fraction} ${unit.name}`;
}

/** @param {Span} span */
export function formatSpan({ start, stop }) {
    const resolution = (stop - start) / 1000;
    return `${formatTime(start, resolution, stop)} to ${formatTime(stop, resolution)}`;
}

/**
 * Reads "1.5s to 1.6s", "10 - 20 ms" or "2s + 300us". A unit serves both ends if one has none.
 * @param {string} text
 * @returns {Span | null}
 */
export function parseSpan(text) {
    const time = String.raw`(-?(?:\d+\.?\d*|\.\d+))(h|min|[mnuµμ]?s)?`;
    const pattern = new RegExp(String.raw`^${time}(to|-|–|\.\.|\+)${time}$`);
    const match = pattern.exec(text.toLowerCase().replace(/\s/g, ''));
    if (!match) return null;
    const [, first, firstUnit, separator, second, secondUnit] = match;
    const start = Math.round(Number(first) * (TYPED_UNITS.get(firstUnit ?? secondUnit) ?? NaN));
    const other = Math.round(Number(second) * (TYPED_UNITS.get(secondUnit ?? firstUnit) ?? NaN));
    const stop = separator === '+' ? start + other : other;
    return stop > start && Number.isFinite(stop - start) ? { start, stop } : null;
}

/** @param {number} bytes */
export function formatBytes(bytes) {
    const power = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
    return `${Number((bytes / 1024 ** power).toPrecision(4))} ${BYTE_UNITS[power]}`;
}

/** @param {number} fraction */
export function formatPercent(fraction) {
    return `${(fraction * 100).toFixed(fraction > 0 && fraction < 0.1 ? 1 : 0)}%`;
}

/**
 * A share to a tenth of a percent, which never rounds to all or to nothing.
 * @param {number} fraction
 */
export function formatShare(fraction) {
    if (fraction > 0 && fraction < 0.001) return '<0.1%';
    const percent = fraction < 1 ? Math.min(99.9, fraction * 100) : fraction * 100;
    return `${Number(percent.toFixed(1))}%`;
}

const GROUPED = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 16 });

/** @param {number} value */
export function formatNumber(value) {
    return GROUPED.format(value);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function formatCount(count, noun) {
    return `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;
}

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });
const LAST_DATE_MS = 8e15;

/** @param {number} seconds since 1970 */
export function formatDate(seconds) {
    return DATE.format(Math.min(seconds * 1000, LAST_DATE_MS));
}

/**
 * The size of a run in one line.
 * @param {number} ns
 * @param {number} nodes
 * @param {number} intervals
 */
export function formatRun(ns, nodes, intervals) {
    const counts = [formatCount(nodes, 'node'), formatCount(intervals, 'interval')];
    return [formatDuration(ns), ...counts].join(' · ');
}

/**
 * "mapper_call" as "Mapper call".
 * @param {string} key
 */
export function formatKey(key) {
    return key.charAt(0).toUpperCase() + key.slice(1).replaceAll('_', ' ');
}

/**
 * A source line without its folders.
 * @param {string | null | undefined} source
 */
export function formatSource(source) {
    return source?.slice(source.lastIndexOf('/') + 1) ?? '';
}
