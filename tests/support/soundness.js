// What must hold in every profile, whatever the logs were.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';

import { query, queryValue } from './critline.js';

/** Each query counts faults. */
const FAULTS = {
    // The importer writes SQLite's pages itself, so SQLite must agree with them.
    damage: `SELECT count(*) FROM pragma_integrity_check WHERE integrity_check != 'ok'`,
    unnamed: `SELECT (SELECT count(*) FROM intervals) - count(*) FROM named_intervals`,
    miscounted: `SELECT interval_count - (SELECT count(*) FROM intervals) FROM profile`,
    reversed: `SELECT count(*) FROM intervals WHERE stop_ns < start_ns`,
    trackless: `SELECT count(*) FROM intervals i LEFT JOIN tracks t ON t.id = i.track_id
        WHERE t.id IS NULL AND i.kind != 'event'`,
    outsideParent: `SELECT count(*) FROM intervals i LEFT JOIN intervals p ON p.id = i.parent_id
        WHERE i.parent_id NOTNULL AND (p.id IS NULL OR p.track_id != i.track_id
            OR i.start_ns < p.start_ns OR i.stop_ns > p.stop_ns)`,
    // The slicer relies on these two.
    overlappingSiblings: `SELECT count(*) FROM (
        SELECT i.start_ns < lag(i.stop_ns) OVER (PARTITION BY l.id, i.parent_id ORDER BY i.id) AS early
        FROM lanes l CROSS JOIN intervals i ON i.id BETWEEN l.first_id AND l.first_id + l.count - 1)
        WHERE early`,
    unordered: `SELECT count(*) FROM lanes l
        CROSS JOIN intervals i ON i.id BETWEEN l.first_id + 1 AND l.first_id + l.count - 1
        CROSS JOIN intervals before ON before.id = i.id - 1 WHERE i.start_ns < before.start_ns`,
    outsideLanes: `SELECT (SELECT count(track_id) FROM intervals) - coalesce(sum(count), 0) FROM lanes`,
    danglingEdges: `SELECT count(*) FROM dependencies
        WHERE from_id NOT IN (SELECT id FROM intervals) OR to_id NOT IN (SELECT id FROM intervals)`,
    orphanTracks: `SELECT count(*) FROM tracks WHERE parent_id NOT IN (SELECT id FROM tracks)`,
    badJson: `SELECT count(*) FROM attributes WHERE NOT json_valid(json)`,
};

const columns = Object.entries(FAULTS).map(([name, sql]) => `(${sql}) AS ${name}`);

/** Gives one row, which is all zeros for a sound profile. */
export const FAULTS_SQL = `SELECT ${columns.join(', ')}`;

export function assertSound(profile) {
    const [counts] = query(profile, FAULTS_SQL);
    assert.deepEqual(
        Object.entries(counts).filter(([, count]) => count !== 0),
        [],
    );
}

/** A hash of every id with what it stands for. */
export const identity = (profile) =>
    ['intervals', 'dependencies', 'tracks', 'names', 'attributes', 'lanes', 'warnings']
        .map((table) => execFileSync('sqlite3', [profile, `.sha3sum ${table}`]).toString())
        .concat(queryValue(profile, 'SELECT fingerprint FROM profile'));
