// Made-up Chrome traces, with events as PyTorch's profiler writes them. Times are in microseconds.
import fs from 'node:fs';
import path from 'node:path';

import { tempFolder } from './paths.js';

export function saveTrace(traceEvents) {
    const file = path.join(tempFolder(), 'trace.json');
    fs.writeFileSync(file, JSON.stringify({ traceEvents }));
    return file;
}

export function operator(name, ts, dur, tid = 1) {
    return { ph: 'X', cat: 'cpu_op', name, ts, dur, pid: 100, tid };
}

export function call(name, ts, dur, correlation) {
    return { ...operator(name, ts, dur), cat: 'cuda_runtime', args: { correlation } };
}

export function work(name, ts, dur, correlation, stream) {
    const args = { correlation, device: 0, stream };
    return { ...operator(name, ts, dur, stream), cat: 'kernel', pid: 0, args };
}

export function sync(name, ts, dur, correlation, more) {
    const event = work(name, ts, dur, correlation, more.stream ?? -1);
    return { ...event, cat: 'cuda_sync', args: { ...event.args, ...more } };
}

/** Samples of the counter "heat level", each a time and a value. */
export function counter(...samples) {
    return samples.map(([ts, level]) => ({ ph: 'C', name: 'heat', ts, pid: 100, args: { level } }));
}
