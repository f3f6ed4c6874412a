// A made-up Legion loop of index launches, each of which waits for the whole of the one before.
import { LegionLog } from './legion-log.js';
import { tempFolder } from './paths.js';

const MS = 1_000_000;
const records = { MultiTask: 'op_id:op task_id:task', SliceOwner: 'parent_id:op op_id:op' };

/**
 * Each iteration launches "flux" at solver.py:41, and then the even "advance" at solver.py:43.
 * `points(iteration)` gives the points of flux as [processor, length in ms].
 */
export function writeLaunchLoop(points, { processors = 4, iterations = 12 } = {}) {
    const log = new LegionLog({ records });
    const cpus = Array.from({ length: processors }, () => log.processor());
    const main = log.task('main', cpus[0], { start: 9 * MS, stop: 10 * MS });
    log.join('EventMergerInfo', main, main.start, [main.fevent]); // so that it has event records
    let last = main;
    let launches = 0;
    const launch = (name, line, list) => {
        const op_id = 2 ** 20 + ++launches;
        const provenance = `solver.py:${line}`;
        const causes = { create: main.start + launches, creator: main.fevent };
        const [ready, critical] = [last.stop, last.fevent];
        const free = cpus.map(() => ready);
        for (const [cpu, length] of list) {
            const start = free[cpu];
            const stop = (free[cpu] += length * MS);
            const fields = { ...causes, critical, ready, start, stop, provenance };
            const point = log.task(name, cpus[cpu], fields);
            log.add('SliceOwner', { op_id: point.op_id, parent_id: op_id });
            if (stop > last.stop) last = point;
        }
        log.add('OperationInstance', { op_id, parent_id: main.op_id, provenance: 1 + (line > 41) });
        log.add('MultiTask', { op_id, task_id: last.task_id });
    };
    for (let i = 0; i < iterations; i++) {
        launch('flux', 41, points(i));
        launch(
            'advance',
            43,
            cpus.map((_, cpu) => [cpu, 5]),
        );
    }
    const folder = tempFolder();
    log.write(folder);
    return folder;
}
