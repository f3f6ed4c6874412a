// Pieces that several tabs are made of.

import { button, element } from '../../util/dom.js';
import { formatKey, formatNumber, spanOf } from '../../util/format.js';

/** @import {Stretch} from '../../api/types.js' */
/** @import {Child} from '../../util/dom.js' */
/** @import {Job} from '../data/job.js' */
/** @import {Stage} from '../stage.js' */

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function section(title, ...children) {
    return element('section', { 'aria-label': title }, element('h3', {}, title), ...children);
}

/** @param {Child[]} children */
export function aside(...children) {
    return element('p', { class: 'muted' }, ...children);
}

/**
 * The line under a list that was cut short; null if it was not.
 * @param {number} count of what was left out
 * @param {string} [words]
 */
export function andMore(count, words = 'more') {
    return count > 0 ? aside(`and ${formatNumber(count)} ${words}`) : null;
}

/** @param {string} text gets a capital, unless it starts with a file's name */
export function caution(text) {
    const startsWithName = /^\S*[._/\d]\S*:\s|^\S+\.\w/.test(text);
    const first = startsWithName ? text.charAt(0) : text.charAt(0).toUpperCase();
    return element('p', { class: 'caution' }, first + text.slice(1));
}

/**
 * A figure in large type, and the words that follow it.
 * @param {string} figure
 * @param {Child} rest
 */
export function headline(figure, rest) {
    return element('p', { class: 'headline' }, element('strong', {}, figure), rest);
}

/** @param {number} share of the bar that is filled */
export function meter(share) {
    const fill = element('span');
    fill.style.width = `${100 * share}%`;
    return element('span', { class: 'meter' }, fill);
}

/**
 * A link that goes to an interval, or zooms to a stretch of one.
 * @param {Stage} stage
 * @param {number | Stretch} target
 * @param {string} text
 * @param {string} [title]
 */
export function linkInto({ navigation, timeline }, target, text, title = text) {
    const go = () =>
        typeof target === 'number'
            ? navigation.goTo(target)
            : navigation.goTo(target.interval_id, spanOf(target));
    return button({ class: 'link', title }, () => timeline.busyWith(go()), text);
}

/**
 * A link to an interval, by its name.
 * @param {Stage} stage
 * @param {number | Stretch} target
 * @param {{kind: string, name: string}} interval
 */
export function linkTo(stage, target, { name, kind }) {
    return linkInto(stage, target, name || kind, `${formatKey(kind)}: ${name}`);
}

/**
 * How far a job has come, or why it failed; null if there is nothing to say.
 * @param {Pick<Job<unknown>, 'busy' | 'error' | 'progress'>} job
 */
export function jobStatus({ busy, error, progress }) {
    if (!busy) return error ? caution(error) : null;
    const bar = element('progress', { 'aria-label': 'Progress' });
    if (progress) bar.value = progress.fraction;
    return element('p', { class: 'muted working' }, bar, progress?.text ?? 'Working…');
}

/**
 * The status of a busy job, with a button that cancels it.
 * @param {Job<any>} job
 */
export function cancellableStatus(job) {
    return [jobStatus(job), button({ class: 'plain' }, () => job.clear(), 'Cancel')];
}

/**
 * @param {string[][]} examples each a query and its meaning
 * @param {(query: string) => void} run
 */
export function exampleList(examples, run) {
    const items = examples.map(([query, meaning]) => {
        const link = button({ class: 'link' }, () => run(query), element('code', {}, query));
        return element('li', {}, link, element('span', { class: 'muted' }, meaning));
    });
    return element('ul', { class: 'examples' }, ...items);
}

/**
 * Replaces an element's children. If one had the focus, the button of the same text gets it.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function refill(parent, ...children) {
    const focused = parent.contains(document.activeElement) ? document.activeElement : null;
    parent.replaceChildren(...children.filter((child) => child !== null && child !== false));
    if (!focused) return;
    const buttons = [...parent.querySelectorAll('button')];
    const heir = buttons.find(({ textContent }) => textContent === focused.textContent);
    (heir ?? document.getElementById('panel-body'))?.focus({ preventScroll: true });
}
