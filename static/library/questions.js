// Asks before an entry is renamed or deleted.

import { showDialog } from '../shell/shell.js';
import { button, element, messageOf } from '../util/dom.js';
import { deleteEntry, renameEntry } from './client.js';

/** @import {LibraryEntry} from '../api/types.js' */

/**
 * Stays open, with the reason, if the action fails.
 * @param {string} title
 * @param {HTMLElement} content
 * @param {string} verb
 * @param {() => Promise<void>} action
 * @returns {Promise<unknown>} settled once it is closed
 */
function ask(title, content, verb, action) {
    const problem = element('p', { class: 'problem', role: 'alert' });
    const cancel = button({ class: 'plain' }, () => dialog.close(), 'Cancel');
    const confirm = element('button', { class: 'plain primary' }, verb);
    const footer = element('footer', {}, cancel, confirm);
    const form = element('form', {}, element('h2', {}, title), content, problem, footer);
    const dialog = showDialog({ class: 'library-question', 'aria-label': title }, form);
    form.addEventListener('submit', (event) => {
        event.preventDefault();
        action().then(
            () => dialog.close(),
            (error) => problem.replaceChildren(messageOf(error)),
        );
    });
    return new Promise((resolve) => dialog.addEventListener('close', resolve));
}

/** @param {LibraryEntry} entry */
export function askToRename({ id, name }) {
    const input = element('input', { 'aria-label': 'Name', required: '', value: name });
    const closed = ask(`Rename ${name}`, input, 'Rename', () => renameEntry(id, input.value));
    input.select();
    return closed;
}

/** @param {LibraryEntry} entry */
export function askToDelete({ id, name, path }) {
    const fate =
        path === null
            ? 'The uploaded copy is erased for good.'
            : `It leaves the library. Your files at ${path} stay as they are.`;
    const text = element('p', {}, `${fate} Links to it stop working.`);
    return ask(`Delete ${name}?`, text, 'Delete', () => deleteEntry(id));
}
