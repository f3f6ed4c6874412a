// A log of `critline record` with every type of record. See recorder/layout.h.
import { record, RECORD, recorderLog } from '../support/recorder-log.js';

const CODE = 0x1100;
const LAST_EVENT_TYPE = 30;

export function recordingSeed() {
    const records = [
        record(RECORD.module, 1, { fields: [0x1000, 0x2000, 0, 0], text: '/absent/program' }),
        record(RECORD.scheduling, 2, { fields: [1, 0, 0, 0] }),
        record(RECORD.rangePush, 2, { text: 'range' }),
    ];
    for (let type = 1; type <= LAST_EVENT_TYPE; type++) {
        const fields = [CODE, 1 + (type % 3), 1 + (type % 2), 64, 0];
        records.push(record(type, 10 * type, { kind: 1, flags: 4, fields }));
    }
    records.push(record(RECORD.scheduling, 5_000_000, { fields: [1000, 1, 1, 4_000_000] }));
    return recorderLog([records]);
}
