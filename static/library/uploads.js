// Files that are dropped on the page or chosen, on their way to the library.

import { standing } from '../api/standing.js';
import { showNotice } from '../shell/shell.js';
import { button, element, messageOf } from '../util/dom.js';
import { formatBytes } from '../util/format.js';
import { upload } from './client.js';

/** @typedef {{path: string, file: File}} Placed A file, with its path in what was dropped. */

/** @param {string} name */
const isPassedOver = (name) => name.startsWith('.') || name.endsWith('.db.results');

/**
 * @param {FileSystemDirectoryEntry} folder
 * @returns {Promise<FileSystemEntry[]>}
 */
async function entriesIn(folder) {
    const reader = folder.createReader();
    const entries = [];
    for (;;) {
        /** @type {FileSystemEntry[]} */
        const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
        if (!batch.length) return entries;
        entries.push(...batch.filter(({ name }) => !isPassedOver(name)));
    }
}

/**
 * The files in its whole tree.
 * @param {FileSystemEntry} top
 * @returns {Promise<Placed[]>}
 */
async function filesUnder(top) {
    const files = [];
    const waiting = [{ entry: top, path: top.name }];
    for (const { entry, path } of waiting) {
        if (entry.isDirectory) {
            for (const inner of await entriesIn(/** @type {FileSystemDirectoryEntry} */ (entry)))
                waiting.push({ entry: inner, path: `${path}/${inner.name}` });
        } else {
            const leaf = /** @type {FileSystemFileEntry} */ (entry);
            const file = await new Promise((resolve, reject) => leaf.file(resolve, reject));
            files.push({ path, file });
        }
    }
    return files;
}

/** @param {File} file */
const placed = (file) => ({ path: file.webkitRelativePath || file.name, file });

/**
 * The items are gone after the first wait, so all are taken before it.
 * @param {DataTransfer} dropped
 */
async function filesOf(dropped) {
    const parts = [...dropped.items].map((item) => {
        const entry = item.webkitGetAsEntry();
        const file = item.getAsFile();
        if (entry?.isDirectory) return filesUnder(entry);
        return Promise.resolve(file ? [placed(file)] : []);
    });
    return (await Promise.all(parts)).flat();
}

/** @param {Placed[]} files */
function describe(files) {
    const tops = [...new Set(files.map(({ path }) => path.split('/')[0]))];
    return tops.length > 1 ? `${tops[0]} and ${tops.length - 1} more` : tops[0];
}

/**
 * Takes drops on the whole page. Gives buttons, and a place that shows what is under way.
 * @param {number} limit in bytes
 * @param {() => void} refresh
 */
export function acceptUploads(limit, refresh) {
    const underWay = element('div', { class: 'uploads' });

    /** @param {Placed[]} given */
    async function send(given) {
        const files = given.filter(({ path }) => !path.split('/').slice(1).some(isPassedOver));
        if (!files.length) {
            showNotice('There is no file in that to upload.');
            return;
        }
        const name = describe(files);
        const bar = element('progress', { value: '0' });
        const text = element('span', {}, `Uploading ${name}`);
        const line = element('label', {}, bar, text);
        underWay.append(line);
        try {
            if (files.reduce((sum, { file }) => sum + file.size, 0) > limit) {
                throw new Error(`the limit is ${formatBytes(limit)}`);
            }
            await upload(files, (fraction) => {
                bar.value = fraction || 0;
                if (fraction === 1) text.textContent = `Looking for runs in ${name}`;
            });
        } catch (error) {
            showNotice(`Could not upload ${name}: ${messageOf(error)}.`);
        }
        line.remove();
        refresh();
    }

    /** @param {Record<string, string>} attributes */
    function addChooser(attributes) {
        const chooser = element('input', { type: 'file', hidden: '', ...attributes });
        chooser.addEventListener('change', () => {
            send([...(chooser.files ?? [])].map(placed));
            chooser.value = '';
        });
        underWay.append(chooser);
        return () => chooser.click();
    }

    addEventListener('dragover', (event) => {
        event.preventDefault();
        document.body.classList.toggle('dropping', standing.mayChange);
    });
    addEventListener('dragleave', () => document.body.classList.remove('dropping'));
    addEventListener('drop', (event) => {
        event.preventDefault();
        document.body.classList.remove('dropping');
        if (!event.dataTransfer?.types.includes('Files')) return;
        if (!standing.mayChange) {
            showNotice('To upload, open the URL that critline printed.');
            return;
        }
        filesOf(event.dataTransfer).then(send, (error) => showNotice(messageOf(error)));
    });
    return {
        choose: [
            button(
                { class: 'plain owner-only' },
                addChooser({ webkitdirectory: '' }),
                'Upload a folder…',
            ),
            button({ class: 'plain primary owner-only' }, addChooser({ multiple: '' }), 'Upload…'),
        ],
        underWay,
    };
}
