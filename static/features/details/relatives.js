// The selection's creator, parent, children and mapper, which the server has to search for.

import { andMore, linkTo, section } from '../../core/panel/parts.js';
import { showNumber } from '../../core/panel/values.js';
import { pairList, table } from '../../util/dom.js';
import { formatKey } from '../../util/format.js';

/** @import {Interval, IntervalDetails} from '../../api/types.js' */
/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Child} from '../../util/dom.js' */

/**
 * @typedef {object} Relatives
 * @property {Interval | null} creator
 * @property {Interval | null} task
 * @property {Interval | null} parent_task
 * @property {Interval | null} previous
 * @property {Interval[]} children
 * @property {number} child_count
 * @property {Interval[]} parts
 * @property {number} part_count
 * @property {string | null} mapper
 * @property {number | null} bytes_per_s
 * @property {number} running_ns
 * @property {number} blocked_ns
 * @property {number} waiting_ready_ns
 */

const MAX_LISTED = 200;

/**
 * @param {Viewer} viewer
 * @param {string} title
 * @param {Interval[]} intervals
 * @param {number} count
 */
function list(viewer, title, intervals, count) {
    if (!count) return [];
    const rows = intervals.map((interval) => [
        linkTo(viewer, interval.id, interval),
        formatKey(interval.kind),
        showNumber('duration_ns', interval.stop_ns - interval.start_ns),
    ]);
    const rest = andMore(count - rows.length);
    const listed = section(title, table(['Interval', 'Kind', 'Length'], rows), rest);
    listed.classList.add('scrolling');
    return [listed];
}

/**
 * @param {Viewer} viewer
 * @param {IntervalDetails} interval
 * @param {AbortSignal} signal
 */
export async function relativeSections(viewer, interval, signal) {
    const route = `/intervals/${interval.id}/relatives`;
    /** @type {Relatives} */
    const relatives = await viewer.data.client.get(route, { limit: MAX_LISTED }, signal);
    const link = (/** @type {Interval | null} */ other) => other && linkTo(viewer, other.id, other);
    const hasWaits =
        relatives.running_ns > 0 && relatives.blocked_ns + relatives.waiting_ready_ns > 0;
    const time = (/** @type {number} */ ns) => hasWaits && showNumber('duration_ns', ns);
    const rate = relatives.bytes_per_s;
    /** @type {[string, Child][]} */
    const pairs = [
        ['Running', time(relatives.running_ns)],
        ['Blocked', time(relatives.blocked_ns)],
        ['Ready to resume', time(relatives.waiting_ready_ns)],
        ['Bandwidth', rate !== null && showNumber('bandwidth', Math.round(rate))],
        ['Creator', link(relatives.creator)],
        ['For the task', link(relatives.task)],
        ['Parent task', link(relatives.parent_task)],
        ['Ran before it', link(relatives.previous)],
        ['Mapper', !('mapper' in interval.metadata) && relatives.mapper],
    ];
    const known = pairs.filter(([, value]) => value);
    return [
        ...(known.length ? [section('Context', pairList(known))] : []),
        ...list(viewer, 'Child tasks', relatives.children, relatives.child_count),
        ...list(viewer, 'Same operation', relatives.parts, relatives.part_count),
    ];
}
