// The Share button and its dialog: a link to the view, and the links that exist.

import { aside, caution, section } from '../../core/panel/parts.js';
import { addTool } from '../../core/toolbar.js';
import { showSheet } from '../../shell/shell.js';
import { button, element, messageOf } from '../../util/dom.js';
import { formatDate } from '../../util/format.js';
import { carefulButton, form } from './forms.js';

/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Board, Share} from './board.js' */

const HOUR = 3600;
const DAY = 24 * HOUR;
const LIVES = { 'an hour': HOUR, 'a day': DAY, 'a week': 7 * DAY, '30 days': 30 * DAY };
const USUAL_LIFE = LIVES['30 days'];
const LOOPBACK = /^(localhost|127\..*|\[::1\])$/;

const WHO_CAN_OPEN = {
    owner: 'Whoever has the link can read this profile and its notes, and change nothing.',
    visitor:
        'Anyone who can reach this server can open this link. To make a short one, open the URL ' +
        'that critline printed.',
    guest:
        'This link works only for those who have opened a share link to this profile. For anyone ' +
        'else, pass on the link that you were sent, or ask its owner for a new one.',
};

/**
 * Shows an address, and copies it if the browser allows.
 * @param {HTMLElement} place
 * @param {string} address relative to the page
 */
async function offer(place, address) {
    const input = element('input', { readonly: '', 'aria-label': 'Link' });
    const status = element('span', { role: 'status' });
    input.value = new URL(address, location.href).href;
    place.replaceChildren(input, status);
    input.focus();
    input.select();
    let isCopied = true;
    try {
        await navigator.clipboard.writeText(input.value);
    } catch {
        // Over plain HTTP there is only the old way.
        isCopied = document.execCommand('copy');
    }
    status.textContent = isCopied ? 'Copied' : 'Press Ctrl+C to copy';
}

/** @param {Share} share */
function describeShare({ created, expires, shows_code: showsCode }) {
    const made = `${showsCode ? 'Shows code · made' : 'Made'} ${formatDate(created)}`;
    if (expires === null) return `${made} · never expires`;
    const verb = expires * 1000 > Date.now() ? 'expires' : 'expired';
    return `${made} · ${verb} ${formatDate(expires)}`;
}

function lifeSelect() {
    const options = Object.entries(LIVES).map(
        ([name, seconds]) => new Option(`For ${name}`, String(seconds)),
    );
    const forever = new Option('Until revoked', '');
    const select = element('select', { 'aria-label': 'Lasts' }, ...options, forever);
    select.value = String(USUAL_LIFE);
    return select;
}

/**
 * @param {Board} board
 * @param {string} view
 * @param {HTMLElement} result
 */
function ownerParts(board, view, result) {
    const list = element('ul', { class: 'entries' });
    /** @param {Share} share */
    const row = (share) =>
        element(
            'li',
            {},
            element('span', { class: 'words' }, share.label || `Link ${share.id}`),
            element('span', { class: 'muted' }, describeShare(share)),
            carefulButton('Revoke', () => showAfter(revoke(share))),
        );
    /** @param {Share} share */
    const revoke = async ({ id }) => {
        await board.client.send('DELETE', `/shares/${id}`, {});
        result.replaceChildren();
    };
    /** @param {Promise<void>} work */
    const showAfter = async (work) => {
        try {
            await work;
            const rows = (await board.list('shares')).reverse().map(row);
            list.replaceChildren(...(rows.length ? rows : [element('li', {}, aside('None.'))]));
        } catch (error) {
            result.replaceChildren(caution(messageOf(error)));
        }
    };
    const label = element('input', {
        'aria-label': 'Label',
        placeholder: 'Who is it for? (optional)',
        maxlength: '60',
        autofocus: '',
    });
    const life = lifeSelect();
    const code = element('input', { type: 'checkbox' });
    const make = async () => {
        const { link } = await board.client.send('POST', '/shares', {
            view,
            label: label.value.trim() || null,
            expires_in_s: Number(life.value) || null,
            shows_code: code.checked,
        });
        await offer(result, link);
    };
    showAfter(Promise.resolve());
    return [
        form('Copy a new link', () => showAfter(make()), label, life),
        board.hasCode &&
            element('label', { class: 'code-choice' }, code, 'Also show the source code'),
        result,
        section('Links to this profile', list),
    ];
}

/**
 * @param {Viewer} viewer
 * @param {Board} board
 */
export function mountShareButton({ store }, board) {
    const open = () => {
        const role = board.role ?? 'guest';
        const { fragment } = store;
        const result = element('div', { class: 'fields' });
        const reach = LOOPBACK.test(location.hostname)
            ? ' Its address works only on this machine, or through a tunnel to the same port.'
            : '';
        showSheet(
            'share',
            'Share this view',
            aside(WHO_CAN_OPEN[role], reach),
            ...(role === 'owner' ? ownerParts(board, fragment.slice(1), result) : [result]),
        );
        if (role !== 'owner') offer(result, `./${fragment}`);
    };
    addTool(button({ id: 'share-button', class: 'plain' }, open, 'Share'));
}
