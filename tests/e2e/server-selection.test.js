// Selection queries over HTTP.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';

import { sample, tempFolder } from '../support/paths.js';
import { startServer } from '../support/server.js';
import { ask } from '../support/sharing.js';

const secret = 'the-owners-token';
const server = await startServer([sample('chain')], { flags: ['--token', secret] });
after(() => server.stop());
const select = (query, rest = '') =>
    server.profile(`/selection?q=${encodeURIComponent(query)}${rest}`);
const { rows } = await server.profile('/statistics?kind=task');

async function refusal(route, query) {
    const target = `/profiles/${server.profiles[0].id}${route}=${encodeURIComponent(query)}`;
    const { status, body } = await ask(server, 'GET', target, { secret });
    assert.equal(status, 400);
    return body.error.message;
}

test('the chosen names come longest first, with their figures and reasons', async () => {
    const figures = (row) => [row.name, row.count, row.total_ns, row.self_ns];
    const longest = rows.toSorted((one, other) => other.total_ns - one.total_ns);
    const { count, names } = await select('by_kind("task") |> top(2)', '&limit=1');
    assert.equal(count, 2);
    assert.deepEqual(names.map(figures), [figures(longest[0])]);
    assert.match(names[0].why, /top \(total_ns .*by_kind/);
});

test('a search keeps just the selected names', async () => {
    const [{ name }] = (await select('by_kind("task") |> top(1)')).names;
    const selected = `select=${encodeURIComponent('by_kind("task") |> top(1)')}`;
    const named = `q=${encodeURIComponent(`name="${name}"`)}`;
    for (const route of ['/search?', '/search/spans?'])
        assert.deepEqual(
            await server.profile(route + selected),
            await server.profile(route + named),
        );
    assert.equal((await server.profile('/search?select=by_name(%22absent%22)')).count, 0);
});

test('a mistake has its line, its column and a suggestion', async () => {
    assert.match(await refusal('/selection?q', 'x = all\n%x |> topp(1)'), /^query:2:7: .*top\b/);
    const { warnings } = await select('top(1) | top(1, "self_n")');
    assert.match(warnings[0].message, /^query:1:10: .*did you mean self_ns/);
});

test('no query reads a file', async () => {
    const file = path.join(tempFolder(), 'all.capi');
    fs.writeFileSync(file, 'x = top(1)');
    for (const route of ['/selection?q', '/search?select', '/search/spans?select']) {
        const message = await refusal(route, `!import("${file}") %x`);
        assert.match(message, /^query:1:.*import/);
        assert.equal(await refusal(route, `!import("${file}.absent") %x`), message);
        assert.match(await refusal(route, file), /^query:1:1: /);
    }
});
