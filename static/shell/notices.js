// Messages that float over the page.

import { byId, element } from '../util/dom.js';
import { iconButton } from '../util/icons.js';

const MAX_NOTICES = 3;

/** @param {string} text */
export function showNotice(text) {
    const list = byId('notices', HTMLElement);
    if ([...list.children].some((notice) => notice.textContent === text)) return;
    if (list.children.length >= MAX_NOTICES) list.firstElementChild?.remove();
    const notice = element('div', { class: 'notice' }, text);
    notice.append(iconButton('close', 'Dismiss', () => notice.remove()));
    list.append(notice);
}

/** @param {boolean} connected */
export function showConnection(connected) {
    byId('offline', HTMLElement).hidden = connected;
}
