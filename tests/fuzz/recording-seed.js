// A log of `critline record` with every type of record. See recorder/layout.h.
import {
    MPI_CALL,
    MPI_NOTE,
    mpiCall,
    mpiInit,
    record,
    RECORD,
    recorderLog,
} from '../support/recorder-log.js';

const CODE = 0x1100;
const LAST_EVENT_TYPE = 30;
const MPI_NOTE_SORTS = 15;

function mpiRecords() {
    const message = { handle: 7, size: 8, tag: 1 };
    const everyNote = Array.from({ length: MPI_NOTE_SORTS }, (_, sort) => [sort, message]);
    return [
        ...mpiInit(10, 20, 0, 2),
        ...mpiCall(MPI_CALL.irecv, 30, 40, everyNote),
        ...mpiCall(MPI_CALL.send, 50, 60, [[MPI_NOTE.send, message]]),
        record(RECORD.mpiPolls, 70, { kind: MPI_CALL.test, fields: [CODE, 9, 0, 75, 80, 4] }),
        ...mpiCall(MPI_CALL.wait, 90, 100, [[MPI_NOTE.done, message]]),
    ];
}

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
    return recorderLog([records, mpiRecords()]);
}
