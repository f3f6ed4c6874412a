// Holds every #include to the table of folders in docs/architecture.md.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { projectFiles } from '../runner/files.js';
import { root } from '../support/paths.js';

const read = (file) => fs.readFileSync(`${root}/${file}`, 'utf8');

/** A Map from each folder to the folders and files that the last cell of its row names. */
function readTable() {
    const rows = [...read('docs/architecture.md').matchAll(/^\| `(\w+\/)` \|.*\|(.*)\|$/gm)];
    const namesIn = (cell) =>
        cell.trim() === 'all'
            ? rows.map(([, folder]) => folder)
            : [...cell.matchAll(/`(.*?)`/g)].map(([, name]) => name);
    return new Map(rows.map(([, folder, cell]) => [folder, namesIn(cell)]));
}

const table = readTable();

/** What a folder's row names, what the rows of those name, and so on. */
function usableBy(folder) {
    const usable = new Set(table.get(folder).filter((name) => name !== folder));
    for (const name of usable) table.get(name)?.forEach((further) => usable.add(further));
    return [...usable];
}

const folderOf = (file) => file.slice(0, file.indexOf('/') + 1);
const sources = projectFiles().filter((file) => /\/.*\.[ch]$/.test(file) && !/^tests\//.test(file));

/** `[file, header]` for each of the project's own headers that is included. */
const includes = sources.flatMap((file) =>
    [...read(file).matchAll(/^ *# *include *(?:"(.*?)"|<(.*?)>)/gm)]
        .filter(([, quoted, angled]) => quoted || table.has(folderOf(angled)))
        .map(([, quoted, angled]) => [file, quoted ?? angled]),
);

const offenders = (isWrong) => includes.filter(isWrong).map((pair) => pair.join(' includes '));

test('the table has a row for each folder of C, and its uses go one way', () => {
    assert.ok(includes.length > 0);
    for (const folder of new Set(sources.map(folderOf))) assert.ok(table.has(folder), folder);
    for (const [folder, names] of table) {
        for (const name of [folder, ...names]) assert.ok(fs.existsSync(`${root}/${name}`), name);
        const users = usableBy(folder).filter((name) => table.has(name) && name !== folder);
        for (const name of users)
            assert.ok(!usableBy(name).includes(folder), `${folder} and ${name} use each other`);
    }
});

test('a folder includes only what its row lets it use', () => {
    const isAllowed = (file, header) =>
        !header.includes('..') &&
        [folderOf(file), ...usableBy(folderOf(file))].some((name) => header.startsWith(name));
    assert.deepEqual(
        offenders(([file, header]) => !isAllowed(file, header)),
        [],
    );
});

test('schema/btree/ is private to schema/', () => {
    // A header of schema/ that includes it would pass it on to whoever includes that header.
    const leaking = new Set();
    const isPrivate = (header) => header.startsWith('schema/btree/') || leaking.has(header);
    for (let known = -1; known < leaking.size;) {
        known = leaking.size;
        for (const [file, header] of includes) {
            if (folderOf(file) === 'schema/' && isPrivate(header)) leaking.add(file);
        }
    }
    assert.deepEqual(
        offenders(([file, header]) => folderOf(file) !== 'schema/' && isPrivate(header)),
        [],
    );
});
