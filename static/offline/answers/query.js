// The part of docs/search.md that a site can answer: names, lines, kinds, places and times. Any
// other term is refused by name, so that no answer is silently partial.

import { NeedsServer, needsServer } from './refusal.js';

/**
 * A term tests either a text or a number.
 * @typedef {object} Term
 * @property {string} key
 * @property {boolean} negated
 * @property {(value: any) => boolean} fits
 * @property {number} [bound] the time that it compares with
 * @property {(line: string) => boolean} [fitsLine] for `source`, whose `fits` is for metadata
 */

/** @typedef {{sign: string, text: string, regex: RegExp | null}} Test */

const MOST_TERMS = 32;
const KEY = /(\w*)(?!::)(<=|>=|!=|==|<|>|=|:)/y;
const QUOTED = /"((?:[^"\\]|\\[^])*)"/y;
const REGEX = /\/((?:[^/\\]|\\[^])*)\/(i?)/y;
const WORD = /[^ \t\r\n]+/y;
const SPACES = /[ \t\r\n]*/y;
/** @type {Record<string, number>} */
const UNITS = { ns: 1, us: 1e3, µs: 1e3, ms: 1e6, s: 1e9, min: 60e9, h: 3600e9 };
/** What PCRE2 reads otherwise than JavaScript does, and repeated groups, which may take for ever. */
const FOREIGN_REGEX = /\\[^dDwWsSbB\W]|\(\?(?!:)|\[\^?\]|\[:|\)[*+{]/;

/** Nothing can stop a regex here, so one is refused if it may take too long on a name, or has on many. */
const MOST_REGEX_STEPS = 1e9;
const MOST_REGEX_MS = 5000;

/** @param {string} text */
function lowerAscii(text) {
    return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

/**
 * @param {string} source
 * @param {string} flag
 */
function compile(source, flag) {
    const refusal = needsServer(`The regex /${source}/`);
    if (FOREIGN_REGEX.test(source)) throw refusal;
    try {
        return new RegExp(source, `u${flag}`);
    } catch {
        throw refusal;
    }
}

/**
 * In how many ways a regex with no repeated group may try a text of some length.
 * @param {string} source
 * @returns {(length: number) => number}
 */
function waysToTry(source) {
    const bare = source.replace(/\\[^]|\[(?:\\[^]|[^\]\\])*\]|(?<=\()\?:/g, 'x');
    const repeats = bare.match(/[*+{]/g)?.length ?? 0;
    const options = bare.match(/(?<![*+?}])\?/g)?.length ?? 0;
    let forks = 2 ** options;
    const branches = [1];
    for (const sign of `${bare})`) {
        if (sign === '(') branches.push(1);
        if (sign === '|') branches[branches.length - 1]++;
        if (sign === ')') forks *= branches.pop() ?? 1;
    }
    return (length) => {
        // The start and the end of each repeat are places in the text, in order.
        let ways = forks;
        for (let i = 1; i <= repeats + 1; i++) ways *= (length + i) / i;
        return ways;
    };
}

/**
 * @param {RegExp} regex
 * @returns {(value: string) => boolean}
 */
function regexTest(regex) {
    const ways = waysToTry(regex.source);
    let spentMs = 0;
    return (value) => {
        if (/[^\S \t]/.test(value) && /[.$]|\\s/i.test(regex.source))
            throw needsServer('This regex, on names with line breaks,');
        if (ways(value.length) > MOST_REGEX_STEPS || spentMs > MOST_REGEX_MS)
            throw needsServer('A regex with so many repeats, on names so long,');
        const before = performance.now();
        const fits = regex.test(value);
        spentMs += performance.now() - before;
        return fits;
    };
}

/**
 * @param {Test} test
 * @returns {(value: string) => boolean}
 */
function textTest({ sign, text, regex }) {
    if (sign === '=') return (value) => value === text;
    const part = lowerAscii(text);
    return regex ? regexTest(regex) : (value) => lowerAscii(value).includes(part);
}

/**
 * "heat.py:1" fits the end of a line, from the start of a file's or folder's name.
 * @param {Test} test
 * @returns {(line: string) => boolean}
 */
function lineTest(test) {
    const { sign, text, regex } = test;
    if (sign !== ':' || regex || !/:\d+$/.test(text)) return textTest(test);
    return (line) =>
        line.endsWith(text) &&
        (line === text || /[/\\]/.test(line[line.length - text.length - 1] + text[0]));
}

/**
 * @param {string} sign
 * @param {number} bound
 * @returns {(value: number) => boolean}
 */
function numberTest(sign, bound) {
    if (sign === '<') return (value) => value < bound;
    if (sign === '<=') return (value) => value <= bound;
    if (sign === '>') return (value) => value > bound;
    if (sign === '>=') return (value) => value >= bound;
    return (value) => value === bound;
}

/**
 * Nanoseconds, with any fraction of one cut off; NaN if it is no time.
 * @param {string} text
 */
function parseTime(text) {
    const [, minus, whole, fraction, unit] = /^(-?)(\d*)\.?(\d*) ?(\D+)$/.exec(text) ?? [];
    if (!Object.hasOwn(UNITS, unit) || !(whole + fraction)) return text === '0' ? 0 : NaN;
    const ns = (BigInt(whole + fraction) * BigInt(UNITS[unit])) / 10n ** BigInt(fraction.length);
    return Number(minus ? -ns : ns);
}

class Parser {
    #text;
    #kinds;
    #at = 0;
    #valueAt = 0;

    /**
     * @param {string} text
     * @param {string[]} kinds
     */
    constructor(text, kinds) {
        this.#text = text;
        this.#kinds = kinds;
    }

    terms() {
        const terms = [];
        for (this.#take(SPACES); this.#at < this.#text.length; this.#take(SPACES)) {
            if (terms.length === MOST_TERMS)
                throw this.#mistake(`there may be at most ${MOST_TERMS} terms`, this.#at);
            terms.push(this.#term());
        }
        return terms;
    }

    /** @param {RegExp} pattern */
    #take(pattern) {
        pattern.lastIndex = this.#at;
        const match = pattern.exec(this.#text);
        if (match) this.#at = pattern.lastIndex;
        return match;
    }

    /** @param {string} message */
    #mistake(message, at = this.#valueAt) {
        const column = [...this.#text.slice(0, at)].length + 1;
        return new Error(`column ${column} of the query: ${message}`);
    }

    /** @returns {Term} */
    #term() {
        const hasMinus = Boolean(this.#take(/-/y));
        const keyAt = this.#at;
        const [, key = 'name', written = ':'] = this.#take(KEY) ?? [];
        if (!key)
            throw this.#mistake(`'${written}' needs a key before it, with no space between`, keyAt);
        const test = this.#value(written === '!=' || written === '==' ? '=' : written);
        const term = { key, negated: hasMinus !== (written === '!=') };
        if (key !== 'source')
            return { ...term, fits: this.#test(key, test), bound: parseTime(test.text) };
        if (test.sign !== ':' && (test.sign !== '=' || /^[-.\d]/.test(test.text)))
            throw needsServer("Comparing 'source' with a number");
        return { ...term, fits: textTest(test), fitsLine: lineTest(test) };
    }

    /**
     * @param {string} sign
     * @returns {Test}
     */
    #value(sign) {
        this.#valueAt = this.#at;
        const mark = this.#text[this.#at];
        const isRegex = mark === '/' && sign === ':';
        if (mark !== '"' && !isRegex) {
            const [text] = this.#take(WORD) ?? [];
            if (!text) throw this.#mistake('a value must follow, with no space before it');
            return { sign, text, regex: null };
        }
        const [whole, text, flag] = this.#take(isRegex ? REGEX : QUOTED) ?? [];
        if (!whole) throw this.#mistake(`this ${mark} is never closed`);
        const end = this.#at;
        if (this.#take(WORD)) {
            const hint = isRegex ? '; put a path in quotes' : '';
            throw this.#mistake(`a space must follow the closing ${mark}${hint}`, end);
        }
        if (isRegex) return { sign, text, regex: compile(text, flag) };
        return { sign, text: text.replace(/\\(["\\])/g, '$1'), regex: null };
    }

    /**
     * @param {string} key
     * @param {Test} test
     * @returns {Term['fits']}
     */
    #test(key, test) {
        const { sign, text, regex } = test;
        const compares = sign !== ':' && sign !== '=';
        if (key === 'name') {
            if (compares) throw this.#mistake('a name is no number: use name:part or name=whole');
            return textTest(test);
        }
        if (key === 'kind') {
            if (compares) throw this.#mistake('name the kinds, as in kind:task,copy');
            const kinds = text.split(',').map((name) => this.#kind(name));
            return (kind) => kinds.includes(kind);
        }
        if (key === 'duration' || key === 'start' || key === 'stop') {
            const time = regex ? NaN : parseTime(text);
            if (Number.isNaN(time))
                throw this.#mistake(`${key} needs a time with its unit, such as 250ns or 1.5ms`);
            return numberTest(sign, time);
        }
        if (key === 'node') {
            if (regex || !/^-?\d+$/.test(text))
                throw this.#mistake(
                    'node needs a number here; to look for a name, put it in quotes',
                );
            return numberTest(sign, Number(text));
        }
        throw new NeedsServer(
            `Searching by '${key}' needs a server (critline serve). An exported page searches by ` +
                'name, source, kind, node, duration, start and stop.',
        );
    }

    /** @param {string} name */
    #kind(name) {
        const drawn = this.#kinds.filter((kind) => kind !== 'event');
        if (drawn.includes(name)) return this.#kinds.indexOf(name);
        throw this.#mistake(`'${name}' is none of the kinds: ${drawn.join(', ')}`);
    }
}

/**
 * @param {string} text
 * @param {string[]} kinds by number
 */
export function parseQuery(text, kinds) {
    return new Parser(text, kinds).terms();
}
