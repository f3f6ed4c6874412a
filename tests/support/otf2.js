// Made-up OTF2 archives, which tests/otf2/write.c writes. A tick is a nanosecond.
import { execFileSync } from 'node:child_process';
import path from 'node:path';

import { importRun, query } from './critline.js';
import { root, tempFolder } from './paths.js';
import { assertSound } from './soundness.js';

const output = (program, args, input) =>
    execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe', input });

let writer;

/**
 * Writes a made-up run, and returns its folder: for each location, its events as "TICK EVENT ARGUMENTS" with commas.
 * Each rank has `threads` locations, of which the last `streams` are on a GPU.
 */
export function writeArchive(locations, threads = 1, streams = 0) {
    if (!writer) {
        writer = path.join(tempFolder(), 'write');
        const flags = output('pkg-config', ['--cflags', '--libs', 'otf2']).trim().split(/ +/);
        output('cc', [path.join(root, 'tests/otf2/write.c'), '-o', writer, ...flags]);
    }
    const folder = path.join(tempFolder(), 'archive');
    const lines = locations.flatMap((events, location) =>
        events.split(/,\s*/).map((event) => `${location} ${event}\n`),
    );
    const shape = [locations.length / threads, threads, streams].map(String);
    output(writer, [folder, ...shape], lines.join(''));
    return folder;
}

/** The profile of what writeArchive writes. */
export function madeUp(...shape) {
    const profile = importRun([writeArchive(...shape)]);
    assertSound(profile);
    return profile;
}

/** Each wait as "NODE: START-STOP". */
export const waits = (profile) =>
    query(
        profile,
        `SELECT node || ': ' || start_ns || '-' || stop_ns AS wait FROM named_intervals
         WHERE kind = 'blocked' AND stop_ns > start_ns ORDER BY node, start_ns`,
    ).map(({ wait }) => wait);
