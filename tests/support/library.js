// Hands the same files to critline in each way that it takes them, and counts what comes out.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

import { waitFor } from './critline.js';
import { tempFolder } from './paths.js';
import { startServer } from './server.js';

const LONG_AGO = new Date(2020, 0);

/** Writes a file with an old date, so that a library takes it at once when it starts. */
export function put(folder, name, content, date = LONG_AGO) {
    const file = path.join(folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    fs.utimesSync(file, date, date);
    return file;
}

/** A file, or all under a folder, as `[path, content]`. The paths start with its own name. */
export function filesOf(input, name = path.basename(input)) {
    if (!fs.statSync(input).isDirectory()) return [[name, fs.readFileSync(input)]];
    const inner = fs.readdirSync(input);
    return inner.flatMap((each) => filesOf(path.join(input, each), `${name}/${each}`));
}

export function form(files) {
    const body = new FormData();
    for (const [name, content] of files) body.append('file', new Blob([content]), name);
    return body;
}

/** The bytes of a `zip` or `tar.gz` of the files. */
export function pack(files, ending) {
    const folder = tempFolder();
    for (const [name, content] of files) put(folder, name, content);
    const packed = path.join(tempFolder(), `packed.${ending}`);
    const [program, flags] = ending === 'zip' ? ['zip', '-qr1'] : ['tar', '-czf'];
    execFileSync(program, [flags, packed, ...fs.readdirSync(folder)], { cwd: folder });
    return fs.readFileSync(packed);
}

/** Returns the answer, which has `id` and `ids`. */
export async function upload(server, body, query = '') {
    const response = await server.fetch(`/api/v1/library?${query}`, { method: 'POST', body });
    assert.equal(response.status, 201, await response.clone().text());
    return response.json();
}

/** All entries, once none is importing. */
export function settled(server) {
    const probe = async () => {
        const { profiles } = await server.api('/profiles?limit=1000');
        return profiles.every(({ state }) => state !== 'importing') && profiles;
    };
    return waitFor('the imports', probe, 25);
}

const COUNTS = ['intervals', 'dependencies', 'tracks', 'warnings']
    .map((table) => `(SELECT count(*) FROM ${table})`)
    .join(', ');

async function countsOf(server, entries) {
    const counts = [];
    for (const { id, state } of entries) {
        const route = `/api/v1/profiles/${id}/query`;
        const init = { method: 'POST', body: JSON.stringify({ sql: `SELECT ${COUNTS}` }) };
        const answer = state === 'ready' && (await (await server.fetch(route, init)).json());
        counts.push(answer ? answer.rows[0].join('/') : state);
    }
    return counts.sort();
}

async function countsByCommand(input) {
    const database = path.join(tempFolder(), 'daemon.db');
    const flags = ['--database', database];
    const server = await startServer(input, { flags }).catch((error) => {
        if (!/nothing to serve|ended early/.test(error.message)) throw error;
    });
    if (!server) return ['failed'];
    try {
        return await countsOf(server, server.profiles);
    } finally {
        await server.stop();
    }
}

/**
 * For each way, the counts of intervals, dependencies, tracks and warnings of each run in a file or
 * folder. The containers go through the library, and so through `import`.
 */
export async function countsByEachWay(input) {
    const files = filesOf(input);
    const library = tempFolder();
    for (const [name, content] of files) put(library, `folder/${name}`, content);
    put(library, 'zip/run.zip', pack(files, 'zip'));
    put(library, 'tar/run.tar.gz', pack(files, 'tar.gz'));
    const server = await startServer([], { flags: ['--library', library], wait: false });
    try {
        await upload(server, form(files));
        const ways = { command: await countsByCommand(input) };
        const entries = await settled(server);
        for (const way of ['folder', 'zip', 'tar', 'upload']) {
            const own = entries.filter((entry) => (entry.path ?? 'upload').startsWith(way));
            ways[way] = await countsOf(server, own);
        }
        return ways;
    } finally {
        await server.stop();
        fs.rmSync(library, { recursive: true });
    }
}
