// The account of idle time: for each kind of processor, what its next task was waiting for.

import { linkInto, section } from '../../core/panel/parts.js';
import { element } from '../../util/dom.js';
import { formatDuration, formatNumber, formatPercent, formatSource } from '../../util/format.js';

/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Idle} from './types.js' */

/** Processors that are idle for a smaller share, and causes of a smaller one, are not named. */
const LEAST_SHARE = 0.05;
const MOST_CAUSES = 3;

/**
 * @param {Viewer} viewer
 * @param {Idle['causes'][number]} cause
 */
function describeCause(viewer, { text, share, subjects: [main] }) {
    const words = `${formatPercent(share)} ${text}`;
    if (!main?.name) return [words];
    const label = main.source ? `${main.name} at ${formatSource(main.source)}` : main.name;
    return [`${words} (most for `, linkInto(viewer, main.link, label), ')'];
}

/**
 * Null if no processors are idle for long.
 * @param {Viewer} viewer
 * @param {Idle[]} kinds
 */
export function idleAccount(viewer, kinds) {
    const lines = kinds
        .filter(({ share }) => share >= LEAST_SHARE)
        .map(({ name, count, ns, share, causes }) => {
            const who = `${name} (${formatNumber(count)})`;
            const amount = `${formatPercent(share)} idle (${formatDuration(ns)} each)`;
            const parts = causes
                .filter((cause, i) => !i || cause.share >= LEAST_SHARE)
                .slice(0, MOST_CAUSES)
                .flatMap((cause, i) => [i ? ', ' : ': ', ...describeCause(viewer, cause)]);
            return element('p', {}, `${who}, ${amount}`, ...parts, '.');
        });
    return lines.length ? section('Idle time', ...lines) : null;
}
