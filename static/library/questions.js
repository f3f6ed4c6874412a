// Asks before an entry is renamed, regrouped or deleted.

import { showDialog } from '../shell/shell.js';
import { button, element, messageOf } from '../util/dom.js';
import { deleteEntry, deleteVersion, regroupEntry, renameEntry } from './client.js';

/** @import {Grouping, LibraryEntry} from '../api/types.js' */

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

/** @type {Record<Grouping, {offer: string, verb: string, effect: string}>} */
export const REGROUPINGS = {
    one: {
        offer: 'Join into one run…',
        verb: 'Join',
        effect: 'It and the runs beside it become the nodes of one run. Do this only if they are of one job.',
    },
    separate: {
        offer: 'Split into separate runs…',
        verb: 'Split',
        effect: 'Each log in its folder becomes a run of its own.',
    },
    auto: {
        offer: 'Regroup by content…',
        verb: 'Regroup',
        effect: 'The logs’ content decides again which of them make a run.',
    },
};

/**
 * @param {LibraryEntry} entry
 * @param {Grouping} grouping
 */
export function askToRegroup({ id, name }, grouping) {
    const { verb, effect } = REGROUPINGS[grouping];
    const rest = 'Notes and links stay with the present runs, which return if you change back.';
    const text = element('p', {}, `${effect} ${rest}`);
    return ask(`${verb} ${name}?`, text, verb, () => regroupEntry(id, grouping));
}

/** @param {LibraryEntry} entry */
export function askToDelete({ id, name, path }) {
    const fate =
        path === null
            ? 'It is gone for good. An upload’s files are erased with the last of its runs.'
            : `It leaves the library. Your files at ${path} stay as they are.`;
    const text = element('p', {}, `${fate} Links to it stop working.`);
    return ask(`Delete ${name}?`, text, 'Delete', () => deleteEntry(id));
}

/**
 * @param {{id: string, name: string}} version
 * @param {string} particulars
 */
export function askToDeleteVersion({ id, name }, particulars) {
    const fate =
        'It is gone for good, and links to it stop working. Its notes and views show again only if the same run comes back.';
    const text = element(
        'div',
        {},
        element('p', { class: 'muted particulars' }, particulars),
        element('p', {}, fate),
    );
    return ask(`Delete the earlier ${name}?`, text, 'Delete', () => deleteVersion(id));
}
