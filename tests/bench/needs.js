// What the benchmark needs beyond a build, so that it can say so before it starts.
import fs from 'node:fs';
import path from 'node:path';

import { findChromium, findProgram, root, sharedRun } from '../support/paths.js';
import { INPUTS } from './inputs.js';

/** A line for each thing that these inputs need and this machine lacks. */
export function missingFor(names) {
    const inputs = names.map((name) => INPUTS[name]);
    const missing = ['time', 'sqlite3', 'gzip']
        .filter((name) => !findProgram(name))
        .map((name) => `the program ${name} (apt-get install ${name})`);

    if (names.includes('wide')) {
        if (!findChromium()) missing.push('Chromium, for wide (apt-get install chromium)');
        if (!fs.existsSync(path.join(root, 'node_modules/playwright-core')))
            missing.push(`playwright-core, for wide (npm ci, in ${root})`);
    }
    for (const run of new Set(inputs.map((input) => input.realRun))) {
        if (run && !fs.existsSync(sharedRun(run)))
            missing.push(
                `the logs in ${sharedRun(run)} (set CRITLINE_SHARED); INPUTS=ring needs none`,
            );
    }
    return missing;
}
