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

/** A log with a chunk for each thread's list of records. */
export function recorderLog(threads) {
    const header = Buffer.alloc(UNIT);
    header.write('critline record\n');
    header.writeUInt32LE(VERSION, 16);
    const chunks = threads.map((records, index) => {
        const body = Buffer.concat(records);
        const size = UNIT * Math.ceil((body.length + 16) / UNIT);
        const head = Buffer.from(Uint32Array.of(CHUNK_MARK, size, index + 1, 0).buffer);
        return Buffer.concat([head, body], size);
    });
    return Buffer.concat([header, ...chunks]);
}
