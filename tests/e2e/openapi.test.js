// The OpenAPI document against the route table and real answers; pages; the manual's scripts.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { after, test } from 'node:test';

import { importRun, queryValue, waitFor } from '../support/critline.js';
import { findProgram, root, sample, tempFolder } from '../support/paths.js';
import { startServer } from '../support/server.js';
import { add } from '../support/sharing.js';

const profile = importRun(sample('chain'));
const library = tempFolder();
for (const name of ['spare.db', 'run.db']) fs.copyFileSync(profile, `${library}/${name}`);
fs.utimesSync(`${library}/spare.db`, 1, 1);
fs.copyFileSync(importRun(sample('imbalance')), `${library}/loop.db`);
fs.utimesSync(`${library}/loop.db`, 0, 0);
fs.copyFileSync(importRun(sample('ranges')), `${library}/removed.db`);
const flags = ['--library', library, '--poll', '1', '--token', 'a-token-for-the-tests'];
const server = await startServer([], { flags });
after(() => server.stop());

// A run that a view refers to becomes an earlier version when its file goes.
const removed = server.profiles.find(({ name }) => name === 'removed.db');
await add(server, 'views', { name: 'kept' }, removed);
fs.rmSync(`${library}/removed.db`);
await waitFor('the poll', async () => (await server.api('/versions')).versions.length, 100);
server.profiles = (await server.api('/profiles')).profiles;

// Two notes under a place's id, as release 0.1 stored them.
const withheld = `('${server.profiles[0].id}', 'old', 0, 0, 0)`;
execFileSync('sqlite3', [
    '-cmd',
    '.timeout 10000',
    `${library}/.critline/daemon.db`,
    `INSERT INTO notes(profile, text, start_ns, stop_ns, created) VALUES ${withheld}, ${withheld}`,
]);

const read = (file) => fs.readFileSync(`${root}/${file}`, 'utf8');
const document = await server.api('/openapi.json');
const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, rest]) => {
        return { ...rest, path, method: method.toUpperCase() };
    }),
);
const keyOf = ({ method, path }) => `${method} ${path}`;
const namesIn = ({ parameters }, place) =>
    parameters.filter((parameter) => parameter.in === place).map(({ name }) => name);

const value = (sql) => queryValue(profile, sql);
const task = value("SELECT id FROM named_intervals WHERE kind = 'task' AND name = 'color'");
const track = value(`SELECT track_id FROM intervals WHERE id = ${task}`);
const memory = (await server.profile('/memories')).memories[0].track_id;
const captures = { profile: server.profiles[0].id, interval: task, memory, level: 30, index: 0 };
Object.assign(captures, {
    result: 'slack',
    share: 1,
    view: 2,
    version: removed.pinned_id,
    note: 3,
    list: 'notes',
    item: 1,
    entry: server.profiles[1].id,
});

/** By operation, where a bare request will not do: the queries to try, or the body to send. */
const QUERIES = {
    listSegments: [`track=${track}`, `track=${track}&pixels=2`],
    getUtilization: [`track=${memory}`, 'group=CPU'],
    getTile: [`lanes=${track}.0`],
    listIntervalSources: ['ids=1,2'],
    getVersion: ['', 'view=sel%3D1'],
    exportProfile: ['as=site'],
    getNames: ['node=0'],
    getCriticalPath: ['', 'scope=full'],
    listSteps: ['', 'pixels=2'],
    getModels: [[2, 3, 4, 5].map((size) => `run=${size}=${captures.profile}`).join('&')],
    getWhatIf: ['scale=color=0.5'],
    getDiff: [`to=${captures.profile}`, `to=${server.profiles[1].id}`],
    search: ['q=kind:task&bins=2'],
    searchSpans: ['q=kind:task&pixels=100'],
    getSelection: ['q=top(2)', 'q=flops(%22%3E%22,1)'],
    getStatistics: ['', 'view=top-down', 'view=lines', 'format=csv'],
};
/** The operations that are tried on a run with a loop. */
const ON_A_LOOP = ['getIterationBars', 'getIterationCosts'];
const BODIES = {
    query: { sql: 'SELECT * FROM tracks' },
    addShare: { label: 'for a colleague', expires_in_s: 60 },
    saveView: { name: 'start', view: 'v=1' },
    addNote: { text: 'slow', interval_id: task },
    editNote: { text: 'slower' },
    regroupEntry: { grouping: 'auto' },
    renameEntry: { name: 'spare' },
};
const UPLOAD = fs.readFileSync(profile);

function call({ method, path, operationId }, query, own = {}) {
    const address = path.replace(/{(\w+)}/g, (_, name) => own[name] ?? captures[name]);
    const body = operationId === 'upload' ? UPLOAD : JSON.stringify(BODIES[operationId]);
    return server.fetch(`/api/v1${address}?${query}`, { method, body });
}

function typesOf(found) {
    if (found === null) return ['null'];
    if (Array.isArray(found)) return ['array'];
    return Number.isInteger(found) ? ['integer', 'number'] : [typeof found];
}

const resolve = (schema) =>
    schema.$ref ? document.components.schemas[schema.$ref.split('/').at(-1)] : schema;

/** Stricter than JSON Schema: a member that is not described is a fault too. */
function faultsOf(found, given, where) {
    const schema = resolve(given);
    if (schema.anyOf) return found === null ? [] : faultsOf(found, schema.anyOf[0], where);
    if (schema.type && !typesOf(found).includes(schema.type))
        return [`${where} is ${typesOf(found)[0]}, not ${schema.type}`];
    if (schema.items) return found.flatMap((item) => faultsOf(item, schema.items, `${where}[]`));
    if (!schema.properties) return [];
    const parts = [schema, ...(schema.allOf ?? []).map(resolve)];
    const properties = Object.assign({}, ...parts.map((part) => part.properties));
    const missing = parts.flatMap((part) => part.required).filter((key) => !(key in found));
    const faults = Object.entries(found).flatMap(([key, member]) =>
        properties[key]
            ? faultsOf(member, properties[key], `${where}.${key}`)
            : `${where}.${key} is not described`,
    );
    return [...missing.map((key) => `${where}.${key} is missing`), ...faults];
}

test('every route has its own id, and its parameters and shapes are described', () => {
    const ids = operations.map(({ operationId }) => operationId);
    assert.equal(new Set(ids).size, operations.length);
    for (const [, name] of JSON.stringify(document).matchAll(/#.components.schemas.(\w+)/g))
        assert.ok(document.components.schemas[name], `the shape ${name} is not defined`);
    assert.equal(
        operations.find(({ operationId }) => operationId === 'query').description,
        'SQL (docs/sql.md) describes the tables and the limits.',
    );
    for (const operation of operations) {
        for (const { name, description } of operation.parameters)
            assert.ok(description, `${keyOf(operation)}: ${name} is not described`);
    }
});

test('a route takes the parameters that it lists, and no others', async () => {
    const all = new Set(operations.flatMap((operation) => namesIn(operation, 'query')));
    for (const operation of operations) {
        for (const name of all) {
            // The last parameter stops every request before it does anything.
            const { error } = await (await call(operation, `${name}=1&zzz=1`)).json();
            const isListed = namesIn(operation, 'query').includes(name);
            assert.equal(error.message.includes('zzz'), isListed, `${keyOf(operation)}: ${name}`);
        }
    }
});

test('real answers and errors have the described shapes', async () => {
    const order = ['POST', 'PUT', 'GET', 'PATCH', 'DELETE'];
    const faults = [];
    for (const operation of order.flatMap((one) => operations.filter((o) => o.method === one))) {
        const { operationId: id, responses, requestBody } = operation;
        if (BODIES[id])
            faults.push(
                ...faultsOf(BODIES[id], requestBody.content['application/json'].schema, id),
            );
        for (const query of [...(QUERIES[id] ?? ['']), 'zzz=1']) {
            const own = ON_A_LOOP.includes(id) ? { profile: server.profiles[2].id } : {};
            if (id === 'deleteWithheld') own.item = 2;
            const response = await call(operation, query, own);
            const type = response.headers.get('content-type').split(';')[0];
            const text = await response.text();
            const content = responses[query === 'zzz=1' ? 'default' : response.status]?.content;
            if (!content?.[type]) faults.push(`${id}: ${response.status} ${type} ${text}`);
            else if (content[type].schema)
                faults.push(...faultsOf(JSON.parse(text), content[type].schema, id));
        }
    }
    assert.deepEqual([...new Set(faults)], []);
});

test('the pages of every list add up to the whole', async () => {
    const main = value("SELECT id FROM named_intervals WHERE kind = 'task' AND name = 'main'");
    const paged = operations.filter((operation) => namesIn(operation, 'query').includes('cursor'));
    let longest = 0;
    for (const operation of paged) {
        const { operationId: id } = operation;
        const ask = async (more) => {
            const query = `${QUERIES[id]?.[0] ?? ''}&${more}`;
            return (await call(operation, query, { interval: main })).json();
        };
        const whole = await ask('');
        assert.equal(whole.next, null, id);
        const pages = [await ask('limit=3')];
        while (pages.at(-1).next !== null)
            pages.push(await ask(`limit=3&cursor=${pages.at(-1).next}`));
        longest = Math.max(longest, pages.length);

        const isCut = (key) =>
            Array.isArray(whole[key]) && pages[0][key].length < whole[key].length;
        const keys = Object.keys(whole).filter(isCut);
        const lengths = keys.map((key) => Math.ceil(whole[key].length / 3));
        assert.equal(pages.length, Math.max(1, ...lengths), id);
        for (const key of keys)
            assert.deepEqual(
                pages.flatMap((page) => page[key]),
                whole[key],
                `${id}: ${key}`,
            );
    }
    assert.ok(paged.length > 25 && longest > 10);
});

const hasTools = findProgram('curl') && findProgram('python3');

test("the manual's scripts run", { skip: !hasTools && 'needs curl and python3' }, () => {
    const env = { PATH: process.env.PATH, CRITLINE_URL: server.origin };
    env.CRITLINE_TOKEN = server.token;
    const output = (language, program, flag) => {
        const [, script] = read('docs/scripting.md').match(
            RegExp(`\`{3}${language}\n(.*?)\`{3}`, 's'),
        );
        return execFileSync(program, [flag, script], { env, encoding: 'utf8' });
    };
    const tracks = value('SELECT count(*) FROM tracks');
    assert.match(output('sh', 'sh', '-ec'), RegExp(`"task","color".*"rows":..${tracks}]`, 's'));
    const tasks = value("SELECT count(*) FROM intervals WHERE kind = 'task'");
    assert.match(output('python', 'python3', '-c'), RegExp(` ms .*\n${tasks} tasks`, 's'));
});
