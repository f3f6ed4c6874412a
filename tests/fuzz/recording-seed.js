// A log of `critline record` with every type of record. See recorder/layout.h.
const UNIT = 4096;
const CODE = 0x1100;
const LAST_EVENT_TYPE = 30;

function words(numbers) {
    return Buffer.from(BigUint64Array.from(numbers, BigInt).buffer);
}

function record(type, time, { kind = 0, flags = 0, fields = [], text = '' }) {
    const tail = Buffer.alloc(8 * Math.ceil(text.length / 8));
    tail.write(text);
    const bytes = Buffer.concat([words([0, time, ...fields]), tail]);
    bytes.set([type, kind, bytes.length / 8]);
    bytes.writeUInt32LE(text.length || flags, 4);
    return bytes;
}

export function recordingSeed() {
    const header = Buffer.alloc(UNIT);
    header.write('critline record\n');
    header.writeUInt32LE(1, 16);

    const records = [
        record(65, 1, { fields: [0x1000, 0x2000, 0, 0], text: '/absent/program' }),
        record(64, 2, { text: 'range' }),
    ];
    for (let type = 1; type <= LAST_EVENT_TYPE; type++) {
        const fields = [CODE, 1 + (type % 3), 1 + (type % 2), 64, 0];
        records.push(record(type, 10 * type, { kind: 1, flags: 4, fields }));
    }
    const chunkHeader = Buffer.from(Uint32Array.of(0x6b6e6863, UNIT, 1, 0).buffer);
    return Buffer.concat([header, chunkHeader, ...records], 2 * UNIT);
}
