// What release 0.1 stored, and may be of another run. It waits for the owner's word.

import { aside, section } from '../../core/panel/parts.js';
import { showNotice } from '../../shell/shell.js';
import { button, element, messageOf } from '../../util/dom.js';
import { formatDate } from '../../util/format.js';
import { carefulButton } from './forms.js';

/** @import {Board, Withheld} from './board.js' */

const NOUNS = { shares: 'Link', notes: 'Note', views: 'View' };
const WHY = {
    links:
        'Release 0.1 made these links, and the files have changed since, so they may be for an ' +
        'earlier run. Confirm one to let its holders read this run.',
    notes: 'Release 0.1 stored these, and they seem to be of an earlier run. Confirm one to move it here.',
};

/**
 * @param {Board} board
 * @param {Withheld} item
 * @param {() => void} onChange
 */
function withheldRow(board, { list, id, text, created }, onChange) {
    /** @param {string} method */
    const send = (method) =>
        board
            .change(method, `/withheld/${list}/${id}`)
            .then(onChange, (error) => showNotice(messageOf(error)));
    return element(
        'li',
        {},
        element('span', { class: 'words' }, text || `${NOUNS[list]} ${id}`),
        element('span', { class: 'muted' }, `${NOUNS[list]} of ${formatDate(created)}`),
        button({ class: 'link' }, () => send('POST'), 'Confirm'),
        carefulButton(list === 'shares' ? 'Revoke' : 'Delete', () => send('DELETE')),
    );
}

/**
 * A section, or null if there is nothing of the kind.
 * @param {Board} board
 * @param {keyof WHY} kind
 * @param {() => void} [onChange]
 */
export function withheldSection(board, kind, onChange = () => {}) {
    const rows = board.withheld
        .filter(({ list }) => (list === 'shares') === (kind === 'links'))
        .map((item) => withheldRow(board, item, onChange));
    if (!rows.length) return null;
    const entries = element('ul', { class: 'entries', 'aria-label': `Withheld ${kind}` }, ...rows);
    return section('Withheld', aside(WHY[kind]), entries);
}
