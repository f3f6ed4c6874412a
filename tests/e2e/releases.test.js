// The two promises: what a release answered is still answered, and what it stored still opens.
// Most of this is in the scripts of tests/releases/.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { test } from 'node:test';

import { breaches, readPins, runScript } from '../releases/pins.js';
import { releases, scriptsOf, unpack } from '../releases/script.js';
import { run, waitFor } from '../support/critline.js';
import { writeEndlessLog } from '../support/endless-log.js';
import { serveDuring } from '../support/server.js';
import { ask, share } from '../support/sharing.js';

for (const release of releases()) {
    for (const name of scriptsOf(release)) {
        test(`release ${release}: ${name}`, async () => {
            const pins = readPins(release, name);
            const results = await runScript(release, name);
            const failures = results.flatMap((result, i) => breaches(result, pins[i]));
            assert.ok(!failures.length, failures.join('\n'));
            assert.equal(results.length, pins.length, 'a pinned line has left the script');
        });
    }
}

const stored = unpack('0.1');

test('release 0.1: an import and a slow request tell their progress', async (t) => {
    const inputs = [`${stored}/chain.db`, writeEndlessLog()];
    const server = await serveDuring(t, inputs, { wait: false });
    const { progress } = await waitFor('a stage', async () =>
        (await server.api('/profiles')).profiles.find((entry) => entry.progress?.stage),
    );
    assert.deepEqual([typeof progress.stage, typeof progress.fraction], ['string', 'number']);

    const path = `/api/v1/profiles/${server.profiles[0].id}/query`;
    const sql = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n';
    const request = http.request(`${server.origin}${path}?timeout_ms=60000`, { method: 'POST' });
    request.end(JSON.stringify({ sql }));
    const work = await waitFor('the query', async () => (await server.profile('/work')).work[0]);
    assert.deepEqual([work.path, work.query], [path, [['timeout_ms', '60000']]]);
    assert.ok('stage' in work && work.fraction >= 0);
    const seen = await ask(
        server,
        'GET',
        `/profiles/${server.profiles[0].id}/work`,
        await share(server),
    );
    assert.deepEqual(seen.body.work[0].query, [], 'a guest sees no parameters');

    request.socket.end();
    const [response] = await once(request, 'response');
    const { error } = JSON.parse(Buffer.concat(await response.toArray()));
    assert.deepEqual([response.statusCode, error.code], [503, 'cancelled']);
});

test('a file of a newer version is refused by name, and left as it is', () => {
    const NEWER = 99;
    const RECORDER_VERSION_OFFSET = 16;
    const profile = `${stored}/kineto.db`;
    const database = `${stored}/library/.critline/daemon.db`;
    for (const file of [profile, database])
        execFileSync('sqlite3', [file, `PRAGMA user_version = ${NEWER}`]);
    const log = `${stored}/recorder/process-0.crl`;
    const bytes = fs.readFileSync(log);
    bytes.writeUInt32LE(NEWER, RECORDER_VERSION_OFFSET);
    fs.writeFileSync(log, bytes);

    for (const [file, args] of [
        [profile, ['stats', profile]],
        [profile, ['serve', profile, '--port', '0']],
        [log, ['import', log, '-o', `${stored}/new.db`]],
        [database, ['serve', `${stored}/otf2.db`, '--port', '0', '--database', database]],
        [database, ['serve', '--library', `${stored}/library`, '--port', '0']],
    ]) {
        const before = fs.readFileSync(file);
        const { status, stderr } = run(args);
        assert.equal(status, 1, stderr);
        assert.ok(stderr.includes(file), stderr);
        assert.match(stderr, RegExp(`(version|format) ${NEWER}\\b`));
        assert.ok(before.equals(fs.readFileSync(file)), `${file} was changed`);
    }
});
