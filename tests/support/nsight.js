// Writes small databases in the shape of Nsight Systems' SQLite export. Times are given in µs.
import { execFileSync } from 'node:child_process';
import path from 'node:path';

import { tempFolder } from './paths.js';

export const SESSION_START = 1_700_000_000_000_000_000n;

const literal = (value) => {
    if (value === undefined) return 'NULL';
    return typeof value === 'string' ? `'${value.replaceAll("'", "''")}'` : String(value);
};

/** One process. Its calls are on its main thread, unless `on` gives another. */
class Process {
    constructor(file, pid, tid = pid, counter = { correlation: 0 }) {
        Object.assign(this, { file, pid, counter });
        this.globalPid = (1n << 48n) | (BigInt(pid) << 24n);
        this.globalTid = this.globalPid | BigInt(tid);
    }

    on(tid, name) {
        const thread = new Process(this.file, this.pid, tid, this.counter);
        const { globalTid } = thread;
        if (name) this.file.add('ThreadNames', { nameId: this.file.string(name), globalTid });
        return thread;
    }

    #timed(table, start, stop, columns) {
        const end = stop === undefined ? undefined : stop * 1000;
        this.file.add(table, { start: start * 1000, end, ...columns });
    }

    #called(table, start, stop, columns) {
        this.#timed(table, start, stop, { globalTid: this.globalTid, ...columns });
    }

    #onStream(correlationId, streamId) {
        return { globalPid: this.globalPid, deviceId: 0, contextId: 1, streamId, correlationId };
    }

    range(text, start, stop, more) {
        this.#called('NVTX_EVENTS', start, stop, { eventType: 59, text, ...more });
    }

    system(name, start, stop) {
        this.#called('OSRT_API', start, stop, { nameId: this.file.string(name) });
    }

    /** Returns the call's correlation. */
    call(name, start, stop) {
        const correlationId = ++this.counter.correlation;
        const nameId = this.file.string(`${name}_v3020`);
        this.#called('CUPTI_ACTIVITY_KIND_RUNTIME', start, stop, { nameId, correlationId });
        return correlationId;
    }

    work(table, correlation, start, stop, { stream = 7, ...more } = {}) {
        const columns = { ...this.#onStream(correlation, stream), ...more };
        this.#timed(`CUPTI_ACTIVITY_KIND_${table}`, start, stop, columns);
    }

    /** A launch of 5 µs at `at`, and its kernel. */
    kernel(name, at, start, stop, more) {
        const correlation = this.call('cudaLaunchKernel', at, at + 5);
        this.work('KERNEL', correlation, start, stop, {
            demangledName: this.file.string(name),
            ...more,
        });
    }

    /** A call with its record of synchronisation. */
    sync(name, start, stop, more) {
        this.work('SYNCHRONIZATION', this.call(name, start, stop), start, stop, more);
    }

    record(eventId, at, stream) {
        const columns = this.#onStream(this.call('cudaEventRecord', at, at + 2), stream);
        this.file.add('CUPTI_ACTIVITY_KIND_CUDA_EVENT', { ...columns, eventId });
    }

    /** Makes it a rank, whose world has the handle 1. */
    joins(rank, size) {
        this.file.add('MPI_RANKS', { globalTid: this.globalTid, rank });
        this.file.add('MPI_COMMUNICATORS', { rank, commHandle: 1, localRank: rank, size });
        this.mpi('OTHER', 'Init', 0, 10);
        return this;
    }

    mpi(table, name, start, stop, more) {
        const textId = this.file.string(`MPI_${name}`);
        this.#called(`MPI_${table}_EVENTS`, start, stop, { textId, commHandle: 1, ...more });
    }
}

export class NsightExport {
    #tables = new Map();
    #strings = new Map();

    /** The session begins so many µs after SESSION_START. */
    constructor(later = 0) {
        const utcEpochNs = SESSION_START + BigInt(later) * 1000n;
        this.add('TARGET_INFO_SESSION_START_TIME', { utcEpochNs });
    }

    process = (pid) => new Process(this, pid);

    add(table, row) {
        if (!this.#tables.has(table)) this.#tables.set(table, []);
        this.#tables.get(table).push(row);
    }

    string(value) {
        if (!this.#strings.has(value)) {
            this.#strings.set(value, this.#strings.size);
            this.add('StringIds', { id: this.#strings.get(value), value });
        }
        return this.#strings.get(value);
    }

    /** Returns the file's path. `change` is SQL that is run last. */
    write({ folder = tempFolder(), name = 'report.sqlite', change = '' } = {}) {
        const sql = ['PRAGMA page_size = 512; PRAGMA synchronous = OFF; BEGIN'];
        for (const [table, rows] of this.#tables) {
            const columns = [...new Set(rows.flatMap(Object.keys))];
            const values = rows.map((row) => `(${columns.map((key) => literal(row[key]))})`);
            sql.push(`CREATE TABLE ${table} (${columns.map((key) => `"${key}"`)})`);
            sql.push(`INSERT INTO ${table} VALUES ${values}`);
        }
        const file = path.join(folder, name);
        execFileSync('sqlite3', ['-bail', file], { input: [...sql, 'COMMIT', change].join(';\n') });
        return file;
    }
}

/** Two ranks that use every table that is read. */
export function exportOfEverything() {
    const file = new NsightExport();
    for (const rank of [0, 1]) {
        const own = file.process(100 + rank).joins(rank, 2);
        own.range('step', 20, 900);
        own.kernel('solve', 30, 40, 200 + 100 * rank);
        own.record(1, 40, 7);
        own.sync('cudaStreamWaitEvent', 45, 47, { stream: 8, eventId: 1 });
        own.kernel('ncclDevKernel_AllReduce', 50, 205 + 100 * rank, 400, { stream: 8 });
        const copy = { copyKind: 2, srcKind: 2, dstKind: 1, bytes: 64, stream: 8 };
        own.work('MEMCPY', own.call('cudaMemcpyAsync', 60, 65), 405, 410, copy);
        own.work('MEMSET', own.call('cudaMemsetAsync', 70, 75), 210 + 100 * rank, 320);
        own.work('GRAPH_TRACE', own.call('cudaGraphLaunch', 80, 85), 325, 390, { graphId: 3 });
        own.sync('cudaStreamSynchronize', 90, 415, { stream: 8 });
        own.system('ioctl', 100, 110);
        const message = { remoteRank: 1 - rank, tag: 1, size: 64, requestHandle: 9 };
        own.mpi('P2P', rank ? 'Isend' : 'Irecv', 420, 425, message);
        own.mpi('START_WAIT', 'Wait', 430, 500, { requestHandle: 9 });
        own.mpi('COLLECTIVES', 'Allreduce', 510 + 100 * rank, 700, { size: 8 });
        own.system('pthread_join', 710, 890);
        own.on(200 + rank, 'helper').range('tidy up', 720, 880);
    }
    return file;
}
