// Small controls for changing what the server keeps.

import { caution } from '../../core/panel/parts.js';
import { showNotice } from '../../shell/shell.js';
import { button, element, messageOf } from '../../util/dom.js';

/** @import {Child} from '../../util/dom.js' */

/**
 * A row of fields with a button, which cannot be sent again while `action` runs. If that fails, the
 * reason shows below the fields, which stay as they are.
 * @param {string} label
 * @param {() => Promise<unknown>} action
 * @param {Child[]} fields
 */
export function form(label, action, ...fields) {
    const submit = element('button', { class: 'plain' }, label);
    const problem = element('div', { role: 'alert' });
    const node = element(
        'form',
        {},
        element('div', { class: 'fields' }, ...fields, submit),
        problem,
    );
    let isBusy = false;
    node.addEventListener('submit', (event) => {
        event.preventDefault();
        if (isBusy) return;
        isBusy = true;
        problem.replaceChildren();
        action()
            .catch((error) => problem.append(caution(`Not saved: ${messageOf(error)}`)))
            .finally(() => (isBusy = false));
    });
    return node;
}

/**
 * A button for what cannot be undone: it acts on a second click.
 * @param {string} label
 * @param {() => void} action
 */
export function carefulButton(label, action) {
    const question = `${label} for good?`;
    const press = () => {
        if (node.textContent === question) action();
        else node.textContent = question;
    };
    const node = button({ class: 'link owner-only' }, press, label);
    node.addEventListener('blur', () => {
        node.textContent = label;
    });
    return node;
}

/** @param {() => Promise<unknown>} remove */
export function deleteButton(remove) {
    return carefulButton('Delete', () =>
        remove().catch((error) => showNotice(`Not deleted: ${messageOf(error)}`)),
    );
}
