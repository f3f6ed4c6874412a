// Writes logs of `critline record`, as recorder/layout.h lays them out.
const UNIT = 4096;
const CHUNK_MARK = 0x6b6e6863;
const VERSION = 2;

export const RECORD = {
    threadBegin: 1,
    parallelBegin: 3,
    parallelEnd: 4,
    implicitBegin: 5,
    implicitEnd: 6,
    waitBegin: 13,
    waitEnd: 14,
    rangePop: 28,
    rangePush: 64,
    module: 65,
    scheduling: 66,
    mpiBegin: 67,
    mpiEnd: 68,
    mpiNote: 69,
    mpiPolls: 70,
};

function words(numbers) {
    return Buffer.from(BigUint64Array.from(numbers, BigInt).buffer);
}

export function record(type, time, { kind = 0, flags = 0, fields = [], text = '' } = {}) {
    const tail = Buffer.alloc(8 * Math.ceil(text.length / 8));
    tail.write(text);
    const bytes = Buffer.concat([words([0, time, ...fields]), tail]);
    bytes.set([type, kind, bytes.length / 8]);
    bytes.writeUInt32LE(text.length || flags, 4);
    return bytes;
}

/** Some of the numbers in recorder/mpi/calls.h, and the sorts of notes. */
export const MPI_CALL = {
    init: 0,
    finalize: 2,
    send: 4,
    recv: 16,
    irecv: 17,
    wait: 33,
    test: 37,
    barrier: 42,
};
export const MPI_NOTE = { world: 0, self: 1, send: 2, receive: 3, status: 5, request: 6, done: 9 };
const WORLD = 100;

/** The records of a call on MPI_COMM_WORLD. A note is `[sort, {handle, size, peer, tag}]`. */
export function mpiCall(kind, start, stop, notes = []) {
    const note = ([sort, { handle = 0, size = 0, peer = 0, tag = 0 }]) => {
        const both = (BigInt(tag) << 32n) | BigInt.asUintN(32, BigInt(peer));
        return record(RECORD.mpiNote, 0, { kind: sort, fields: [handle, size, both] });
    };
    return [
        record(RECORD.mpiBegin, start, { kind, fields: [0x1100, WORLD] }),
        record(RECORD.mpiEnd, stop),
        ...notes.map(note),
    ];
}

export const mpiInit = (start, stop, rank, ranks, job = 0) =>
    mpiCall(MPI_CALL.init, start, stop, [
        [MPI_NOTE.world, { handle: WORLD, size: job, peer: rank, tag: ranks }],
        [MPI_NOTE.self, { handle: WORLD + 1 }],
    ]);

/** A log with a chunk for each thread's list of records. */
export function recorderLog(threads, node = 0, { end = 0, lastSeen = 0 } = {}) {
    const header = Buffer.alloc(UNIT);
    header.write('critline record\n');
    header.writeUInt32LE(VERSION, 16);
    header.writeUInt32LE(node, 20);
    header.writeBigInt64LE(BigInt(end), 48);
    header.writeBigInt64LE(BigInt(lastSeen), 464);
    const chunks = threads.map((records, index) => {
        const body = Buffer.concat(records);
        const size = UNIT * Math.ceil((body.length + 16) / UNIT);
        const head = Buffer.from(Uint32Array.of(CHUNK_MARK, size, index + 1, 0).buffer);
        return Buffer.concat([head, body], size);
    });
    return Buffer.concat([header, ...chunks]);
}
