// Sets critline's answers to "why was this late?" beside those of `legion_prof`.
// The two share no ids, so an item is known by its stop time, which is to the nanosecond.
import { query } from '../support/critline.js';
import { startServer } from '../support/server.js';

/** The ids of a profile's tasks, copies, fills and partitions, and of the tasks' waits, by stop time. */
export function workOf(profile) {
    const rows = query(
        profile,
        `SELECT stop_ns, id FROM named_intervals
         WHERE kind IN ('task', 'copy', 'fill', 'partition')
            OR kind = 'blocked' AND track_id IN (SELECT track_id FROM intervals WHERE kind = 'task')`,
    );
    return new Map(rows.map(({ stop_ns, id }) => [stop_ns, id]));
}

function verdictOf({ cause_stop_ns, wording }, why) {
    // An event that came just before its wait began held nothing up, but the peer has no such case.
    const role = why.ready_by === 'itself' ? 'waited_for' : why.ready_by;
    const cause = why[role];
    if (!cause_stop_ns) {
        const peer = wording ? 'unknown to the peer' : 'no field in the peer';
        return `${peer}, ${why.uncertain ? 'uncertain' : 'explained'} here`;
    }
    const sameRole = (wording === 'Created by') === (role === 'launched_by');
    // The peer's link to whatever triggered an event ends at the trigger.
    if ([cause?.stop_ns, cause?.at_ns].includes(Number(cause_stop_ns)) && sameRole) return 'agree';
    return `differ: "${wording}" there, ${role} ${cause?.kind} here`;
}

/** The peer's rows, each with a `verdict` and critline's `why`. */
export async function compare(profile, rows) {
    const ids = workOf(profile);
    const server = await startServer(profile);
    try {
        const compared = [];
        for (const row of rows) {
            const why = await server.profile(`/intervals/${ids.get(Number(row.stop_ns))}/why`);
            compared.push({ ...row, verdict: verdictOf(row, why), why });
        }
        return compared;
    } finally {
        await server.stop();
    }
}

export function countVerdicts(compared) {
    const counts = {};
    for (const { verdict, why } of compared) {
        const key = why.kind === 'blocked' ? `waits: ${verdict}` : verdict;
        counts[key] = (counts[key] ?? 0) + 1;
    }
    return counts;
}
