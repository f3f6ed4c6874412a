// Other systems' libraries, to run the same critline with. `./bootstrap test` fetches them from
// conda-forge (tests/runner/systems.js).
import fs from 'node:fs';
import path from 'node:path';

import { root } from './paths.js';

export const OLDEST_SQLITE = '3.34.0';

const at = (name) => path.join(root, 'build/systems', name);

/** Whole conda environments: the oldest SQLite, and the newest SQLite and libmicrohttpd. */
export const oldPackages = at('packages/old');
export const newPackages = at('packages/new');

/** Each has a `lib` with its SQLite and the newest libmicrohttpd, and a `bin` with its sqlite3. */
export const withOldSqlite = at('old-sqlite');
export const withNewSqlite = at('new-sqlite');

export const NOT_FETCHED =
    'no libraries from conda-forge (./bootstrap test needs micromamba for them)';

/** Options for a test that uses them: `test('…', needsSystems, …)`. */
export const needsSystems = { skip: !fs.existsSync(withNewSqlite) && NOT_FETCHED };

/** The variables that make a program use one of those folders. */
export function environmentOf(system) {
    const first = (folder, name) =>
        [path.join(system, folder), process.env[name]].filter(Boolean).join(path.delimiter);
    return { LD_LIBRARY_PATH: first('lib', 'LD_LIBRARY_PATH'), PATH: first('bin', 'PATH') };
}

/** Those of $CRITLINE_SYSTEM. Its sqlite3 must go with its library, as no other works with that. */
export const chosenSystem = process.env.CRITLINE_SYSTEM
    ? environmentOf(process.env.CRITLINE_SYSTEM)
    : {};
