// An interval's moments, from its creation to its end, as a bar and as a list.

import { showNumber } from '../../core/panel/values.js';
import { element, pairList } from '../../util/dom.js';
import { formatDuration, formatTime } from '../../util/format.js';

/** @import {IntervalDetails} from '../../api/types.js' */
/** @import {Child} from '../../util/dom.js' */

const LONG_NS = 100_000;
const VERY_LONG_NS = 1_000_000;

/** What is going on until each moment. @type {Record<string, string>} */
const PHASES = {
    Ready: 'waiting for its inputs',
    Start: 'waiting to start',
    Stop: 'under way',
};

/** @param {IntervalDetails} interval */
export function momentsOf({
    created_ns: created,
    ready_ns: ready,
    start_ns: start,
    stop_ns: stop,
}) {
    const moments = Object.entries({
        Created: created,
        Ready: ready,
        Start: start,
        Stop: stop,
    }).flatMap(([name, time]) => (typeof time === 'number' ? [{ name, time }] : []));
    moments.sort((a, b) => a.time - b.time);
    return moments.map((moment, i) => ({
        ...moment,
        since: i ? moment.time - moments[i - 1].time : null,
    }));
}

/**
 * @param {string} name of the moment that ends it
 * @param {number} ns
 */
function latency(name, ns) {
    const text = `+${formatDuration(ns)}`;
    if (name === 'Stop' || ns < LONG_NS) return element('span', { class: 'muted since' }, text);
    const isVeryLong = ns >= VERY_LONG_NS;
    const title = `A wait of ${formatDuration(isVeryLong ? VERY_LONG_NS : LONG_NS)} or more`;
    return element('span', { class: `since ${isVeryLong ? 'very-long' : 'long'}`, title }, text);
}

/** @param {ReturnType<momentsOf>} moments */
function bar(moments) {
    const phases = moments.flatMap(({ name, since }) => {
        if (!since) return [];
        const title = `${formatDuration(since)} ${PHASES[name] ?? ''}`;
        const phase = element('span', { class: `until-${name.toLowerCase()}`, title });
        phase.style.flexGrow = String(since);
        return [phase];
    });
    const label = phases.map(({ title }) => title).join(', ');
    return element('div', { class: 'lifecycle', role: 'img', 'aria-label': label }, ...phases);
}

/** @param {IntervalDetails} interval */
export function lifecycle(interval) {
    const { start_ns: start, stop_ns: stop } = interval;
    const moments = momentsOf(interval);
    /** @type {[string, Child][]} */
    const pairs = moments.map(({ name, time, since }) => [
        name,
        element('span', {}, formatTime(time, 1, stop), since !== null && latency(name, since)),
    ]);
    const duration = element('strong', {}, showNumber('duration_ns', stop - start));
    return [moments.length > 2 && bar(moments), pairList([['Duration', duration], ...pairs])];
}
