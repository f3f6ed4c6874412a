// Small containers and packed files of every sort, and the starts of formats that are only named.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

import { FOREIGN_FILES } from '../support/foreign.js';
import { tempFolder } from '../support/paths.js';

const TRACE = JSON.stringify([{ ph: 'X', name: 'work', ts: 1, dur: 5 }]);

export function containerSeeds() {
    const cwd = tempFolder();
    const output = (command) => execFileSync('sh', ['-c', command], { cwd, stdio: 'pipe' });
    fs.mkdirSync(path.join(cwd, 'run/__MACOSX'), { recursive: true });
    fs.writeFileSync(path.join(cwd, 'run/a.json'), TRACE);
    output(`cd run; gzip -k a.json; ln a.json hard; ln -s .. soft; mkfifo fifo; touch __MACOSX/._a
        truncate -s 20000 sparse; zip -q inner.zip a.json; tar czf outer.tgz inner.zip`);
    const tar = 'tar -c -b 1 -P run/a.json run/../run/a.json.gz';
    const commands = [
        'tar -c -b 1 --sparse run',
        'tar -c -b 1 --format=pax --sparse run/sparse run/a.json run/a.json',
        'tar -c -b 1 --format=v7 run/a.json',
        'zip -qry whole.zip run && cat whole.zip',
        'zip -q0 - run/a.json | cat',
        'zip -q -P secret - run/a.json | gzip',
        ...['gzip', 'xz -0', 'bzip2 -1', 'zstd'].flatMap((pack) => [
            `${tar} | ${pack}`,
            `${pack} <run/a.json; ${pack} <run/a.json`,
        ]),
        String.raw`printf '\137\52\115\30\1\0\0\0x'; zstd <run/a.json`,
    ];
    return [...commands.map(output), ...Object.values(FOREIGN_FILES).map(({ bytes }) => bytes)];
}
