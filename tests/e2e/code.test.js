// --source-root: the code in the report and in the API, what may be read, and by whom.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { run } from '../support/critline.js';
import { MS, serialLoop } from '../support/serial-loop.js';
import { sample, tempFolder } from '../support/paths.js';
import { serveDuring } from '../support/server.js';
import { ask, share } from '../support/sharing.js';

const folder = tempFolder();
const root = path.join(folder, 'root');
const numbered = (word) => Array.from({ length: 30 }, (_, i) => `${word} ${i + 1}\n`).join('');
const FILES = {
    'root/app/heat.py': numbered('statement'),
    'root/heat.py': numbered('namesake'),
    'root/unnamed.py': 'no log names this\n',
    'root/odd.py': `\tx = "\x1b[2J"\r\n${'é'.repeat(500)}\nlast`,
    'root/binary.py': 'a\0b',
    'root/huge.py': 'x'.repeat(3 << 20),
    'root/.env': 'KEY=1\n',
    'root/.tools/keys.py': 'KEY=1\n',
    'root/app/.keys.py': 'KEY=1\n',
    'root/keys.yaml': 'KEY: 1\n',
    'root/util.h': numbered('statement'),
    'outside.py': 'outside the root\n',
    'root-too/outside.py': 'outside the root\n',
};
for (const [name, text] of Object.entries(FILES)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
}
fs.symlinkSync('../outside.py', path.join(root, 'link.py'));
fs.symlinkSync('../root-too', path.join(root, 'linked'));
fs.symlinkSync('app/heat.py', path.join(root, 'alias.py'));
fs.symlinkSync('.env', path.join(root, 'env.py'));
execFileSync('mkfifo', [path.join(root, 'pipe.py')]);

const HEAT = '/build/app/heat.py';
const STEPS = [
    ['flux', `${HEAT}:11`, 6],
    ['advance', `${HEAT}:20`, 4],
];
const heat = serialLoop(STEPS);

function report(profile, ...flags) {
    const { status, stdout, stderr } = run(['report', profile, '--source-root', root, ...flags]);
    assert.equal(status, 0, stderr);
    return stdout;
}

const serve = (t, profiles, ...flags) =>
    serveDuring(t, profiles, { flags: ['--database', path.join(tempFolder(), 'd.db'), ...flags] });
const codeRoute = ({ id }, file) => `/profiles/${id}/code?${new URLSearchParams({ file })}`;

test('the report quotes the longest tail, with the cost for each iteration', () => {
    const text = report(heat);
    assert.match(text, /app\/heat.py, which the log calls \/build\/app\/heat.py/);
    assert.match(text, /6.00 ms +60.0% +11 \| statement 11\n/);
    assert.match(text, /4.00 ms +40.0% +20 \| statement 20\n/);
    const { code } = JSON.parse(report(heat, '--json'));
    assert.deepEqual([code.per, code.whole_ns], ['iteration', 10 * MS]);
    const quoted = code.files[0].excerpt.map(({ line }) => line);
    assert.deepEqual(quoted, [9, 10, 11, 12, 13, 19, 20, 21]);
    assert.ok(!('code' in JSON.parse(run(['report', heat, '--json']).stdout)));
});

test('with no loop, or with --whole, the costs are those on the whole path', () => {
    assert.match(
        report(serialLoop(STEPS, 1)),
        /The whole path by line[^]*6.00 ms .* 11 \| statement/,
    );
    assert.match(report(heat, '--whole'), /144 ms .* 11 \| statement/);
    assert.match(report(sample('ranges'), '--cache-dir', tempFolder()), /no code to show/);
});

test('text stays text, and a missing file or line is said to be so', () => {
    const sources = ['odd.py:1', 'odd.py:2:7', 'odd.py:99', 'gone.py:5'];
    const text = report(serialLoop(sources.map((source, i) => [`task${i}`, source, 5])));
    assert.ok(!text.includes('\x1b') && !text.includes('\r'));
    assert.match(text, /1 \| {5}x = /);
    assert.match(text, /5.00 ms .* 2 \| é{96}…\n +3 \| last\n/);
    assert.match(text, /99 \| \(past the file's end, which is line 3/);
    assert.match(text, /gone.py is not under the source root\n.*5.00 ms .* 5 \| \(task3\)/);
});

test('a root that is no folder is refused', () => {
    for (const command of ['report', 'serve']) {
        const { status, stderr } = run([command, heat, '--source-root', `${root}/heat.py`]);
        assert.equal(status, 1);
        assert.match(stderr, /--source-root .*: not a folder/);
    }
});

test('only regular text files under the root, which the profile names, are read', async (t) => {
    const ABSENT = 'is not under the source root';
    const expected = {
        '../outside.py': ABSENT,
        'app/../../outside.py': ABSENT,
        [path.join(folder, 'outside.py')]: ABSENT,
        'link.py': ABSENT,
        'linked/outside.py': ABSENT,
        'pipe.py': ABSENT,
        app: ABSENT,
        '/env/site-packages/solver/heat.py': ABSENT,
        '/usr/include/eigen/util.h': ABSENT,
        '/usr/src/app/util.h': null,
        '/x/.env': 'is hidden',
        '.tools/keys.py': 'is hidden',
        'app/.keys.py': 'is hidden',
        'env.py': 'is hidden',
        'keys.yaml': 'is not named like a source file',
        'binary.py': 'is not a text file',
        'huge.py': 'is too large',
        'alias.py': null,
        '../app/heat.py': null,
    };
    const steps = Object.keys(expected).map((file, i) => [`task${i}`, `${file}:1`, 1]);
    const server = await serve(t, serialLoop(steps), '--source-root', root);
    const get = (file) => ask(server, 'GET', codeRoute(server.profiles[0], file));
    for (const [file, problem] of Object.entries(expected)) {
        const { listing } = (await get(file)).body;
        assert.equal(listing.problem?.slice(0, problem?.length) ?? null, problem, file);
        assert.equal(listing.text[0], problem ? undefined : 'statement 1', file);
    }
    assert.equal((await get('unnamed.py')).status, 404);
});

test('a file is not taken for another of the same name', () => {
    const shown = (...files) => {
        const profile = serialLoop(files.map((file, i) => [`task${i}`, `${file}:2`, 5 - i]));
        return JSON.parse(report(profile, '--json')).code.files.map(({ path }) => path);
    };
    assert.deepEqual(shown('/a/util.h', '/b/util.h'), [null, null]);
    assert.deepEqual(shown('/a/util.h', `${fs.realpathSync(root)}/util.h`), [null, 'util.h']);
    assert.deepEqual(shown('/a/app/heat.py', '/a/heat.py'), ['app/heat.py', 'heat.py']);
});

test('every line has its cost, however many there are', () => {
    const steps = Array.from({ length: 300 }, (_, i) => [`task${i}`, `many.py:${i + 1}`, 1]);
    const { code } = JSON.parse(report(serialLoop(steps, 12), '--json'));
    assert.equal(code.per, 'iteration');
    assert.equal(code.lines.filter(({ ns }) => ns === MS).length, 300);
});

test('no request can name a root', async (t) => {
    const server = await serve(t, heat);
    const [profile] = server.profiles;
    assert.equal((await server.profile('/code')).code, 'absent');
    assert.equal((await ask(server, 'GET', codeRoute(profile, HEAT))).status, 404);
    for (const key of ['source-root', 'source_root']) {
        const { body } = await ask(server, 'GET', `/profiles/${profile.id}/report?${key}=${root}`);
        assert.doesNotMatch(JSON.stringify(body), /statement/);
    }
});

for (const [where, flags] of [
    ['with a token', ['--token', 'secret']],
    ['where reading is open', []],
]) {
    test(`${where}, only a link that says so shows code, of its own profile`, async (t) => {
        const server = await serve(
            t,
            [heat, serialLoop(STEPS, 9)],
            '--source-root',
            root,
            ...flags,
        );
        const [first, second] = server.profiles;
        const status = async (shown) =>
            (await ask(server, 'GET', codeRoute(first, HEAT), shown)).status;
        const plain = await share(server, first);
        const open = await share(server, first, { shows_code: true });
        const other = await share(server, second, { shows_code: true });
        assert.deepEqual([plain.shows_code, open.shows_code], [false, true]);
        assert.equal(await status({}), 200);
        assert.equal(await status({ secret: null }), flags.length ? 401 : 403);
        assert.equal(await status({ secret: plain.secret }), 403);
        assert.equal(await status({ cookie: `${plain.cookie}; ${other.cookie}` }), 403);
        assert.equal(await status({ secret: open.secret }), 200);
        assert.equal(await status({ cookie: `${plain.cookie}; ${open.cookie}` }), 200);

        const costs = await ask(server, 'GET', `/profiles/${first.id}/code`, plain);
        assert.deepEqual([costs.body.code, costs.body.lines[0].line], ['withheld', 11]);
        const shares = `/profiles/${first.id}/shares`;
        assert.equal((await ask(server, 'POST', shares, { body: { shows_code: 1 } })).status, 400);
        await ask(server, 'DELETE', `${shares}/${open.id}`);
        assert.equal(await status({ cookie: `${plain.cookie}; ${open.cookie}` }), 403);
    });
}

test("a link in a database of release 0.1's format still works, and shows no code", async (t) => {
    const database = path.join(tempFolder(), 'daemon.db');
    const options = { flags: ['--database', database, '--token', 't', '--source-root', root] };
    const before = await serveDuring(t, heat, options);
    const { id, secret } = await share(before, before.profiles[0], { label: 'old' });
    await before.stop();
    const asFormat1 = `UPDATE shares SET profile = place; ALTER TABLE shares DROP COLUMN place;
        ALTER TABLE shares DROP COLUMN shows_code; ALTER TABLE shares DROP COLUMN anchors;
        ALTER TABLE shares DROP COLUMN name; ALTER TABLE shares DROP COLUMN import;
        ALTER TABLE notes DROP COLUMN anchors; ALTER TABLE views DROP COLUMN anchors;
        DROP TABLE likenesses; DROP TABLE aliases; DROP TABLE versions;
        DROP TABLE run_ids; DROP TABLE groupings; PRAGMA user_version = 1`;
    execFileSync('sqlite3', [database, asFormat1]);

    const server = await serveDuring(t, heat, options);
    const [profile] = server.profiles;
    const [link] = (await server.profile('/shares')).shares;
    assert.deepEqual([link.id, link.label, link.shows_code], [id, 'old', false]);
    assert.equal((await ask(server, 'GET', `/profiles/${profile.id}`, { secret })).status, 200);
    assert.equal((await ask(server, 'GET', codeRoute(profile, HEAT), { secret })).status, 403);
});
