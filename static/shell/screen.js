// What fills the page while there is no timeline to show.

import { byId } from '../util/dom.js';
import { formatKey, formatPercent } from '../util/format.js';

/** @import {ProfileEntry} from '../api/types.js' */

/**
 * @param {string} title
 * @param {string} text
 * @param {number} [fraction] shows a progress bar
 */
export function showScreen(title, text, fraction) {
    const progress = byId('screen-progress', HTMLProgressElement);
    byId('screen-title', HTMLElement).textContent = title;
    byId('screen-text', HTMLElement).textContent = text;
    progress.hidden = fraction === undefined;
    progress.value = fraction ?? 0;
    byId('screen', HTMLElement).hidden = false;
    byId('viewer', HTMLElement).hidden = true;
}

/** @param {ProfileEntry} entry */
export function showProgress({ name, progress }) {
    const { stage, fraction } = progress ?? { stage: 'waiting', fraction: 0 };
    showScreen(`Importing ${name}`, `${formatKey(stage)} · ${formatPercent(fraction)}`, fraction);
}

export function hideScreen() {
    byId('screen', HTMLElement).hidden = true;
    byId('viewer', HTMLElement).hidden = false;
}
