// Addresses of other runs.

import { element } from '../../util/dom.js';
import { writeFragment } from './fragment.js';
import { CORE_FIELDS } from './store.js';

const TYPED_FIELDS = ['sql', 'select', 'q'];

/**
 * The fragment of the view that a profile opens with.
 * @param {string} profile
 */
export function firstView(profile) {
    return writeFragment(CORE_FIELDS, { profile, panel: 'overview' });
}

/**
 * A link to another run's first view. It takes along the queries that the user has typed.
 * @param {string} profile
 * @param {string} label
 * @param {() => string} currentFragment
 */
export function linkToRun(profile, label, currentFragment) {
    const link = element('a', {}, label);
    const aim = () => {
        const fields = [...new URLSearchParams(currentFragment().slice(1))];
        const typed = `${new URLSearchParams(fields.filter(([name]) => TYPED_FIELDS.includes(name)))}`;
        link.href = firstView(profile) + (typed && `&${typed}`);
    };
    for (const type of ['pointerdown', 'focus', 'click']) link.addEventListener(type, aim);
    aim();
    return link;
}
