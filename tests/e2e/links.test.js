// Every link, anchor and path of the project that the manual or the program's help names must exist.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { projectFiles } from '../runner/files.js';
import { root } from '../support/paths.js';

const files = projectFiles();
const pages = files.filter((file) => file.endsWith('.md'));
const read = (file) => fs.readFileSync(path.join(root, file), 'utf8');
const prose = (page) => read(page).replace(/^```.*?^```/gms, '');

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(page) {
    return [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
        heading
            .toLowerCase()
            .replace(/[^\w -]/g, '')
            .replaceAll(' ', '-'),
    );
}

function leadsSomewhere(page, link) {
    const [name, anchor] = link.split('#');
    const target = name ? path.join(path.dirname(page), name) : page;
    return (
        fs.existsSync(path.join(root, target)) && (!anchor || anchorsOf(target).includes(anchor))
    );
}

test('every link of a page leads to a file and a heading', () => {
    const links = pages.flatMap((page) =>
        [...prose(page).matchAll(/\]\((?!https?:)(.*?)\)/g)].map(([, link]) => [page, link]),
    );
    assert.ok(links.length > 100);
    assert.deepEqual(
        links.filter(([page, link]) => !leadsSomewhere(page, link)),
        [],
    );
});

test('the source files that a page names, and the pages that a source names, exist', () => {
    const folders = [...new Set(files.flatMap((file) => file.match(/^\w+(?=\/)/) ?? []))];
    const inPage = new RegExp(`(?<=\`)(${folders.join('|')})/[a-z_/.-]+(?=\`)`, 'g');
    const missing = files
        .filter((file) => /\.(md|c|h|js)$/.test(file))
        .flatMap((file) =>
            (read(file).match(file.endsWith('.md') ? inPage : /\bdocs\/[\w-]+\.md/g) ?? [])
                .filter((named) => !fs.existsSync(path.join(root, named)))
                .map((named) => `${file}: ${named}`),
        );
    assert.deepEqual(missing, []);
});
