// The console's examples. A test runs every one.

/** @type {{title: string, sql: string}[]} */
export const EXAMPLES = [
    {
        title: 'The longest tasks',
        sql: `SELECT id, name, node, (stop_ns - start_ns) / 1e6 AS ms
FROM named_intervals WHERE kind = 'task'
ORDER BY ms DESC LIMIT 20`,
    },
    {
        title: 'What the critical path is made of',
        sql: `SELECT kind, name, count(*) AS count, sum(duration_ns) / 1e6 AS ms
FROM steps WHERE scope = 'application'
GROUP BY kind, name ORDER BY ms DESC`,
    },
    {
        title: 'The longest gaps on the path, and what they held up',
        sql: `SELECT s.about_id, i.name, s.name AS reason, s.duration_ns / 1e6 AS ms
FROM steps s JOIN named_intervals i ON i.id = s.about_id
WHERE s.scope = 'full' AND s.kind = 'gap'
ORDER BY ms DESC LIMIT 20`,
    },
    {
        title: 'Tasks with the most slack',
        sql: `SELECT i.id, i.name, f.value / 1e6 AS slack_ms
FROM named_facts f JOIN named_intervals i ON i.id = f.interval_id
WHERE f.key = 'slack_ns' AND i.kind = 'task'
ORDER BY slack_ms DESC LIMIT 20`,
    },
    {
        title: 'Tasks that waited longest for a processor',
        sql: `SELECT i.id, n.name, (i.start_ns - i.ready_ns) / 1e6 AS delay_ms
FROM intervals i JOIN names n ON n.id = i.name_id
WHERE i.kind = 'task' ORDER BY delay_ms DESC LIMIT 20`,
    },
    {
        title: 'The largest transfers and instances',
        sql: `SELECT i.id, i.kind, i.name, m.value AS bytes
FROM metadata m JOIN named_intervals i ON i.id = m.interval_id
WHERE m.key = 'size' ORDER BY bytes DESC LIMIT 20`,
    },
];
