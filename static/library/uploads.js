// Files that are dropped on the page or chosen, on their way to the library.

import { showNotice } from '../shell/shell.js';
import { button, element, messageOf } from '../util/dom.js';
import { formatBytes } from '../util/format.js';
import { upload } from './client.js';

/** @typedef {{name: string, files: File[]}} Parcel */

const MAX_NAME_CHARACTERS = 50; // so that any of them fit the server's 200 bytes

/**
 * Each profile goes alone, and the logs go together as one run.
 * @param {File[]} files
 * @param {string} [folder]
 * @returns {Parcel[]}
 */
function sortIntoParcels(files, folder) {
    const profiles = files.filter(({ name }) => name.endsWith('.db'));
    const logs = files.filter((file) => !profiles.includes(file) && !file.name.startsWith('.'));
    const parcels = profiles.map((file) => ({ name: file.name, files: [file] }));
    if (!logs.length) return parcels;
    const more = logs.length > 1 ? ` and ${logs.length - 1} more` : '';
    return [...parcels, { name: folder ?? logs[0].name + more, files: logs }];
}

/**
 * The files right inside it.
 * @param {FileSystemDirectoryEntry} folder
 * @returns {Promise<File[]>}
 */
async function filesIn(folder) {
    const reader = folder.createReader();
    const files = [];
    for (;;) {
        /** @type {FileSystemEntry[]} */
        const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
        if (!batch.length) return Promise.all(files);
        for (const entry of batch.filter(({ isFile }) => isFile)) {
            const file = /** @type {FileSystemFileEntry} */ (entry);
            files.push(new Promise((resolve, reject) => file.file(resolve, reject)));
        }
    }
}

/** @param {DataTransfer} dropped */
async function parcelsOf(dropped) {
    const loose = [];
    const folders = [];
    for (const item of dropped.items) {
        const entry = item.webkitGetAsEntry();
        const file = item.getAsFile();
        if (entry?.isDirectory) folders.push(/** @type {FileSystemDirectoryEntry} */ (entry));
        else if (file) loose.push(file);
    }
    const parcels = sortIntoParcels(loose);
    for (const folder of folders)
        parcels.push(...sortIntoParcels(await filesIn(folder), folder.name));
    return parcels;
}

/**
 * Takes drops on the whole page. Gives a button, and a place that shows what is under way.
 * @param {number} limit in bytes
 * @param {() => void} refresh
 */
export function acceptUploads(limit, refresh) {
    const underWay = element('div', { class: 'uploads' });

    /** @param {Parcel[]} parcels */
    async function send(parcels) {
        for (const { name, files } of parcels) {
            const bar = element('progress', { value: '0' });
            const line = element('label', {}, bar, `Uploading ${name}`);
            underWay.append(line);
            try {
                if (files.reduce((sum, { size }) => sum + size, 0) > limit) {
                    throw new Error(`the limit is ${formatBytes(limit)}`);
                }
                const short = [...name].slice(0, MAX_NAME_CHARACTERS).join('');
                await upload(short, files, (fraction) => (bar.value = fraction || 0));
            } catch (error) {
                showNotice(`Could not upload ${name}: ${messageOf(error)}.`);
            }
            line.remove();
            refresh();
        }
    }

    const chooser = element('input', { type: 'file', multiple: '', hidden: '' });
    chooser.addEventListener('change', () => {
        send(sortIntoParcels([...(chooser.files ?? [])]));
        chooser.value = '';
    });
    addEventListener('dragover', (event) => {
        event.preventDefault();
        document.body.classList.add('dropping');
    });
    addEventListener('dragleave', () => document.body.classList.remove('dropping'));
    addEventListener('drop', (event) => {
        event.preventDefault();
        document.body.classList.remove('dropping');
        if (!event.dataTransfer) return;
        parcelsOf(event.dataTransfer).then(send, (error) => showNotice(messageOf(error)));
    });
    underWay.append(chooser);
    return {
        choose: button({ class: 'plain primary' }, () => chooser.click(), 'Upload…'),
        underWay,
    };
}
