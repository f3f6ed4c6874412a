// Compares critline's causes with those of `legion_prof`. See docs/critical-path-checks.md.
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';

import { peerProgram } from '../bench/peer.js';
import { importRun } from '../support/critline.js';
import { findProgram, root } from '../support/paths.js';
import { compare, countVerdicts, workOf } from './compare.js';
import { askPeer } from './peer-causes.js';

const USAGE = `Usage: node tests/oracle/run.js [--list] [--save] RUN...
Each RUN is a folder with one node's prof_0.gz. legion_prof and zstd must be on PATH.
  --list   print each item on which the two do not agree
  --save   keep the peer's answers in tests/oracle/answers/, for the tests`;

function save(name, rows) {
    const lines = [Object.keys(rows[0]), ...rows.map(Object.values)];
    const file = path.join(root, 'tests/oracle/answers', `${name}.tsv`);
    fs.writeFileSync(file, lines.map((cells) => `${cells.join('\t')}\n`).join(''));
}

const { values, positionals } = parseArgs({
    options: { list: { type: 'boolean' }, save: { type: 'boolean' } },
    allowPositionals: true,
});
if (!positionals.length || !peerProgram || !findProgram('zstd')) {
    console.error(USAGE);
    process.exit(2);
}
for (const folder of positionals) {
    const name = path.basename(folder);
    const log = path.join(folder, 'prof_0.gz');
    const profile = importRun(log);
    const work = workOf(profile);
    const rows = await askPeer(log, work);
    if (!rows?.length) throw new Error(`${log}: legion_prof gave no items`);
    if (values.save) save(name, rows);
    const compared = await compare(profile, rows);
    console.log(`${name}: ${rows.length} of ${work.size} items`, countVerdicts(compared));
    for (const { why, ...row } of values.list ? compared : []) {
        if (row.verdict === 'agree') continue;
        console.log(' ', why.interval_id, why.name, JSON.stringify([row, why[why.ready_by]]));
    }
}
