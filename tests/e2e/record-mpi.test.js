// `critline record` on live MPI programs, which are in tests/programs/, under each MPI.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';

import { importRun, query, queryValue, run } from '../support/critline.js';
import { lacksMpi, launcher, MPIS } from '../support/mpi.js';
import { binary, root, tempFolder } from '../support/paths.js';
import { MPI_CALL, MPI_NOTE, mpiCall, mpiInit, recorderLog } from '../support/recorder-log.js';
import { assertSound } from '../support/soundness.js';

const folder = tempFolder();
const source = (name) => path.join(root, 'tests/programs', name);

/** The call in which rank 0 waits for rank 2, in each scene of mpi_calls.c. */
const WAITS = {
    wildcard: 'MPI_Recv',
    late_receiver: 'MPI_Ssend',
    exchange: 'MPI_Sendrecv',
    wait_all: 'MPI_Waitall',
    wait_any: 'MPI_Waitany',
    wait_some: 'MPI_Waitsome',
    spin: 'MPI_Test',
    spin_on_some: 'MPI_Testsome',
    spin_on_status: 'MPI_Request_get_status',
    probe: 'MPI_Probe',
    spin_on_probe: 'MPI_Iprobe',
    matched_probe: 'MPI_Improbe',
    persistent: 'MPI_Wait',
    cancel: 'MPI_Recv',
    sleeping_polls: 'MPI_Test',
    later_collective: 'MPI_Wait',
    gather_in_place: 'MPI_Gather',
    split: 'MPI_Bcast',
    scan: 'MPI_Scan',
    group: 'MPI_Comm_create_group',
    two_groups: 'MPI_Bcast',
    neighbours: 'MPI_Neighbor_allgather',
    graph: 'MPI_Wait',
    errors: 'MPI_Recv',
};

function once(make) {
    let made;
    return () => (made ??= make());
}

function compile(compiler, name, flags = []) {
    const output = path.join(folder, `${name}.${compiler}`);
    execFileSync(compiler, ['-g', `-I${root}`, ...flags, source(name), '-o', output]);
    return output;
}

function record(command, expected = 0) {
    const logs = tempFolder();
    const profile = path.join(tempFolder(), 'run.db');
    const result = run(['record', '-o', profile, '--logs', logs, '--', ...command], {
        cwd: folder,
        env: { KMP_BLOCKTIME: '0' },
    });
    assert.equal(result.status, expected, result.stderr);
    return { profile, logs, ...result };
}

function launch([program, ...words]) {
    const result = spawnSync(program, words, { cwd: folder, encoding: 'utf8', timeout: 60_000 });
    assert.equal(result.status, 0, result.stderr);
    return result;
}

const column = (profile, sql) => query(profile, sql).map((row) => Object.values(row)[0]);
const warnings = (profile) => column(profile, 'SELECT code FROM warnings ORDER BY code');
const countCalls = (profile, name) =>
    queryValue(profile, `SELECT count(*) FROM named_intervals WHERE name = '${name}'`);

/** The rows of `messages`, each with its call and the range around that. */
const messages = (profile) =>
    query(
        profile,
        `SELECT m.*, i.node, i.name, around.name AS scene FROM messages m
         JOIN named_intervals i ON i.id = m.interval_id
         LEFT JOIN named_intervals around ON around.id = i.parent_id ORDER BY i.node, i.start_ns`,
    );

/** For each scene's delay, the calls of rank 0 that were under way when it ended. */
const waitsForDelays = (profile) =>
    query(
        profile,
        `SELECT scene.name AS scene, call.name, wait.stop_ns >= delay.stop_ns AS lasts,
           (WITH RECURSIVE causes(id, is_joint) AS (
              SELECT wait.id, 1 UNION
              SELECT i.id, i.kind = 'event' FROM causes JOIN dependencies d ON d.to_id = causes.id
              JOIN intervals i ON i.id = d.from_id WHERE is_joint)
            SELECT max(node) FROM causes JOIN intervals USING (id)) AS awaited
         FROM named_intervals delay JOIN named_intervals scene ON scene.id = delay.parent_id
         JOIN named_intervals own ON own.node = 0 AND own.name = scene.name
         JOIN named_intervals call ON call.parent_id = own.id
           AND delay.stop_ns BETWEEN call.start_ns AND call.stop_ns
         LEFT JOIN named_intervals wait ON wait.parent_id = call.id
         WHERE delay.name = 'delay' AND EXISTS
           (SELECT 1 FROM messages WHERE done_id = call.id OR call.name LIKE '%probe')`,
    );

/** A copy of critline that has no wrappers for any MPI. */
const withoutWrappers = once(() => {
    const apart = tempFolder();
    for (const name of fs.readdirSync(path.dirname(binary)))
        if (/^(critline|libcritline-(record|bridge|outlined)\.so)$/.test(name))
            fs.copyFileSync(path.join(path.dirname(binary), name), path.join(apart, name));
    return path.join(apart, 'critline');
});

for (const mpi of Object.keys(MPIS)) {
    const calls = once(() => [...launcher(mpi, 3), compile(`mpicc.${mpi}`, 'mpi_calls.c')]);
    const scenes = once(() => record(calls()));
    const threads = once(() => compile(`mpicc.${mpi}`, 'mpi_threads.c', ['-fopenmp']));
    const fortran = once(() => compile(`mpif90.${mpi}`, 'mpi_bindings.f90', ['-O0']));

    describe(mpi, { skip: lacksMpi(mpi) }, () => {
        test("the program's data, statuses and error codes are as without the recorder", () => {
            assert.match(scenes().stdout, /^errors: 0 0 1 1 /m);
            assert.equal(scenes().stdout, launch(calls()).stdout);
        });

        test('each way to wait is a wait for the late rank', () => {
            // On a busy machine, rank 0 may come too late to wait in a few of the scenes.
            const waits = waitsForDelays(scenes().profile).filter(
                ({ scene, name }) => name === WAITS[scene],
            );
            assert.ok(waits.length > 0.7 * Object.keys(WAITS).length, JSON.stringify(waits));
            assert.deepEqual(
                waits.filter(({ lasts, awaited }) => !lasts || awaited !== 2),
                [],
            );
        });

        test('every message has its other end, with the true peer, tag and size', () => {
            const { profile } = scenes();
            assertSound(profile);
            assert.deepEqual(warnings(profile), ['mpi_not_followed']);
            const all = messages(profile);
            const received = (scene) =>
                all
                    .filter((row) => row.scene === scene && row.node === 0)
                    .filter((row) => row.sort === 'receive')
                    .map(({ peer, tag, size }) => [peer, tag, size]);
            assert.deepEqual(received('wildcard'), [[2, 1, 8]]);
            assert.deepEqual(received('matched_probe'), [[2, 10, 8]]);
            assert.deepEqual(received('cancel'), [[2, 12, 8]]);
            assert.deepEqual(received('persistent'), Array(2).fill([2, 11, 4]));
            assert.deepEqual(received('wait_all'), Array(70).fill([2, 4, 4]));
            assert.deepEqual(
                all.filter((row) => row.absent),
                [],
            );
        });

        test('a derived communicator has one number on all its ranks, and no other has it', () => {
            const all = messages(scenes().profile);
            const numbers = ['split', 'two_groups'].flatMap((scene) => {
                const shares = all.filter((row) => row.scene === scene && row.name === 'MPI_Bcast');
                assert.deepEqual(
                    shares.map(({ node, peer }) => `${node} from ${peer}`),
                    ['0 from 2', '2 from 2'],
                );
                assert.equal(shares[0].communicator, shares[1].communicator);
                return shares[0].communicator;
            });
            const own = all.filter((row) => row.scene === 'alone').map((row) => row.communicator);
            assert.equal(new Set([0, ...numbers, ...own]).size, 6);
        });

        test('the path is blind where it cannot follow a wait, and says so', () => {
            const { profile } = scenes();
            const { stdout, stderr } = run(['path', profile, '--top', '100']);
            assert.match(stderr, /blind_stretch/);
            assert.match(stdout, /MPI_Win_\w+ \(range\) \[a guess\]/);
            assert.equal(countCalls(profile, 'MPI_File_write_at_all'), 3);
            assert.equal(countCalls(profile, 'MPI_File_read_at'), 3);
            assert.equal(countCalls(profile, 'MPI_Wait (not followed)'), 0);
            assert.ok(countCalls(profile, 'work between MPI polls (perhaps waiting)') >= 1);
        });

        test('a log that is cut or damaged costs only its own records', () => {
            const logs = tempFolder();
            fs.cpSync(scenes().logs, logs, { recursive: true });
            fs.truncateSync(path.join(logs, 'process-2.crl'), 6000);
            const damaged = fs.readFileSync(path.join(logs, 'process-1.crl'));
            for (let at = 4500; at < damaged.length; at += 197) damaged[at] ^= 0x55;
            fs.writeFileSync(path.join(logs, 'process-1.crl'), damaged);
            const profile = importRun(logs);
            assertSound(profile);
            assert.ok(warnings(profile).includes('damaged_log'));
            const count = `SELECT count(*) FROM intervals WHERE node = 0 AND kind = 'range'`;
            assert.equal(queryValue(profile, count), queryValue(scenes().profile, count));
            assert.equal(run(['report', profile]).status, 0);
        });

        test("each of Fortran's bindings is recorded once, with its line, inside the launcher", () => {
            const logs = tempFolder();
            const recorder = [binary, 'record', '--logs', logs, '--'];
            assert.equal(launch([...launcher(mpi, 2), ...recorder, fortran()]).stdout, ' 1 1 1\n');
            const profile = importRun(logs);
            assert.deepEqual(warnings(profile), []);
            assert.equal(countCalls(profile, 'MPI_Wait'), 6);

            // gfortran gives one of the waits the wrong line itself.
            const lines = column(
                profile,
                `SELECT m.value FROM named_intervals i JOIN metadata m ON m.interval_id = i.id
                 WHERE node = 0 AND name LIKE 'MPI%' AND name != 'MPI_Wait' AND key = 'line' ORDER BY start_ns`,
            );
            const expected = fs
                .readFileSync(source('mpi_bindings.f90'), 'utf8')
                .split('\n')
                .flatMap((text, i) => (/call MPI_(?!Comm_rank|Wait)/.test(text) ? [i + 1] : []));
            assert.deepEqual(
                lines.map(Number).sort((a, b) => a - b),
                expected,
            );
        });

        test("OpenMP's threads may all call MPI, and two jobs are kept apart", () => {
            const job = [...launcher(mpi, 2), threads()].join(' ');
            const twice = ['sh', '-c', `${job} && ${job}`];
            const logs = tempFolder();
            const result = run(['record', '--logs', logs, '--runtime', 'llvm', '--', ...twice]);
            assert.equal(result.status, 0, result.stderr);
            const profile = importRun(logs);
            assertSound(profile);
            assert.deepEqual(warnings(profile), ['several_jobs']);
            const received = messages(profile).filter((row) => row.sort === 'receive');
            const pairs = new Set(received.map(({ node, peer }) => `${node}-${peer}`));
            assert.equal(received.length, 4 * 40);
            assert.deepEqual([...pairs], ['0-1', '1-0', '2-3', '3-2']);
        });

        test('an abort keeps its status, and the calls and regions before it', () => {
            const { profile, stderr } = record([...launcher(mpi, 2), threads(), 'abort'], 7);
            assert.match(stderr, /runs on .*libomp/);
            assert.ok(warnings(profile).includes('unfinished_job'));
            assert.equal(messages(profile).filter((row) => row.sort === 'send').length, 2 * 40);
        });

        test('with no wrappers for its MPI, a program runs unharmed and is told why', () => {
            const profile = path.join(tempFolder(), 'run.db');
            const command = ['record', '-o', profile, '--', ...launcher(mpi, 2), fortran()];
            const { stdout, stderr } = launch([withoutWrappers(), ...command]);
            assert.equal(stdout, ' 1 1 1\n');
            assert.match(
                stderr,
                /its MPI \(libmpi.*\) is not one that this critline was built for/,
            );
            assert.equal(countCalls(profile, 'MPI_Send (not followed)'), 6);
        });
    });
}

test('of two receives that threads post at once, the first to end has the first message', () => {
    const message = (peer) => ({ peer, size: 4 });
    const send = (time) => mpiCall(MPI_CALL.send, time, time + 10, [[MPI_NOTE.send, message(0)]]);
    const receive = (start, stop) =>
        mpiCall(MPI_CALL.recv, start, stop, [
            [MPI_NOTE.receive, message(1)],
            [MPI_NOTE.status, message(1)],
        ]);
    const ranks = [
        [[...mpiInit(10, 20, 0, 2), ...receive(100, 9100)], receive(110, 1100)],
        [[...mpiInit(10, 20, 1, 2), ...send(1000), ...send(9000)]],
    ];
    const logs = tempFolder();
    ranks.forEach((threads, node) =>
        fs.writeFileSync(
            path.join(logs, `process-${node}.crl`),
            recorderLog(threads, node, { end: 9200 }),
        ),
    );
    const profile = importRun(logs);
    assert.deepEqual(warnings(profile), []);
    const waitEnds = `SELECT stop_ns FROM named_intervals
        WHERE kind = 'blocked' AND stop_ns > 100 ORDER BY start_ns`;
    assert.deepEqual(column(profile, waitEnds), [9000, 1000]);
});
