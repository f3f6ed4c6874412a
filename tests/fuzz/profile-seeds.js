// What the fuzzer of profiles starts from: profiles of release 0.1, and logs, which it imports.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';

import { unpack } from '../releases/script.js';
import { logSeeds } from './log-seeds.js';
import { recordedLoops } from './rank-seeds.js';

/** With the smallest pages a seed is quick to write, and even its small tables are deep trees. */
function shrunk(profile, change = '') {
    execFileSync('sqlite3', [profile, `${change}; PRAGMA page_size = 512; VACUUM`]);
    return fs.readFileSync(profile);
}

/** Only a lane with hundreds of intervals has its tiles stored. */
function denseTrace() {
    const events = Array.from({ length: 200 }, (_, i) => [
        { ph: 'X', name: 'outer', ts: 10 * i, dur: 8 },
        { ph: 'X', name: 'inner', ts: 10 * i + 1, dur: i % 5 },
    ]);
    return JSON.stringify(events.flat());
}

export function profileSeeds() {
    const stored = unpack('0.1');
    const released = ['kineto', 'otf2', 'chain'].map((name) => shrunk(`${stored}/${name}.db`));
    const withoutNodes = shrunk(`${stored}/kineto.db`, 'DELETE FROM nodes');
    return [...released, withoutNodes, denseTrace(), ...recordedLoops(), ...logSeeds()];
}
