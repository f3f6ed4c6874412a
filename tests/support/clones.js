// Big runs made from real ones by the shared clone-run.c, and the totals that they must multiply.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

import { query } from './critline.js';
import { shared, tempFolder } from './paths.js';

/** A run's logs, in order of node. */
export const logsIn = (folder) =>
    fs
        .readdirSync(folder)
        .filter((name) => /^prof_\d+\.gz$/.test(name))
        .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
        .map((name) => path.join(folder, name));

let tool;

/** `direction` is `wide` (more nodes) or `long` (more time). */
export function cloneRun(source, direction, copies, folder = tempFolder()) {
    if (!tool) {
        tool = path.join(tempFolder(), 'clone-run');
        const [cc, ...flags] = (process.env.CC ?? 'cc').split(' ');
        const program = path.join(shared, 'tools/clone-run.c');
        execFileSync(cc, [...flags, '-O2', program, '-lz', '-o', tool]);
    }
    execFileSync(tool, [direction, String(copies), folder, ...logsIn(source)]);
    return folder;
}

/** The count and the total duration of each kind on a track, times `factor`, as one text. */
export const totalsByKind = (profile, factor = 1) =>
    query(
        profile,
        `SELECT kind || ' ' || (count(*) * ${factor}) || ' ' || (sum(duration_ns) * ${factor}) AS line
         FROM intervals WHERE track_index NOTNULL GROUP BY kind_code`,
    )
        .map(({ line }) => line)
        .join('\n');
