// The jobs that try critline as other systems would run it. Building it again for each would take
// minutes, so one build is run with other shared libraries.
import fs from 'node:fs';
import path from 'node:path';

import { findProgram } from '../support/paths.js';
import * as systems from '../support/systems.js';
import { execute, verdict } from './jobs.js';
import { nodeJobs, optimised } from './suites.js';

const { newPackages, oldPackages, withNewSqlite, withOldSqlite } = systems;

/** The tests that depend most on SQLite's version. */
const OF_SQL = /\/(query|sharing|memory)\.test\.js$/;

function install(prefix, ...packages) {
    const channel = ['--override-channels', '-c', 'conda-forge'];
    return execute(['micromamba', 'create', '-q', '-y', '-p', prefix, ...channel, ...packages]);
}

function link(folder, files) {
    fs.mkdirSync(folder, { recursive: true });
    for (const file of files) fs.symlinkSync(file, path.join(folder, path.basename(file)));
}

/** Only what is needed is linked in: conda's libgomp, say, would change what the recorder sees. */
async function assemble(system, sqlitePackages) {
    const server = path.join(newPackages, 'lib/libmicrohttpd.so.12');
    const { output } = await execute(['ldd', server]);
    const loaded = [...output.matchAll(/=> (.*) \(0x/g)].map((match) => match[1]);
    link(path.join(system, 'bin'), [path.join(sqlitePackages, 'bin/sqlite3')]);
    link(path.join(system, 'lib'), [
        path.join(sqlitePackages, 'lib/libsqlite3.so.0'),
        server,
        ...loaded.filter((file) => file.startsWith(newPackages)),
    ]);
}

const skipped = (reason) => ({ passed: 0, failed: 0, skips: [reason], output: '' });

/** What micromamba said if it failed. The other tests still run then, and one job fails for it. */
let fetchFailure = '';

async function fetchLibraries() {
    if (fs.existsSync(withNewSqlite)) return verdict({ ok: true });
    const instead = "the tests use this system's libraries alone";
    if (!findProgram('micromamba')) return skipped(`micromamba is not on PATH, so ${instead}`);
    fs.rmSync(path.dirname(withNewSqlite), { recursive: true, force: true });
    let result = await install(oldPackages, `sqlite=${systems.OLDEST_SQLITE}`);
    if (result.ok) result = await install(newPackages, 'sqlite', 'libmicrohttpd>=1');
    if (!result.ok) {
        fetchFailure = `micromamba failed, so ${instead}:\n${result.output.trim()}`;
        return skipped(fetchFailure);
    }
    await assemble(withOldSqlite, oldPackages);
    await assemble(withNewSqlite, newPackages);
    return verdict(result);
}

/** A build for `nodeJobs`: the optimised one, run with a system's libraries once they are there. */
function runWith(system, variant, needs, run) {
    const isThere = () => fs.existsSync(system);
    return {
        name: `libraries, ${variant}`,
        folder: optimised.folder,
        needs,
        run,
        get variant() {
            return isThere() ? variant : optimised.variant;
        },
        get env() {
            return isThere() ? { CRITLINE_SYSTEM: system } : {};
        },
    };
}

export const onOldSqlite = runWith(withOldSqlite, 'old SQLite', optimised, fetchLibraries);

const onNewSqlite = runWith(withNewSqlite, 'new SQLite', onOldSqlite, async () =>
    fs.existsSync(withNewSqlite) ? verdict({ ok: true }) : skipped(systems.NOT_FETCHED),
);

const fetched = {
    name: "fetching other systems' libraries",
    needs: onOldSqlite,
    quiet: true,
    run: async () => verdict({ ok: !fetchFailure, output: fetchFailure }),
};

export function systemJobs(files) {
    const canFetch = fs.existsSync(withNewSqlite) || findProgram('micromamba');
    const ofSql = canFetch ? files.filter((file) => OF_SQL.test(file)) : [];
    const jobs = [
        ...nodeJobs(files, 'tests/systems/', optimised, { needs: onOldSqlite }),
        ...nodeJobs(ofSql, 'tests/e2e/', onNewSqlite),
    ];
    return jobs.length ? [fetched, ...jobs] : [];
}
