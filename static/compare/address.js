// A comparison's URL: the fields of two views, after "a." and "b.", and one window for both.

import { readFragment, writeFragment } from '../core/state/fragment.js';

/** @import {State} from '../core/state/store.js' */

export const SIDES = /** @type {const} */ (['a', 'b']);
const SHARED = ['v', 't'];

/** @param {string} fragment with its "#" */
export function readComparison(fragment) {
    const fields = [...new URLSearchParams(fragment.slice(1))];
    return SIDES.map((side) => {
        const own = fields
            .filter(([name]) => SHARED.includes(name) || name.startsWith(`${side}.`))
            .map(([name, value]) => [name.replace(`${side}.`, ''), value]);
        return readFragment(`#${new URLSearchParams(own)}`);
    });
}

/** @param {Partial<State>[]} states A's, and perhaps B's */
export function comparisonAddress(states) {
    const fields = new URLSearchParams();
    states.forEach((state, i) => {
        for (const [name, value] of new URLSearchParams(writeFragment(state).slice(1)))
            fields.set(SHARED.includes(name) ? name : `${SIDES[i]}.${name}`, value);
    });
    return `compare.html#${fields.toString().replaceAll('%2C', ',')}`;
}
