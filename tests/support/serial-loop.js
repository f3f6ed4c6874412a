// A Legion run of one processor whose loop launches a few tasks, each from a line of its own.
import { importRun } from './critline.js';
import { LegionLog } from './legion-log.js';
import { tempFolder } from './paths.js';

export const MS = 1e6;

/**
 * The profile. Each step is `[name, source, ms]`, where `ms` may be a function of the iteration.
 * One iteration makes a run with no loop.
 */
export function serialLoop(steps, iterations = 24) {
    const log = new LegionLog();
    const processor = log.processor();
    let time = MS;
    let before;
    for (let i = 0; i < iterations; i++) {
        for (const [name, provenance, ms] of steps) {
            const length = Math.round((typeof ms === 'function' ? ms(i) : ms) * MS);
            if (!length) continue;
            const times = { start: time, stop: (time += length) };
            before = log.task(name, processor, { provenance, critical: before?.fevent, ...times });
        }
    }
    return importRun(log.write(tempFolder()));
}
