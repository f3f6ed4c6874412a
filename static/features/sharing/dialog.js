// The Share button and its dialog: a link to the view, and the links that exist.

import { standing } from '../../api/standing.js';
import { aside, caution, section } from '../../core/panel/parts.js';
import { addTool } from '../../core/toolbar.js';
import { showSheet } from '../../shell/shell.js';
import { button, element, messageOf } from '../../util/dom.js';
import { formatDate } from '../../util/format.js';
import { saveFrom } from './drafts.js';
import { carefulButton, form } from './forms.js';
import { withheldSection } from './withheld.js';

/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Board, Share} from './board.js' */

const HOUR = 3600;
const DAY = 24 * HOUR;
const LIVES = { 'an hour': HOUR, 'a day': DAY, 'a week': 7 * DAY, '30 days': 30 * DAY };
const USUAL_LIFE = LIVES['30 days'];
const LOOPBACK = /^(localhost|127\..*|\[::1\])$/;

const OPEN_TO_ALL =
    'Everyone on the server’s machine can read this profile without a link, so Revoke ends ' +
    'nothing. To keep others out, start critline with --token-file FILE.';

/**
 * The address of each link that this page has made, by its id. The server gives one only once, so
 * it outlasts the dialog.
 * @type {Map<number, string>}
 */
const madeHere = new Map();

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
 * @param {HTMLElement[]} remarks
 */
async function offer(place, address, ...remarks) {
    const input = element('input', { readonly: '', 'aria-label': 'Link' });
    const status = element('span', { role: 'status' });
    input.value = new URL(address, location.href).href;
    place.replaceChildren(element('div', { class: 'fields' }, input, status), ...remarks);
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
 * @param {HTMLElement} place
 * @param {string} address of a share link
 */
function offerLink(place, address) {
    const command = element('code', {}, `legion_prof attach ${address}/legion/`);
    return offer(place, address, aside('Legion’s own viewer opens this run too: ', command));
}

/**
 * The profile's links, and a function that fetches them again.
 * @param {Board} board
 * @param {HTMLElement} result where an address is shown
 */
function linkList(board, result) {
    const list = element('ul', { class: 'entries' });
    const problem = element('div', { role: 'alert' });
    const withheld = element('div');
    /** @param {unknown} error */
    const complain = (error) => problem.replaceChildren(caution(messageOf(error)));
    /** @param {Share} share */
    const revoke = async ({ id }) => {
        await board.client.send('DELETE', `/shares/${id}`, {});
        if (result.querySelector('input')?.value === madeHere.get(id)) result.replaceChildren();
        madeHere.delete(id);
        await refresh();
    };
    /** @param {Share} share */
    const row = (share) => {
        const address = madeHere.get(share.id);
        return element(
            'li',
            {},
            element(
                'span',
                { class: 'words' },
                share.label || `Link ${share.id}`,
                element('div', { class: 'muted' }, describeShare(share)),
            ),
            address
                ? button({ class: 'link' }, () => offerLink(result, address), 'Copy again')
                : null,
            carefulButton('Revoke', () => revoke(share).catch(complain)),
        );
    };
    /** @param {Share[]} shares */
    const show = (shares) => {
        const rows = shares.reverse().map(row);
        list.replaceChildren(...(rows.length ? rows : [element('li', {}, aside('None.'))]));
        problem.replaceChildren();
        withheld.replaceChildren(withheldSection(board, 'links', refresh) ?? '');
    };
    const refresh = () => board.list('shares').then(show, complain);
    refresh();
    return { nodes: [withheld, section('Links to this profile', problem, list)], refresh };
}

/**
 * @param {Board} board
 * @param {string} view
 * @param {HTMLElement} result
 */
function ownerParts(board, view, result) {
    const links = linkList(board, result);
    const label = element('input', {
        'aria-label': 'Label',
        placeholder: 'Who is it for? (optional)',
        autofocus: '',
    });
    board.drafts.bind('label', label);
    const life = lifeSelect();
    const code = element('input', { type: 'checkbox' });
    /** @param {string} text */
    const make = async (text) => {
        const { link, share } = await board.client.send('POST', '/shares', {
            view,
            label: text || null,
            expires_in_s: Number(life.value) || null,
            shows_code: code.checked,
        });
        const address = new URL(link, location.href).href;
        madeHere.set(share.id, address);
        links.refresh();
        offerLink(result, address);
    };
    return [
        board.isOpen && caution(OPEN_TO_ALL),
        form('Copy a new link', () => saveFrom(label, make), label, life),
        board.hasCode &&
            element('label', { class: 'code-choice' }, code, 'Also show the source code'),
        result,
        ...links.nodes,
    ];
}

/**
 * @param {Viewer} viewer
 * @param {Board} board
 */
export function mountShareButton({ store }, board) {
    const open = () => {
        const { role } = standing;
        if (!role || role === 'reader') return;
        const { fragment } = store;
        const result = element('div');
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
    const share = button({ id: 'share-button', class: 'plain' }, open, 'Share');
    standing.subscribe(() => (share.hidden = standing.isShutOut));
    addTool(share);
}
