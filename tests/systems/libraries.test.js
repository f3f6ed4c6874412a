// What running the other tests with old and new libraries cannot show.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { projectFiles } from '../runner/files.js';
import { importRun, run } from '../support/critline.js';
import { root, sample, tempFolder } from '../support/paths.js';
import { serveDuring } from '../support/server.js';
import * as systems from '../support/systems.js';

const { environmentOf, needsSystems, newPackages, oldPackages, withOldSqlite } = systems;

const read = (file) => fs.readFileSync(path.resolve(root, file), 'utf8');
const sources = projectFiles().filter((file) => /^(?!tests\/).*\.[ch]$/.test(file));
const profile = importRun(sample('chain'));

test('critline does run with those libraries, and finds every symbol', needsSystems, async (t) => {
    const env = { ...environmentOf(withOldSqlite), LD_BIND_NOW: '1' };
    const sql = "SELECT sqlite_version(), format('%03d', 7)";
    const { stdout } = run(['query', profile, sql, '--json'], { env });
    assert.deepEqual(JSON.parse(stdout).rows, [[systems.OLDEST_SQLITE, '007']]);
    const { child } = await serveDuring(t, profile, { env });
    const server = fs.realpathSync(path.join(newPackages, 'lib/libmicrohttpd.so'));
    assert.ok(read(`/proc/${child.pid}/maps`).includes(server));
});

test(
    'the old sqlite3 reads every table and view of a profile and its results',
    needsSystems,
    () => {
        assert.equal(run(['report', profile]).status, 0);
        const results = fs.readdirSync(`${profile}.results`).filter((name) => name.endsWith('.db'));
        assert.ok(results.length);
        const sqlite3 = path.join(withOldSqlite, 'bin/sqlite3');
        for (const file of [profile, ...results.map((name) => `${profile}.results/${name}`)]) {
            const ask = (sql) =>
                execFileSync(sqlite3, ['-readonly', file, sql], { encoding: 'utf8' });
            const reads = ask(`SELECT printf('SELECT * FROM "%w" LIMIT 1;', name) FROM sqlite_schema
                           WHERE type IN ('table', 'view')`);
            assert.match(ask(`${reads} PRAGMA integrity_check`), /^ok$/m, file);
        }
    },
);

test("the code compiles with old SQLite's header and new libmicrohttpd's", needsSystems, () => {
    const headers = tempFolder();
    fs.symlinkSync(`${oldPackages}/include/sqlite3.h`, `${headers}/sqlite3.h`);
    fs.symlinkSync(`${newPackages}/include/microhttpd.h`, `${headers}/microhttpd.h`);
    const options = { cwd: root, encoding: 'utf8' };
    const printed = execFileSync('make', ['-s', '-C', 'build', 'print-lint-flags'], options);
    const flags = printed.split('\n').filter((line) => line.startsWith('-'));
    const users = sources.filter(
        (file) => /\.c$/.test(file) && /sqlite3_|SQLITE_|MHD_/.test(read(file)),
    );
    const check = ['-fsyntax-only', '-Wall', '-Wextra', '-Werror', `-I${headers}`];
    const { status, stderr } = spawnSync('cc', [...check, ...flags, ...users], options);
    assert.equal(status, 0, stderr);
});

// conda-forge has no libmicrohttpd that old, so its names are kept in a list.
test('the code uses only names that libmicrohttpd 0.9.72 has', () => {
    const known = new Set(read('tests/systems/microhttpd-names.txt').split('\n'));
    const used = new Set(sources.flatMap((file) => read(file).match(/\bMHD_\w+/g) ?? []));
    assert.ok(used.has('MHD_start_daemon'));
    const unknown = [...used].filter((name) => !known.has(name));
    assert.deepEqual(unknown, [], `if 0.9.72 has them, add to microhttpd-names.txt: ${unknown}`);
});

/** Builds a library that stands in for some functions of SQLite, and returns its path. */
function standIn(code) {
    const library = path.join(tempFolder(), 'stand-in.so');
    execFileSync('cc', ['-shared', '-fPIC', '-xc', '-', '-o', library], { input: code });
    return library;
}

const claiming = (number, text) => `int sqlite3_libversion_number(void) { return ${number}; }
    const char *sqlite3_libversion(void) { return "${text}"; }`;
const WITHOUT_JSON = `${claiming(3034001, '3.34.1')} int sqlite3_exec(void) { return 1; }`;

test('a SQLite that is too old, or has no JSON, is refused by name', () => {
    for (const [code, message] of [
        [claiming(3026000, '3.26.0'), /has SQLite 3\.26\.0, and critline needs 3\.34/],
        [WITHOUT_JSON, /SQLite 3\.34\.1 was built without its JSON functions/],
    ]) {
        const { status, stderr } = run(['report', profile], { env: { LD_PRELOAD: standIn(code) } });
        assert.equal(status, 1);
        assert.match(stderr, message);
    }
});

test('configure refuses the libraries of RHEL 8, and a SQLite without JSON', () => {
    const configure = (env) =>
        spawnSync(`${root}/configure`, {
            cwd: tempFolder(),
            encoding: 'utf8',
            env: { ...process.env, ...env },
        });
    const folder = tempFolder();
    for (const [name, version] of Object.entries({ sqlite3: '3.26.0', libmicrohttpd: '0.9.59' })) {
        fs.writeFileSync(
            `${folder}/${name}.pc`,
            `Name: ${name}\nDescription: old\nVersion: ${version}\n`,
        );
    }
    const old = configure({ PKG_CONFIG_PATH: folder });
    assert.equal(old.status, 1);
    assert.match(old.stderr, /3\.26\.0[^]*0\.9\.59[^]*\.\/bootstrap static/);
    const plain = configure({ LD_PRELOAD: standIn(WITHOUT_JSON) });
    assert.equal(plain.status, 1);
    assert.match(plain.stderr, /without its JSON functions/);
});
