// What `make install` leaves. `make distcheck` only checks that it can all be removed again.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { query } from '../support/critline.js';
import { binary, root, tempFolder } from '../support/paths.js';

const build = path.dirname(binary);
const prefix = tempFolder();
execFileSync('make', ['-s', '-C', build, 'install', `DESTDIR=${prefix}`, 'prefix=']);

test('every library of the recorder is installed', () => {
    const libraries = (folder) => fs.readdirSync(folder).filter((name) => name.endsWith('.so'));
    const installed = libraries(path.join(prefix, 'lib/critline'));
    assert.deepEqual(installed, libraries(build));
    const parts = ['bridge', 'mpich', 'openmpi', 'outlined', 'record'];
    assert.deepEqual(
        installed,
        parts.map((part) => `libcritline-${part}.so`),
    );
});

// `make distcheck` builds without MPI, so it would not miss a file of the wrappers.
test('every file of the recorder is listed for the archive', () => {
    const listed = fs.readFileSync(path.join(root, 'recorder/Makefile.inc'), 'utf8').split(/\s+/);
    const unlisted = fs
        .readdirSync(path.join(root, 'recorder'), { recursive: true })
        .filter((name) => /\.[ch]$/.test(name) && !listed.includes(`recorder/${name}`));
    assert.deepEqual(unlisted, []);
});

test("the installed critline records gcc's OpenMP, wherever it is moved", () => {
    const [program, profile] = ['team', 'team.db'].map((name) => path.join(tempFolder(), name));
    const source = path.join(root, 'tests/programs/team.c');
    execFileSync('gcc', ['-fopenmp', '-g', `-I${prefix}/include`, source, '-o', program]);
    execFileSync(path.join(prefix, 'bin/critline'), ['record', '-q', '-o', profile, '--', program]);
    assert.ok(query(profile, "SELECT 1 FROM named_intervals WHERE kind = 'construct'").length);
});
