// Help, the version, and wrong usage.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { run } from '../support/critline.js';
import { root, tempFolder } from '../support/paths.js';

const readDoc = (name) => fs.readFileSync(path.join(root, 'docs', name), 'utf8');

test('every command has help with examples, and is in the manual with all its options', () => {
    const overview = run(['--help']);
    const listed = overview.stdout.match(/Commands:\n(.*?)\n\n/s)[1];
    const commands = [...listed.matchAll(/^ {2}(\S+)/gm)].map((match) => match[1]);
    assert.ok(['serve', 'import', 'cache'].every((name) => commands.includes(name)));
    const manuals = [readDoc('cli.md'), run(['reference', 'man']).stdout.replaceAll('\\-', '-')];
    for (const name of commands) {
        const help = run([name, '--help']);
        assert.deepEqual([help.status, help.stderr], [0, '']);
        assert.deepEqual(run(['help', name]), help);
        assert.match(help.stdout, new RegExp(`Examples:\n  # .*\n  critline ${name}`));
        assert.ok(help.stdout.split('\n').every((line) => line.length <= 80));
        for (const word of [`critline ${name}`, ...help.stdout.match(/--[a-z][a-z-]+/g)]) {
            for (const manual of manuals) assert.ok(manual.includes(word), `${word} is not in it`);
        }
    }
});

test('the reference pages are those that the program writes', () => {
    const advice = 'run `make reference`';
    assert.equal(readDoc('cli.md'), run(['reference', 'commands']).stdout, advice);
    assert.equal(readDoc('routes.md'), run(['reference', 'routes']).stdout, advice);
});

test('--version prints the version', () => {
    const { status, stdout } = run(['--version']);
    assert.equal(status, 0);
    assert.match(stdout, /^critline \d+\.\d+\.\d+\n$/);
});

test('wrong usage exits 2, and says what is wrong', () => {
    const cases = [
        ['', /Usage: critline COMMAND/],
        ['sevre', /unknown command 'sevre'/],
        ['serve', /too few arguments\nUsage: critline serve INPUT/],
        ['serve log --por 1', /unknown option '--por'/],
        ['serve log -x', /unknown option '-x'/],
        ['serve log --port', /--port needs a value/],
        ['serve log --port=65536', /--port takes a whole number from 0 to 65535/],
        ['serve log --token=', /--token needs a value/],
        ['serve log --token=café', /token must be ASCII/],
        ['import log', /-o FILE\.db/],
        ['import log -o a.db -j0', /--jobs takes a whole number/],
        ['import log -o a.db --jobs 2x', /--jobs takes a whole number/],
        ['import log -o a.db --quiet=yes', /--quiet takes no value/],
        ['import log -o a.db --clock align', /aligned\|raw/],
        ['import log -o a.db --memory 512', /--memory must be at least 1M/],
        ...['lots', '-1G', '1e9', '.', '5iB', '4GG', '99999999T'].map((size) => [
            `cache list --cache-size=${size}`,
            /--cache-size takes a size/,
        ]),
        ['path run.db --scope all', /application\|full/],
        ['path run.db --start 2s --stop 1s', /--stop is before --start/],
        ...['5', 's', '.ms', '1e3ns', '1.5.s', '1sec', '+1s', '99999999999999999999h'].map(
            (time) => [`path run.db --start=${time}`, /--start takes a time/],
        ),
        ['why run.db', /name an interval/],
        ['what-if run.db --scale stencil', /NAME=FACTOR/],
        ['what-if run.db --scale stencil=-1', /factor must be/],
        ['what-if run.db --scale kind:blocked=2', /kinds that can be scaled/],
        ['what-if run.db --scale kind:gap=2', /by their reason, as one of gap:launch/],
        ['cache purge', /unknown action 'purge'/],
        ['cache list all', /unexpected argument 'all'/],
    ];
    for (const [line, message] of cases) {
        const words = line.split(' ').filter(Boolean);
        const { status, stdout, stderr } = run(words, { cwd: tempFolder() });
        assert.deepEqual([status, stdout], [2, ''], line);
        assert.match(stderr, message);
    }
});

test('sizes are read in powers of 1,024', () => {
    const sizes = { 0: '0 B', 2048: '2.00 KiB', '500m': '500 MiB', '1.5GiB': '1.50 GiB' };
    for (const [given, shown] of Object.entries(sizes)) {
        assert.ok(run(['cache', 'list', '--cache-size', given]).stdout.endsWith(` of ${shown}\n`));
    }
});

test('output that cannot be written is a failure', () => {
    const full = fs.openSync('/dev/full', 'w');
    const { status, stderr } = run(['--help'], { stdio: ['ignore', full, 'pipe'] });
    fs.closeSync(full);
    assert.equal(status, 1);
    assert.match(stderr, /cannot write/);
});
