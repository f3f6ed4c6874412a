// The profile's name, which is a menu where the server has others.

import { firstView } from '../core/state/run-links.js';
import { byId, element } from '../util/dom.js';

/** @import {ProfileEntry} from '../api/types.js' */

const RUNS_FOR_A_MODEL = 5;

let shown = '';

export function modelsLink() {
    const title = 'What will dominate at a larger size';
    return element('a', { class: 'to-models', href: 'models.html', title }, 'Models');
}

/**
 * @param {ProfileEntry[]} entries
 * @param {ProfileEntry | undefined} current
 */
export function showProfiles(entries, current) {
    // Rebuilding at each poll of an import would close an open menu.
    const content = JSON.stringify([current?.id, entries.map(({ id }) => id)]);
    if (content === shown) return;
    shown = content;
    document.title = current ? `${current.name} · critline` : 'critline';
    const place = byId('profile', HTMLElement);
    if (entries.every((entry) => entry === current)) {
        place.replaceChildren(current?.name ?? '');
        return;
    }
    const options = entries.map(({ id, name, state }) =>
        element('option', { value: id }, state === 'failed' ? `${name} (failed)` : name),
    );
    const menu = element('select', { 'aria-label': 'Profile' }, ...options);
    if (!current) menu.prepend(element('option', { value: '', disabled: '' }, 'Choose a profile'));
    menu.value = current?.id ?? '';
    menu.addEventListener('change', () => {
        history.pushState(null, '', firstView(menu.value));
        location.reload();
    });
    place.replaceChildren(menu);
    const isLinked = document.querySelector('.to-models');
    if (entries.length >= RUNS_FOR_A_MODEL && !isLinked) place.after(modelsLink());
}
