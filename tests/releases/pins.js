// Boils answers down to pins, and says how later answers break them.
// A pin is `{line, statuses, types, values}`. Its types and values are by path, as in
// ".steps[].name", so a key that is added breaks nothing.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

import { expand, readScript, releaseFolder, Session } from './script.js';

/** Wording, the time of day, opaque texts and the passes' estimates are pinned only by type. */
const FREE = RegExp(
    '\\.(message|why|next|fingerprint|link|created|edited|expires|modified|' +
        'critical_path_ns|slack_ns|imbalance_ns)$',
);
/** What says which question was answered is pinned by value even on a line with a "~". */
const FIXED = /^\.(scope|start_ns|stop_ns|recorded_ns|error\.code)$/;

const LONGEST_VALUE = 60;
const REAL_MARK = '\0';
const REAL_DIGITS = 9;

/** Parses JSON, with each number that has a point or an exponent as a marked string. */
function parseKeepingReals(text) {
    const token = /"(?:[^"\\]|\\.)*"|-?\d+([.eE][-+.eE\d]*)?/g;
    const marked = (real) => JSON.stringify(REAL_MARK + Number(real).toPrecision(REAL_DIGITS));
    return JSON.parse(text.replace(token, (whole, tail) => (tail ? marked(whole) : whole)));
}

/** A key has its column's place too, since programs read CSV either way. */
function parseCsv(text) {
    const cellsOf = (line) => [...`${line},`.matchAll(/("(?:[^"]|"")*"|[^,]*),/g)].map((m) => m[1]);
    const [names, ...rows] = text.trim().split(/\r?\n/).map(cellsOf);
    const keys = names.map((name, place) => `${place}:${name}`);
    return rows.map((row) => Object.fromEntries(row.map((cell, place) => [keys[place], cell])));
}

function parse({ media, body }) {
    const text = `${body}`.trim();
    if (!text) return {};
    if (media === 'text/csv') return parseCsv(text);
    if (media === 'application/octet-stream') return { bytes: body.toString('hex') };
    if (!/^([[{]|null$)/.test(text)) return { text };
    const parsed = parseKeepingReals(text);
    // The routes that an OpenAPI document lists are pinned by asking them.
    if (parsed?.openapi) return { openapi: parsed.openapi, paths: typeOf(parsed.paths) };
    if (!parsed?.columns) return parsed;
    const named = (row) => Object.fromEntries(row.map((cell, i) => [parsed.columns[i].name, cell]));
    return { ...parsed, rows: parsed.rows.map(named) };
}

function typeOf(value) {
    if (value === null) return 'null';
    if (Array.isArray(value)) return 'list';
    if (typeof value === 'number') return 'integer';
    return typeof value === 'string' && value.startsWith(REAL_MARK) ? 'real' : typeof value;
}

/** A Map from each path to all that is found there. */
function flatten(value, where = '', found = new Map()) {
    if (!found.has(where)) found.set(where, []);
    found.get(where).push(value);
    if (Array.isArray(value)) {
        for (const item of value) flatten(item, `${where}[]`, found);
    } else if (typeOf(value) === 'object') {
        for (const [key, member] of Object.entries(value))
            flatten(member, `${where}.${key}`, found);
    }
    return found;
}

/** The values themselves if they are short, or else their count and a hash. */
function summarise(values) {
    const text = values.map((value) => `${value}`.replace(REAL_MARK, '')).join();
    if (text.length <= LONGEST_VALUE) return text;
    return `${values.length} #${createHash('sha256').update(text).digest('hex').slice(0, 8)}`;
}

function pinOf({ text, byType }, answers) {
    const statuses = answers.map(({ status, media }) => `${status} ${media}`.trim());
    const pin = { line: text, statuses, types: {}, values: {} };
    answers.forEach((answer, place) => {
        for (const [where, found] of flatten(parse(answer))) {
            const types = [...(pin.types[where]?.split('|') ?? []), ...found.map(typeOf)];
            pin.types[where] = [...new Set(types)].sort().join('|');
            const isLeaf = found.every((value) => !['list', 'object'].includes(typeOf(value)));
            if (!isLeaf || FREE.test(where) || (byType && !FIXED.test(where))) continue;
            pin.values[where] ??= answers.map(() => null);
            pin.values[where][place] = summarise(found);
        }
    });
    return pin;
}

/** Runs a script, and gives `{line, answers, pin}` for each of its lines. */
export async function runScript(release, name, source) {
    const session = new Session(release, source);
    const results = [];
    try {
        for (const line of readScript(release, name)) {
            const answers = [];
            for (const text of expand(line.text)) answers.push(await session.answer(text));
            results.push({ line, answers, pin: pinOf(line, answers) });
        }
    } finally {
        await session.stopServer();
    }
    return results;
}

export const pinsFile = (release, name) => path.join(releaseFolder(release), `${name}.pins`);

export const readPins = (release, name) =>
    fs.readFileSync(pinsFile(release, name), 'utf8').trim().split('\n').map(JSON.parse);

/** A key that was only ever null may hold anything. Otherwise no type may come that is new. */
function typeFits(now, before) {
    const known = before.split('|').filter((type) => type !== 'null');
    const found = now.split('|').filter((type) => type !== 'null');
    if (known.includes('real')) known.push('integer');
    return !known.length || (found.length > 0 && found.every((type) => known.includes(type)));
}

/** A sentence for each way in which a result of `runScript` breaks the pin of its line. */
export function breaches({ line, answers, pin: now }, before) {
    if (line.text !== before?.line) return [`${line.text}: this line was not pinned`];
    const cases = expand(line.text);
    const failures = cases.flatMap((text, i) =>
        now.statuses[i] === before.statuses[i]
            ? []
            : `${text}: gives ${now.statuses[i]}, not ${before.statuses[i]}\n${answers[i].stderr}`,
    );
    if (failures.length) return failures;

    for (const [where, types] of Object.entries(before.types)) {
        if (!now.types[where]) failures.push(`${line.text}: ${where} is gone`);
        else if (!typeFits(now.types[where], types))
            failures.push(`${line.text}: ${where} is ${now.types[where]}, not ${types}`);
    }
    for (const [where, values] of Object.entries(before.values)) {
        now.values[where]?.forEach((value, i) => {
            if (values[i] !== null && value !== values[i])
                failures.push(`${cases[i]}: ${where} is ${value}, not ${values[i]}`);
        });
    }
    return failures;
}
