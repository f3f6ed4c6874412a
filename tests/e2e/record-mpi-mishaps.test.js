// `critline record` on programs that use MPI in odd ways, do without it, or never finish.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';

import { importRun, query, queryValue, run } from '../support/critline.js';
import { lacksMpi, launcher, MPIS } from '../support/mpi.js';
import { root, tempFolder } from '../support/paths.js';
import {
    MPI_CALL,
    MPI_NOTE,
    mpiCall,
    mpiInit,
    RECORD,
    record,
    recorderLog,
} from '../support/recorder-log.js';
import { assertSound } from '../support/soundness.js';

const MS = 1e6;
const PLUGIN = ['-shared', '-fPIC', '-O2'];

function compile(compiler, name, flags = []) {
    const output = path.join(tempFolder(), 'built');
    const source = path.join(root, 'tests/programs', name);
    execFileSync(compiler, ['-g', `-I${root}`, source, ...flags, '-o', output]);
    return output;
}

function recordRun(command, options) {
    const profile = path.join(tempFolder(), 'run.db');
    return { profile, ...run(['record', '-o', profile, '--', ...command], options) };
}

const column = (profile, sql) => query(profile, sql).map((row) => Object.values(row)[0]);
const warnings = (profile) => column(profile, 'SELECT code FROM warnings ORDER BY code');
const callNames = (profile) =>
    column(profile, `SELECT name FROM named_intervals WHERE name LIKE '%MPI%' ORDER BY start_ns`);
const answer = (question, profile, ...flags) =>
    JSON.parse(run([question, profile, '--json', ...flags]).stdout);

test('a program or a plug-in that probes for MPI finds none, behind a shell too', () => {
    const host = compile('gcc', 'mpi_plugins.c');
    const plugin = compile('gcc', 'mpi_probe.c', PLUGIN);
    const script = `${compile('gcc', 'mpi_probe.c')} && ${host} ${plugin}`;
    const { status, stdout } = recordRun(['sh', '-c', script]);
    assert.deepEqual([status, stdout], [0, '0 0 0\n0 0 0\n0\n']);
});

describe('beside a true MPI', { skip: lacksMpi('mpich') }, () => {
    const env = { UCX_TLS: 'self,sm' };

    test("a plug-in's weak references still reach it, and are recorded", () => {
        const plugin = compile('mpicc.mpich', 'mpi_probe.c', [...PLUGIN, '-Wl,--no-as-needed']);
        const { profile, stdout } = recordRun([compile('gcc', 'mpi_plugins.c'), plugin], { env });
        assert.equal(stdout, '1 1 1\n0\n');
        assert.deepEqual(callNames(profile), ['MPI_Init', 'MPI_Finalize']);
    });

    test('a plug-in with a stub keeps its stub', () => {
        const stub = compile('gcc', 'mpi_plugins.c', [...PLUGIN, '-DSTUB']);
        const serial = compile('gcc', 'mpi_plugins.c', [...PLUGIN, '-DPLUGIN', stub]);
        const parallel = compile('mpicc.mpich', 'mpi_plugins.c', [...PLUGIN, '-DPLUGIN']);
        const command = [compile('gcc', 'mpi_plugins.c'), serial, parallel, serial];
        const { profile, stdout } = recordRun(command, { env });
        assert.equal(stdout, '41 42\n0 0\n41 42\n');
        assert.deepEqual(callNames(profile), ['MPI_Init', 'MPI_Finalize']);
    });
});

test("the value of a launcher's option is not taken for its program", () => {
    const program = compile('gcc', 'team.c', ['-fopenmp', `-I${root}/recorder`]);
    const srun = path.join(tempFolder(), 'srun');
    fs.writeFileSync(srun, '#!/bin/sh\n', { mode: 0o755 });
    assert.match(recordRun([srun, '-p', 'env', program]).stderr, /runs on .*libomp/);
    assert.doesNotMatch(recordRun([srun, '-n', '2', 'env', program]).stderr, /runs on/);
});

for (const mpi of Object.keys(MPIS)) {
    test(`${mpi}: sizes, shared handles, errors and a hang`, { skip: lacksMpi(mpi) }, () => {
        const program = compile(`mpicc.${mpi}`, 'mpi_mishaps.c');
        const env = { OMPI_MCA_odls_base_sigkill_timeout: '0' };
        const { profile } = recordRun([...launcher(mpi, 2), program], { env });
        assertSound(profile);
        const rows = query(
            profile,
            `SELECT node, name, size, done_id, absent FROM messages
             JOIN named_intervals ON id = interval_id ORDER BY node, start_ns`,
        );
        const sizes = {
            Alltoall: [16, 16],
            Alltoallv: [32, 32],
            Alltoallw: [16, 16],
            Reduce_scatter: [32, 32],
            Scatter: [16, 8],
            Scatterv: [32, 20],
            Allgatherv: [12, 20],
            Barrier: [0, 0],
            Isend: Array(6).fill(2),
            Ssend: [],
            Bcast: [4, 4],
        };
        const named = (call) => rows.filter(({ name }) => name === `MPI_${call}`);
        for (const [call, expected] of Object.entries(sizes))
            assert.deepEqual([call, named(call).map(({ size }) => size)], [call, expected]);
        const waits = `SELECT id FROM named_intervals WHERE name = 'MPI_Wait' ORDER BY node, start_ns`;
        assert.deepEqual(
            named('Isend').map((row) => row.done_id),
            column(profile, waits),
        );

        assert.deepEqual(warnings(profile), ['unfinished_job']);
        assert.ok(rows.every(({ absent }) => !absent));
        assert.match(
            queryValue(profile, 'SELECT message FROM warnings'),
            /rank 0 had been in MPI_Allreduce at mpi_mishaps.c:\d+ .*; rank 1 .*in stuck at mpi_mis/,
        );
        const stuck = `SELECT stop_ns - start_ns FROM named_intervals WHERE name = 'stuck'`;
        assert.ok(queryValue(profile, stuck) > 100 * MS);
    });
}

function importRanks(ranks, header) {
    const logs = tempFolder();
    ranks.forEach((records, node) =>
        fs.writeFileSync(
            path.join(logs, `process-${node}.crl`),
            recorderLog([records], node, header),
        ),
    );
    const profile = importRun(logs);
    assertSound(profile);
    return profile;
}

const push = (text, time) => record(RECORD.rangePush, time, { text });

/** Six turns from `start` on, in which rank 1 works for 30 ms and rank 0 for 10. */
function turns(rank, start, job) {
    const turn = (at) => [
        push('step', at),
        record(RECORD.rangePop, at + (rank ? 30 : 10) * MS),
        ...mpiCall(MPI_CALL.barrier, at + (rank ? 30 : 10) * MS + 10, at + 30 * MS + 100),
    ];
    const starts = [0, 1, 2, 3, 4, 5].map((i) => start + 1000 + i * (30 * MS + 200));
    return [...mpiInit(start, start + 500, rank, 2, job), ...starts.flatMap(turn)];
}

test('a hung job lasts until it is killed, and its report leads with the hang', () => {
    const [enter] = mpiCall(MPI_CALL.barrier, 190 * MS, 0);
    const ranks = [
        [...turns(0, 10), enter],
        [...turns(1, 10), push('stuck', 190 * MS)],
    ];
    const profile = importRanks(ranks, { lastSeen: 2190 * MS });
    const report = run(['report', profile]).stdout.replaceAll(/\s+/g, ' ');
    assert.match(
        report,
        /took 2.19 s .* rank 0 had been in MPI_Barrier for 2.00 s; rank 1 was in stuck, /,
    );
    assert.match(report, /1\. Rank 1 keeps others waiting with stuck/);
    assert.equal(answer('iterations', profile).count, 5);
    const ranges = answer('path', profile).by_range.map(({ name }) => name);
    assert.deepEqual(ranges, ['stuck', 'step']);
    const { traffic, waits } = answer('efficiency', profile);
    assert.equal(traffic.collectives.unsized, 0);
    assert.deepEqual([...new Set(waits.map((row) => row.class))], ['barrier']);
});

test('jobs that follow each other are linked, and each can be asked about', () => {
    const job = (start, number) =>
        [0, 1].map((rank) => [
            ...turns(rank, start, number),
            ...mpiCall(MPI_CALL.finalize, start + 181 * MS, start + 182 * MS),
        ]);
    const profile = importRanks([...job(10, 1), ...job(200 * MS, 2)]);
    assert.deepEqual(warnings(profile), ['several_jobs']);
    assert.match(run(['report', profile]).stdout, /1\. Rank [13] keeps others waiting with step/);
    for (const late of [1, 3]) {
        const { stdout } = run(['report', profile, '--nodes', `${late - 1},${late}`]);
        assert.match(stdout, new RegExp(`1\\. Rank ${late} keeps others waiting with step`));
    }
});

test('work between polls is useful, and blind only if the message came during it', () => {
    const message = (peer) => ({ peer, size: 4, handle: 7 });
    const SHOW_LEAD_UP = 1;
    const poller = [
        ...mpiInit(10, 20, 0, 2),
        ...mpiCall(MPI_CALL.irecv, 100, 200, [
            [MPI_NOTE.receive, message(1)],
            [MPI_NOTE.request, message(1)],
        ]),
        record(RECORD.mpiPolls, MS, {
            kind: MPI_CALL.test,
            fields: [0x1100, 40, SHOW_LEAD_UP, 41 * MS, 41 * MS, 1],
        }),
        ...mpiCall(MPI_CALL.test, 41 * MS, 42 * MS, [[MPI_NOTE.done, message(1)]]),
    ];
    for (const [sent, name] of [
        [1000, 'work between MPI polls'],
        [40 * MS, 'work between MPI polls (perhaps waiting)'],
        [41.5 * MS, 'work between MPI polls'],
    ]) {
        const send = mpiCall(MPI_CALL.send, sent, sent + 10, [[MPI_NOTE.send, message(0)]]);
        const profile = importRanks([poller, [...mpiInit(10, 20, 1, 2), ...send]], {
            end: 42 * MS,
        });
        assert.ok(callNames(profile).includes(name), `${sent}: ${callNames(profile)}`);
        assert.match(run(['efficiency', profile]).stdout, /parallel efficiency is 9\d/);
    }
});
