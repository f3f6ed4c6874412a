// What every page has: the header, the theme, notices, dialogs, and a screen that stands in for the
// page's <main> while that is loading or has failed. Importing this module puts them on the page.

import { watchConnection } from '../api/client.js';
import { byId, element } from '../util/dom.js';
import { iconButton } from '../util/icons.js';
import { accessNotice } from './access.js';
import { applyTheme, toggleTheme } from './theme.js';

/** @import {Child} from '../util/dom.js' */

const MAX_NOTICES = 3;

const screenTitle = element('h2');
const screenProgress = element('progress', { 'aria-label': 'Import' });
const screenText = element('p');
const screen = element(
    'section',
    { id: 'screen', role: 'status' },
    screenTitle,
    screenProgress,
    screenText,
);
const notices = element('div');

/** The header's right end. A page puts its own buttons around the one for the theme. */
export const tools = element(
    'span',
    { id: 'tools' },
    iconButton('theme', 'Switch theme', toggleTheme),
);

/** @param {string} text */
export function showNotice(text) {
    if ([...notices.children].some((notice) => notice.textContent === text)) return;
    if (notices.children.length >= MAX_NOTICES) notices.firstElementChild?.remove();
    const notice = element('div', { class: 'notice' }, text);
    notice.append(iconButton('close', 'Dismiss', () => notice.remove()));
    notices.append(notice);
}

/**
 * @param {string} title
 * @param {string} text
 * @param {number} [fraction] shows a progress bar
 */
export function showScreen(title, text, fraction) {
    screenTitle.textContent = title;
    screenText.textContent = text;
    screenProgress.hidden = fraction === undefined;
    screenProgress.value = fraction ?? 0;
    screen.hidden = false;
    for (const main of document.querySelectorAll('main')) main.hidden = true;
}

/** @param {HTMLElement} main takes the screen's place */
export function showMain(main) {
    screen.hidden = true;
    main.hidden = false;
}

/**
 * Opens a modal dialog, which leaves the page when it closes.
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
export function showDialog(attributes, ...children) {
    const dialog = element('dialog', attributes, ...children);
    dialog.addEventListener('close', () => dialog.remove());
    document.body.append(dialog);
    dialog.showModal();
    return dialog;
}

/**
 * Opens a dialog with a title and a button that closes it.
 * @param {string} id
 * @param {string} title
 * @param {Child[]} children
 */
export function showSheet(id, title, ...children) {
    const close = iconButton('close', 'Close', () => dialog.close());
    const header = element('header', {}, element('h2', {}, title), close);
    const dialog = showDialog({ id, 'aria-label': title }, header, ...children);
    return dialog;
}

function buildShell() {
    const bar = byId('bar', HTMLElement);
    const src = byId('icon', HTMLLinkElement).href;
    const logo = element('img', { src, alt: '', width: '16', height: '16' });
    bar.prepend(element('h1', {}, logo, element('a', { href: '.' }, 'critline')));
    bar.append(tools);
    bar.after(screen);

    const offline = element('div', { class: 'notice', hidden: '' });
    offline.textContent = 'The server does not answer. Reconnecting…';
    watchConnection((connected) => (offline.hidden = connected));
    document.body.append(
        element('div', { id: 'messages', role: 'alert' }, offline, accessNotice(), notices),
    );
}

applyTheme();
buildShell();
showScreen('Loading…', '');
