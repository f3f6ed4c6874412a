// Exports of Nsight Systems: what is made of their tables.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { describe, test } from 'node:test';

import { answer, assertSoundPath, report } from '../support/answers.js';
import { importRun, query } from '../support/critline.js';
import { exportOfEverything, NsightExport } from '../support/nsight.js';
import { needsShared, shared, tempFolder } from '../support/paths.js';
import { assertSound, identity } from '../support/soundness.js';

const rows = (profile, sql) => query(profile, sql).map((row) => Object.values(row).join(' '));
const warnings = (profile) => rows(profile, 'SELECT code FROM warnings');

/** Each wait that lasts, as "NODE CALL START-STOP", in µs. */
const waits = (profile) =>
    rows(
        profile,
        `SELECT w.node, c.name, (w.start_ns / 1000) || '-' || (w.stop_ns / 1000)
         FROM named_intervals w JOIN named_intervals c ON c.id = w.parent_id
         WHERE w.kind = 'blocked' AND w.stop_ns - w.start_ns > 1000 ORDER BY 1, w.start_ns`,
    );

/** The edges into what has this name, or into its wait, as "NODE CAUSE KIND". */
const causes = (profile, name) =>
    rows(
        profile,
        `SELECT c.node, c.name, d.kind FROM dependencies d
         JOIN named_intervals c ON c.id = d.from_id JOIN named_intervals e ON e.id = d.to_id
         LEFT JOIN named_intervals p ON p.id = e.parent_id AND e.kind = 'blocked'
         WHERE coalesce(p.name, e.name) = '${name}' ORDER BY 1, 2`,
    );

function imported(...files) {
    const folder = tempFolder();
    files.forEach((file, i) => file.write({ folder, name: `report${i}.sqlite` }));
    const profile = importRun(folder);
    assertSound(profile);
    return profile;
}

function timeOnPath(profile, name) {
    const found = answer('path', profile);
    assertSoundPath(found);
    const steps = found.steps.filter((step) => step.name === name && step.kind !== 'gap');
    return steps.reduce((sum, step) => sum + step.stop_ns - step.start_ns, 0) / 1000;
}

describe('real exports', needsShared, () => {
    const real = (name) => importRun(path.join(shared, 'traces/nsight', `${name}.sqlite`));
    const totals = (profile) => [
        ...rows(
            profile,
            `SELECT kind, count(*), sum(stop_ns - start_ns) FROM named_intervals
             WHERE kind IN ('kernel', 'copy') GROUP BY 1`,
        ),
        ...rows(profile, "SELECT count(*) FROM metadata WHERE value = 'cuda_runtime'"),
    ];

    test('a solver with no ranges has its totals, and its ten steps', () => {
        const profile = real('cloverleaf-a100');
        assert.deepEqual(totals(profile), ['copy 279 9390923', 'kernel 1312 294404540', '3048']);
        assert.deepEqual(warnings(profile), []);
        const loop = answer('iterations', profile);
        assert.equal(loop.count, 10);
        assert.ok(Math.abs(loop.median_ns - 32.4e6) < 0.5e6, `${loop.median_ns}`);
        assert.match(report(['report', profile, '--whole']).stdout, /before the first kernel/);
    });

    test('two processes of a training run are nodes that wait for their GPUs and each other', () => {
        const profile = real('training-2gpu');
        assert.deepEqual(totals(profile), ['copy 1020 5692087', 'kernel 4010 535200650', '7466']);
        assert.deepEqual(warnings(profile), []);
        const count = (start) => waits(profile).filter((wait) => wait.startsWith(start)).length;
        assert.equal(count('0 cudaStreamSynchronize'), 16);
        assert.equal(count('1 cudaStreamSynchronize'), 17);
        assert.equal(answer('iterations', profile).count, 16);
        assert.ok(count('0 nccl') + count('1 nccl') >= 30);
        assert.deepEqual(
            rows(profile, "SELECT 1 FROM named_intervals WHERE name LIKE '%op_id%'"),
            [],
        );
    });
});

test('every table is read, and the ids do not depend on the threads', () => {
    const file = exportOfEverything().write();
    const profile = importRun(file, ['--jobs', '1']);
    assertSound(profile);
    assert.deepEqual(identity(importRun(file, ['--jobs', '4'])), identity(profile));
    assert.deepEqual(warnings(profile), []);
    assert.deepEqual(waits(profile), [
        '0 cudaStreamSynchronize 90-415',
        '0 ncclDevKernel_AllReduce 205-305',
        '0 MPI_Allreduce 510-610',
        '0 pthread_join 710-890',
        '1 cudaStreamSynchronize 90-415',
        '1 pthread_join 710-890',
    ]);
    const of = (name) => causes(profile, name).filter((cause) => cause.startsWith('1 '));
    assert.deepEqual(of('cudaStreamSynchronize'), [
        '1 Memcpy DtoH (Device -> Pinned) precondition',
    ]);
    assert.deepEqual(of('CUDA graph 3'), ['1 Memset precondition', '1 cudaGraphLaunch launch']);
    assert.ok(of('ncclDevKernel_AllReduce').includes('1 solve precondition'));
    assert.deepEqual(of('pthread_join'), ['1 tidy up inferred']);
});

describe('a loop of bare launches', () => {
    const template = `void apply<'lambda', ${'long, '.repeat(20)}`;
    const file = new NsightExport();
    const own = file.process(1);
    for (let at = 0; at < 8000; at += 1000) {
        own.kernel(`${template}first, ${'int, '.repeat(20)}>`, at, at + 10, at + 210);
        own.kernel('between', at + 6, at + 210, at + 220);
        if (at === 7000) break; // the session ends here
        own.kernel(`${template}second, ${'int, '.repeat(20)}>`, at + 12, at + 220, at + 920);
        own.kernel('last', at + 18, at + 920, at + 990);
        own.sync('cudaDeviceSynchronize', at + 30, at + 995);
    }
    const profile = imported(file);

    test("is found by its kernels' names, without the turn that was cut off", () => {
        assert.equal(answer('iterations', profile).count, 7);
    });

    test('gets a what-if that a shell can run, and that names one kernel', () => {
        const word = report(['report', profile]).stdout.match(/--scale\s+('[^=]*=0.5')/)[1];
        const scale = execFileSync('sh', ['-c', `printf %s ${word}`]).toString();
        const matches = (text) => answer('what-if', profile, '--scale', text).scales[0].matches;
        assert.equal(matches(scale), 7);
        assert.equal(matches('void apply...=0.5'), 15);
    });
});

test('layers whose ranges are numbered are a loop', () => {
    const file = new NsightExport();
    const own = file.process(1);
    for (let layer = 0; layer < 8; layer++) {
        const names = [...'abcdefghijk', `after (blocks.${layer}.mlp)`];
        names.forEach((name, i) => own.range(name, 120 * layer + 10 * i, 120 * layer + 10 * i + 9));
    }
    assert.equal(answer('iterations', imported(file)).count, 8);
});

test('an export that lacks its calls or its kernels says so, and explains little', () => {
    const file = new NsightExport();
    const own = file.process(1);
    own.range('step', 0, 10_010);
    own.kernel('solve', 10, 20, 10_000);
    own.sync('cudaDeviceSynchronize', 20, 10_005);
    for (const [table, code] of [
        ['RUNTIME', 'no_launches'],
        ['KERNEL', 'no_kernels'],
    ]) {
        const profile = importRun(
            file.write({ change: `DROP TABLE CUPTI_ACTIVITY_KIND_${table}` }),
        );
        assert.deepEqual(warnings(profile), [code]);
        assert.ok(answer('path', profile).explained_share < 0.1, table);
    }
});

describe('a process', () => {
    test("waits for a GPU whose clock puts the last copy after the wait's end", () => {
        const file = new NsightExport();
        const own = file.process(1);
        own.kernel('long', 0, 10, 1000, { deviceId: 2 });
        own.work('MEMCPY', own.call('cudaMemcpyAsync', 10, 15), 1008, 1009, { deviceId: 2 });
        own.sync('cudaStreamSynchronize', 20, 1003);
        own.range('after', 1004, 1100);
        assert.equal(timeOnPath(imported(file), 'long'), 990);
    });

    test('with no records of events, has the waits of its streams worked out', () => {
        const file = new NsightExport();
        const own = file.process(1);
        own.kernel('first', 0, 10, 1000);
        own.call('cudaEventRecord', 10, 12);
        own.sync('cudaStreamWaitEvent', 15, 17, { stream: 8, eventId: 1 });
        own.kernel('second', 20, 1005, 2000, { stream: 8 });
        own.sync('cudaStreamSynchronize', 30, 2005, { stream: 8 });
        assert.equal(timeOnPath(imported(file), 'first'), 990);
    });

    test('waits for its backward pass, and not for a watchdog or a launcher', () => {
        const file = new NsightExport();
        const own = file.process(1);
        own.range('backward', 0, 1000);
        own.system('pthread_cond_wait', 25, 990);
        own.range('optimize', 1000, 1100);
        const autograd = own.on(2, 'pt_autograd_0');
        autograd.range('MmBackward0, seq = 4, op_id = 9', 20, 980);
        autograd.system('pthread_cond_wait', 985, 5000);
        own.on(3).call('cudaEventQuery', 4000, 4010);
        file.process(9).system('waitpid', 0, 6000);
        const profile = imported(file);
        assert.deepEqual(waits(profile), ['0 backward 20-980']);
        assert.equal(timeOnPath(profile, 'MmBackward0'), 960);
        assert.equal(answer('path', profile).stop_ns, 1_100_000);
        assert.deepEqual(warnings(profile), ['other_process']);
    });

    test('is left out if an earlier one of its export was the same rank', () => {
        const file = new NsightExport();
        const later = file.process(1);
        file.add('MPI_RANKS', { globalTid: later.globalTid, rank: 0 });
        later.range('second job', 500, 600);
        file.process(2).joins(0, 1).range('first job', 20, 100);
        const profile = imported(file);
        const jobs = rows(profile, "SELECT name FROM named_intervals WHERE name LIKE '% job'");
        assert.deepEqual(jobs, ['first job']);
        assert.ok(warnings(profile).includes('repeated_rank'));
    });

    test("with two GPUs waits in one's collective for the other", () => {
        const file = new NsightExport();
        const own = file.process(1);
        const second = { deviceId: 1, contextId: 2, stream: 17 };
        own.kernel('slow', 0, 10, 900, second);
        own.kernel('ncclDevKernel_AllReduce', 10, 20, 1000);
        own.kernel('ncclDevKernel_AllReduce', 20, 902, 999, second);
        const profile = imported(file);
        assert.deepEqual(waits(profile), ['0 ncclDevKernel_AllReduce 20-902']);
        assert.equal(timeOnPath(profile, 'slow'), 890);
        assert.deepEqual(warnings(profile), []);
    });

    test('keeps marks, ranges that cross, and those that are still open', () => {
        const file = new NsightExport();
        const own = file.process(1);
        own.range('open', 0, undefined);
        own.range('pushed', 10, 30);
        own.range('crossing', 20, 50, { eventType: 60 });
        own.range('mark', 40, undefined, { eventType: 34 });
        own.range('a domain', 0, undefined, { eventType: 75 });
        const sql = 'SELECT kind, name, stop_ns FROM named_intervals ORDER BY start_ns';
        assert.deepEqual(rows(imported(file), sql), [
            'range open 50000',
            'range pushed 30000',
            'range crossing 50000',
            'instant mark 40000',
        ]);
    });
});

describe('ranks', () => {
    /** A file for each, named against the order of the ranks. Rank r's session is r ms later. */
    function ranks(count, add) {
        const files = Array.from({ length: count }, (_, rank) => {
            const file = new NsightExport(1000 * rank);
            const own = file.process(7).joins(rank, count);
            const mpi = (table, name, start, stop, more) =>
                own.mpi(table, name, start - 1000 * rank, stop - 1000 * rank, more);
            add({ rank, own, mpi, file });
            return file;
        });
        return imported(...files.reverse());
    }

    test("are placed by their sessions' starts, and the path crosses to the late one", () => {
        const profile = ranks(2, ({ rank, own, mpi }) => {
            own.range('work', 20, rank ? 8000 : 2000);
            const message = { remoteRank: 1 - rank, tag: 5, size: 4096 };
            mpi('P2P', rank ? 'Send' : 'Recv', rank ? 9000 : 2000, rank ? 9010 : 9050, message);
            if (!rank) own.call('cuEventQuery', 3000, 3001);
        });
        assert.deepEqual(waits(profile), ['0 MPI_Recv 2000-9000']);
        assert.equal(timeOnPath(profile, 'work'), 7980);
        const sql = 'SELECT peer, tag, size FROM messages ORDER BY 1';
        assert.deepEqual(rows(profile, sql), ['0 5 4096', '1 5 4096']);
        assert.deepEqual(warnings(profile), []);
    });

    test('have one call for all the rows of MPI_Waitall, and may reuse requests', () => {
        const profile = ranks(3, ({ rank, mpi }) => {
            const peers = rank ? [0] : [1, 2];
            for (const peer of peers) {
                const message = { remoteRank: peer, tag: 0, size: 8, requestHandle: 50 + peer };
                mpi('P2P', rank ? 'Send_init' : 'Recv_init', 3000 + peer, 3001 + peer, message);
            }
            for (const turn of [10_000, 20_000]) {
                const at = turn + 1000 * rank;
                for (const requestHandle of peers.map((peer) => 50 + peer)) {
                    mpi('START_WAIT', 'Startall', at, at + 5, { requestHandle });
                    mpi('START_WAIT', 'Waitall', at + 10, rank ? at + 20 : turn + 2100, {
                        requestHandle,
                    });
                }
            }
        });
        assert.deepEqual(waits(profile), [
            '0 MPI_Waitall 10010-12000',
            '0 MPI_Waitall 20010-22000',
        ]);
    });

    test('wait only within their communicator, whose places are not ranks', () => {
        const profile = ranks(4, ({ rank, mpi, file }) => {
            const [commHandle, localRank] = [900 + rank, 1 - (rank >> 1)];
            const half = { commHandle, parentHandle: 1, localRank, size: 2, groupRootUid: 1 };
            file.add('MPI_COMMUNICATORS', { rank, ...half, groupRoot: 2 + (rank % 2) });
            const end = 7050 + 1000 * (rank % 2);
            mpi('COLLECTIVES', 'Allreduce', 5000 + 1000 * rank, end, { commHandle, size: 8 });
            const root = { commHandle, rootRank: 0, size: 8 };
            mpi('COLLECTIVES', 'Bcast', 10_000 + 1000 * rank, end + 5000, root);
        });
        assert.deepEqual(waits(profile), [
            '0 MPI_Allreduce 5000-7000',
            '0 MPI_Bcast 10000-12000',
            '1 MPI_Allreduce 6000-8000',
            '1 MPI_Bcast 11000-13000',
        ]);
    });

    test('exchange with MPI_Sendrecv, and a receive from any source is a guess', () => {
        const profile = ranks(3, ({ rank, mpi }) => {
            for (const remoteRank of [(rank + 1) % 3, (rank + 2) % 3]) {
                const stop = rank === 1 ? 6010 : 7010;
                mpi('P2P', 'Sendrecv', 5000 + 1000 * rank, stop, { remoteRank, tag: 0, size: 8 });
            }
            if (rank === 0) mpi('P2P', 'Recv', 8000, 9010, { remoteRank: -1, tag: 1, size: 8 });
            if (rank === 2) mpi('P2P', 'Send', 9000, 9005, { remoteRank: 0, tag: 1, size: 8 });
        });
        assert.deepEqual(waits(profile), ['0 MPI_Sendrecv 5000-7000', '0 MPI_Recv 8000-9000']);
        assert.ok(causes(profile, 'MPI_Recv').includes('2 MPI_Send inferred'));
    });

    test('wait in a probe for its message, and are not followed in one-sided calls', () => {
        const profile = ranks(2, ({ rank, mpi }) => {
            const message = { remoteRank: 1 - rank, tag: 1, size: 8 };
            if (!rank) mpi('P2P', 'Probe', 2000, 9010, message);
            if (!rank) mpi('P2P', 'Recv', 9020, 9030, message);
            if (rank) mpi('P2P', 'Send', 9000, 9005, message);
            mpi('OTHER', 'Win_fence', 9040, 30_000 - rank);
        });
        assert.deepEqual(waits(profile), ['0 MPI_Probe 2000-9000']);
        const blind = answer('report', profile).findings.find((f) => f.code === 'blind_stretch');
        assert.match(JSON.stringify(blind), /MPI_Win_fence/);
    });

    const names = (profile, like) =>
        rows(
            profile,
            `SELECT node, name FROM named_intervals WHERE name LIKE '${like}' ORDER BY 1`,
        );

    test('are blind in a wait for a request that is not followed, but not for an empty one', () => {
        const profile = ranks(2, ({ rank, mpi }) => {
            const wait = (at, requestHandle) =>
                mpi('START_WAIT', 'Wait', at, at + 50, { requestHandle });
            if (rank) mpi('COLLECTIVES', 'Ineighbor_alltoall', 2000, 2005, { requestHandle: 5 });
            wait(3000, 5);
            mpi('P2P', 'Isend', 4000, 4005, { remoteRank: -2, tag: 0, size: 8, requestHandle: 6 });
            wait(5000, 6);
            wait(6000, 0x2c000000);
        });
        const blind = ['0 MPI_Wait (not followed)', '1 MPI_Wait (not followed)'];
        assert.deepEqual(names(profile, '%followed%'), blind);
        assert.equal(rows(profile, "SELECT 1 FROM interval_roles WHERE role = 'blind'").length, 2);
    });

    test('complete sends that share a request in order, and never wait in MPI_Bsend', () => {
        const profile = ranks(2, ({ rank, mpi }) => {
            const message = (tag) => ({
                remoteRank: 1 - rank,
                tag,
                size: 1 << 20,
                requestHandle: 9,
            });
            for (const tag of [1, 2, 3]) {
                mpi('P2P', rank ? 'Recv' : 'Isend', 2000 + 10 * tag, 2005 + 10 * tag, message(tag));
                if (!rank)
                    mpi('START_WAIT', 'Wait', 3000 + 10 * tag, 3005 + 10 * tag, message(tag));
            }
            mpi('P2P', rank ? 'Recv' : 'Bsend', 4000 + 500 * rank, 5000, message(4));
        });
        const sql = `SELECT tag, start_ns / 1000 FROM messages JOIN named_intervals ON id = done_id
                     WHERE node = 0 ORDER BY 1`;
        assert.deepEqual(rows(profile, sql), ['1 3010', '2 3020', '3 3030']);
        assert.deepEqual(waits(profile), []);
    });

    test('are not followed in communicators that nothing tells apart', () => {
        const profile = ranks(4, ({ rank, mpi, file }) => {
            const half = { commHandle: 9, parentHandle: 1, localRank: rank % 2, size: 2 };
            file.add('MPI_COMMUNICATORS', { rank, ...half });
            mpi('COLLECTIVES', 'Allreduce', 5000 + 100 * rank, 6000, { commHandle: 9, size: 8 });
        });
        assert.deepEqual(waits(profile), []);
        assert.equal(names(profile, 'MPI_Allreduce (not followed)').length, 4);
        assert.ok(warnings(profile).includes('unknown_communicator'));
    });

    function named(...fileNames) {
        const folder = tempFolder();
        fileNames.forEach((name, i) => {
            const file = new NsightExport();
            file.process(1 + i).kernel('ncclDevKernel_AllReduce', 10, 20 + i, 9000);
            file.write({ folder, name: `${name}.sqlite` });
        });
        return importRun(folder);
    }

    test("take their numbers from the files' names, or say that those are guesses", () => {
        const gap = named('run_rank0', 'run_rank3');
        assert.deepEqual(rows(gap, 'SELECT node FROM nodes'), ['0', '3']);
        assert.deepEqual(rows(gap, 'SELECT DISTINCT absent FROM messages'), ['2']);
        const unnamed = named('run_4711', 'run_4712');
        assert.deepEqual(warnings(unnamed), ['guessed_rank']);
        const text = report(['report', unnamed]).stdout.replace(/\s+/g, ' ');
        assert.match(text, /do not say how many ranks/);
    });

    test('that each drive two GPUs are all there', () => {
        const file = new NsightExport();
        for (const rank of [0, 1]) {
            const own = file.process(1 + rank);
            const payload = (more) => ({ jsonText: `{"NCCL communicator ID":5,${more}}` });
            own.range('ncclCommInitRank', 0, 2, payload('"No. of ranks":4'));
            own.range('ncclAllReduce', 3, 5, payload('"Message size [bytes]":512'));
            own.kernel('ncclDevKernel_AllReduce', 10, rank ? 600 : 100, 1000);
            own.kernel('ncclDevKernel_AllReduce', 20, 200, 1000, { deviceId: 1, contextId: 2 });
        }
        const profile = imported(file);
        assert.deepEqual(warnings(profile), []);
        assert.ok(waits(profile).includes('0 ncclDevKernel_AllReduce 200-600'));
    });

    test("are known to be missing if NCCL's payloads give more", () => {
        const file = new NsightExport();
        for (const own of [file.process(1), file.process(2)]) {
            const jsonText = '{"NCCL communicator ID":5,"No. of ranks":4}';
            own.range('ncclCommInitRank', 0, 5, { jsonText });
            own.kernel('ncclDevKernel_AllReduce', 10, 20, 1000);
        }
        assert.deepEqual(rows(imported(file), 'SELECT DISTINCT absent FROM messages'), ['2']);
    });

    test("meet in NCCL's kernels by the communicator in their payloads", () => {
        const file = new NsightExport();
        for (const rank of [0, 1, 2, 3]) {
            const own = file.process(10 + rank);
            const id = 18_000_000_000_000_000_000n + BigInt(rank % 2);
            const jsonText = `{"NCCL communicator ID":${id},"Message size [bytes]":512}`;
            own.range('ncclAllReduce', 0, 20, { jsonText });
            own.kernel('ncclDevKernel_AllReduce_Sum', 10, 100 * (rank + 1), 1000);
        }
        const profile = imported(file);
        assert.deepEqual(waits(profile), [
            '0 ncclDevKernel_AllReduce_Sum 100-300',
            '1 ncclDevKernel_AllReduce_Sum 200-400',
        ]);
        assert.deepEqual(rows(profile, 'SELECT DISTINCT size FROM messages'), ['512']);
    });
});
