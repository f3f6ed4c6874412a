// Hands the user a file that the page holds.

import { element } from './dom.js';

const KEEP_URL_MS = 60000;

/**
 * @param {Blob} blob
 * @param {string} name
 */
export function saveFile(blob, name) {
    const href = URL.createObjectURL(blob);
    element('a', { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_URL_MS);
}

/**
 * Without the byte order mark, Excel reads the file in the local code page.
 * @param {Blob} csv
 * @param {string} name
 */
export function saveCsv(csv, name) {
    saveFile(new Blob(['\ufeff', csv], { type: csv.type }), name);
}

/**
 * A run's name as the start of a file's.
 * @param {string} name
 */
export function fileStem(name) {
    return name.replace(/^.*\/|\.db$/g, '') || 'run';
}
