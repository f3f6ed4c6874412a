// Small controls for changing what the server keeps.

import { button, element } from '../../util/dom.js';

/** @import {Child} from '../../util/dom.js' */

/**
 * A row of fields with a button, which cannot be sent again while `action` runs.
 * @param {string} label
 * @param {() => Promise<unknown>} action
 * @param {Child[]} fields
 */
export function form(label, action, ...fields) {
    const submit = element('button', { class: 'plain' }, label);
    const node = element('form', { class: 'fields' }, ...fields, submit);
    let isBusy = false;
    node.addEventListener('submit', (event) => {
        event.preventDefault();
        if (isBusy) return;
        isBusy = true;
        action().finally(() => {
            isBusy = false;
        });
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
    const node = button({ class: 'link' }, press, label);
    node.addEventListener('blur', () => {
        node.textContent = label;
    });
    return node;
}
