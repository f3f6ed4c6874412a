// The selection's creator, parent, children and mapper, which the server has to search for.

import { formatKey, formatNumber } from '../../util/format.js';
import { aside, linkTo, section } from '../../core/panel/parts.js';
import { pairList, showNumber, table } from '../../core/panel/values.js';

/** @import {Relatives} from '../memory/types.js' */
/** @import {Interval, IntervalDetails} from '../../api/types.js' */
/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Child} from '../../util/dom.js' */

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
    const more = count - rows.length;
    const rest = more > 0 && aside(`and ${formatNumber(more)} more`);
    const listed = section(title, table(['Interval', 'Kind', 'Length'], rows), rest);
    listed.classList.add('scrolling');
    return [listed];
}

/**
 * @param {Viewer} viewer
 * @param {IntervalDetails} interval
 * @param {Relatives} relatives
 */
export function relativeSections(viewer, interval, relatives) {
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
