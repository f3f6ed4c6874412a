// What libFuzzer prints with -print_coverage=1, summed up by source file and by folder.
// Each of UBSan's checks adds an edge that only a fault would take, so no file reaches all of its own.
import path from 'node:path';

import { root } from '../support/paths.js';

const FUNCTION = /^(?:UN)?COVERED_FUNC: hits: \d+ edges: (\d+)\/(\d+) (\S+) (\S+):\d+/gm;

/** For each source file, its functions by name. One in a header counts as its best-covered copy. */
function readFunctions(output, buildFolder) {
    const files = new Map();
    for (const [, reached, edges, name, source] of output.matchAll(FUNCTION)) {
        const file = path.relative(root, path.resolve(buildFolder, source));
        if (file.startsWith('..') || file.startsWith('tests/')) continue;
        if (!files.has(file)) files.set(file, new Map());
        if (Number(reached) >= (files.get(file).get(name)?.reached ?? 0))
            files.get(file).set(name, { name, reached: Number(reached), edges: Number(edges) });
    }
    return [...files]
        .sort(([a], [b]) => a.localeCompare(b))
        .map(([file, functions]) => ({ file, functions: [...functions.values()] }));
}

const share = (part, whole) => `${part}/${whole} ${Math.round((100 * part) / whole)}%`.padStart(17);
const entered = (functions) => functions.filter(({ reached }) => reached);

function row(name, functions) {
    const total = (key) => functions.reduce((sum, each) => sum + each[key], 0);
    const ofFunctions = share(entered(functions).length, functions.length);
    return `${ofFunctions}${share(total('reached'), total('edges'))}  ${name}`;
}

function fileRow({ file, functions }) {
    const missed = functions.filter(({ reached }) => !reached).map(({ name }) => name);
    const isPartial = missed.length && missed.length < functions.length;
    return row(isPartial ? `${file} (not entered: ${missed.join(', ')})` : file, functions);
}

/** Two tables, as text. Folders that the target never enters are left out. */
export function coverageTables(output, buildFolder) {
    const files = readFunctions(output, buildFolder);
    const functionsIn = (folder) =>
        files.filter(({ file }) => path.dirname(file) === folder).flatMap((each) => each.functions);
    const folders = [...new Set(files.map(({ file }) => path.dirname(file)))].filter(
        (folder) => entered(functionsIn(folder)).length,
    );
    const table = (rows) =>
        ['functions'.padStart(17) + 'edges'.padStart(17), ...rows, ''].join('\n');
    return {
        byFile: table(
            files.filter(({ file }) => folders.includes(path.dirname(file))).map(fileRow),
        ),
        byFolder: table(folders.map((folder) => row(folder, functionsIn(folder)))),
    };
}
