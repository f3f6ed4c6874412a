// Lining two runs up at an iteration of each. The URL's field "align" holds the two indexes.

import { ProfileClient } from '../api/client.js';
import { button, element } from '../util/dom.js';
import { spanOf } from '../util/format.js';

/** @import {Span} from '../util/format.js' */

/** @typedef {{index: number, start_ns: number, stop_ns: number}} Iteration */

/** How many iterations' lengths show before the aligned ones, and from their start on. */
const ROOM = { before: 0.2, after: 1.2 };

/**
 * The indexes that a URL aligns; none if it aligns nothing.
 * @param {string} fragment with its "#"
 */
export function readAlignment(fragment) {
    const text = new URLSearchParams(fragment.slice(1)).get('align') ?? '';
    return /^\d+,\d+$/.test(text) ? text.split(',').map(Number) : [];
}

/**
 * @param {string} id of a profile
 * @param {number} index
 * @returns {Promise<Span>}
 */
async function findIteration(id, index) {
    const query = { iterations: `${index}-${index}` };
    /** @type {{iterations: Iteration[]}} */
    const { iterations } = await new ProfileClient(id).get('/iterations', query);
    const found = iterations.find((iteration) => iteration.index === index);
    if (!found) throw new Error(`There is no iteration ${index}.`);
    return spanOf(found);
}

/**
 * How much later B's iteration starts than A's, and a window in A's times that shows both.
 * @param {string[]} ids
 * @param {number[]} indexes
 */
export async function findAlignment(ids, indexes) {
    const [a, b] = await Promise.all(ids.map((id, i) => findIteration(id, indexes[i])));
    const length = Math.max(a.stop - a.start, b.stop - b.start);
    const start = a.start - Math.round(ROOM.before * length);
    const stop = a.start + Math.round(ROOM.after * length);
    return { offset: b.start - a.start, window: { start, stop } };
}

/**
 * @param {Span} span
 * @param {number} by
 */
export function shifted({ start, stop }, by) {
    return { start: start + by, stop: stop + by };
}

/**
 * The form that chooses the iterations.
 * @param {number[]} aligned the indexes in use, if any
 * @param {number[]} typical those that it offers otherwise
 * @param {(indexes: number[]) => void} align
 */
export function alignmentForm(aligned, typical, align) {
    const inputs = ['A', 'B'].map((letter, i) =>
        element('input', {
            type: 'number',
            min: '0',
            required: '',
            value: String(aligned[i] ?? typical[i]),
            'aria-label': `Iteration of ${letter}`,
        }),
    );
    const form = element(
        'form',
        { id: 'alignment' },
        'Iteration',
        inputs[0],
        'of A with',
        inputs[1],
        'of B',
        element('button', { class: 'plain' }, 'Align'),
        aligned.length > 0 && button({ class: 'plain' }, () => align([]), 'Own times'),
    );
    form.addEventListener('submit', (event) => {
        event.preventDefault();
        align(inputs.map((input) => input.valueAsNumber));
    });
    return form;
}
