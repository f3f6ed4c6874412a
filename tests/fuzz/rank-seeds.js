// Runs of several ranks for the fuzzer of imports, in the formats that have a target of their own.
import fs from 'node:fs';
import path from 'node:path';

import { exportOfEverything } from '../support/nsight.js';
import { writeArchive } from '../support/otf2.js';
import { root } from '../support/paths.js';
import {
    MPI_CALL,
    MPI_NOTE,
    mpiCall,
    mpiInit,
    record,
    RECORD,
    recorderLog,
} from '../support/recorder-log.js';
import { together } from './log-seeds.js';
import { recordingSeed } from './recording-seed.js';

export const nsightSeeds = () => [fs.readFileSync(exportOfEverything().write())];

/** An archive as one input: see harness.h. */
function joined(folder, stem) {
    const read = (name) => fs.readFileSync(path.join(folder, name));
    const ofLocations = fs
        .readdirSync(path.join(folder, stem))
        .map((name) => Buffer.concat([Buffer.from(`${name}\n`), read(`${stem}/${name}`)]));
    return together(read(`${stem}.otf2`), read(`${stem}.def`), ...ofLocations);
}

const TASKS_AND_LOCKS = [
    `0 fork, 1 team, 2 create 0 1, 3 acquire 1 0, 20 release 1 0, 21 enter taskwait,
     60 leave taskwait, 61 enter barrier, 70 leave barrier, 71 part, 72 join`,
    `2 team, 21 acquire 1 1, 22 release 1 1, 23 switch 0 1, 24 enter work, 58 leave work,
     59 complete 0 1, 62 enter barrier, 70 leave barrier, 71 part`,
];
const POLLS_AND_KERNELS = [
    `0 enter cudaLaunchKernel, 1 site 7, 5 leave cudaLaunchKernel, 6 enter cudaDeviceSynchronize,
     50 leave cudaDeviceSynchronize, 51 enter MPI_Send, 52 send 1 0 5, 53 leave MPI_Send`,
    '8 enter solve, 9 site 7, 48 leave solve',
    `0 enter MPI_Irecv, 1 post 1, 2 leave MPI_Irecv, 3 enter MPI_Test, 4 leave MPI_Test,
     5 enter MPI_Test, 6 leave MPI_Test, 7 enter MPI_Test, 55 irecv 0 0 5 1, 56 leave MPI_Test`,
    '1 enter idle, 2 leave idle',
];

export const otf2Seeds = () => [
    joined(path.join(root, 'tests/otf2/late-rank'), 'eztrace_log'),
    joined(path.join(root, 'tests/otf2/late-thread'), 'eztrace_log'),
    joined(writeArchive(TASKS_AND_LOCKS, 2), 'traces'),
    joined(writeArchive(POLLS_AND_KERNELS, 2, 1), 'traces'),
];

/** More than recorder/mpi/calls.h has. */
const CALL_NUMBERS = 140;
const NOTE_SORTS = 15;

/** Two ranks that make each of some calls in step, with the notes that `notesFor` gives. */
function recordedPair(calls, notesFor) {
    const logs = [0, 1].map((rank) => {
        const records = calls.flatMap((call, i) =>
            mpiCall(call, 100 * (i + 1) + 30 * rank, 100 * (i + 1) + 60, notesFor(call, rank, i)),
        );
        return recorderLog([[...mpiInit(10, 20, rank, 2), ...records]], rank);
    });
    return together(...logs);
}

const MS = 1e6;
const ANY_SOURCE = -1;
const TURNS = 6;

const range = (text, start, stop) => [
    record(RECORD.rangePush, start, { text }),
    record(RECORD.rangePop, stop),
];

/** Three ranks in a loop whose turns take 10 ms. `turnOf(rank, start)` gives a turn's records. */
function recordedLoop(turnOf) {
    const logs = [0, 1, 2].map((rank) => {
        const turns = Array.from({ length: TURNS }, (_, i) => turnOf(rank, (1 + 10 * i) * MS));
        const end = mpiCall(MPI_CALL.finalize, (3 + 10 * TURNS) * MS, (4 + 10 * TURNS) * MS);
        return recorderLog([[...mpiInit(10, 20, rank, 3), ...turns.flat(), ...end]], rank);
    });
    return together(...logs);
}

function turnWithLateRank(rank, start) {
    const arrival = start + (rank === 1 ? 9 : 2) * MS;
    return [
        ...range('solve', start, arrival),
        ...mpiCall(MPI_CALL.barrier, arrival, start + 10 * MS),
    ];
}

/** Rank 0 answers whichever of the others asks first. */
function turnOfFarm(rank, start) {
    const at = (ms) => start + ms * MS;
    const send = (peer, ms) =>
        mpiCall(MPI_CALL.send, at(ms), at(ms + 0.25), [[MPI_NOTE.send, { peer }]]);
    const receive = (asked, peer, ms, untilMs) =>
        mpiCall(MPI_CALL.recv, at(ms), at(untilMs), [
            [MPI_NOTE.receive, { peer: asked }],
            [MPI_NOTE.status, { peer }],
        ]);
    if (rank === 0)
        return [1, 2].flatMap((peer) => [
            ...receive(ANY_SOURCE, peer, peer - 0.25, peer + 0.25),
            ...send(peer, peer + 0.25),
        ]);
    return [
        ...send(0, rank),
        ...receive(0, 0, rank + 0.25, rank + 0.5),
        ...range('main', at(rank + 0.5), at(rank + 10)),
    ];
}

/** Mere chance does not make the loops that the analyses of ranks look for. */
export const recordedLoops = () => [turnWithLateRank, turnOfFarm].map(recordedLoop);

export function recordedRankSeeds() {
    const message = (rank, handle = 7) => ({ handle, size: 8, peer: 1 - rank, tag: 1 });
    const exchange = [MPI_CALL.irecv, MPI_CALL.send, MPI_CALL.wait, MPI_CALL.barrier];
    const notes = {
        [MPI_CALL.irecv]: [MPI_NOTE.receive, MPI_NOTE.request],
        [MPI_CALL.send]: [MPI_NOTE.send],
        [MPI_CALL.wait]: [MPI_NOTE.done],
    };
    const sound = recordedPair([...exchange, ...exchange, MPI_CALL.finalize], (call, rank) =>
        (notes[call] ?? []).map((sort) => [sort, message(rank)]),
    );
    const firstSort = MPI_NOTE.send;
    const everySort = (call, rank) =>
        Array.from({ length: NOTE_SORTS - firstSort }, (_, i) => [firstSort + i, message(rank)]);
    const everyCall = Array.from({ length: CALL_NUMBERS / 10 }, (_, group) =>
        recordedPair(
            Array.from({ length: 10 }, (_, i) => MPI_CALL.send + 10 * group + i),
            everySort,
        ),
    );
    return [recordingSeed(), sound, ...recordedLoops(), ...everyCall];
}
