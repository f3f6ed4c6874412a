// Simulates a Legion time-step loop on one node, and writes its log. Times are in nanoseconds.
// `main` launches ahead; one utility processor analyses each launch and maps its points; a point
// runs when it is mapped, its processor is free and the launch before it is done.
import { LegionLog, seededRandom } from './legion-log.js';
import { tempFolder } from './paths.js';

const US = 1000;
const records = {
    MultiTask: 'op_id:op task_id:task',
    SliceOwner: 'parent_id:op op_id:op',
    MapperCallDesc: 'kind:u32 name:text',
    MapperCallInfo: `mapper:u32 mapper_proc:proc kind:u32 op_id:op start:time stop:time
        proc_id:proc fevent:u64`,
};

class Simulation {
    log = new LegionLog({ records });
    waits = [];
    freeAt = new Map();
    now = 100 * US;
    done = null; // of the latest launch

    constructor({ seed, processors, noise }) {
        const { log } = this;
        const random = seededRandom(seed);
        this.vary = (length) => Math.round(length * (1 + noise * (2 * random() - 1)));
        this.main = { op_id: log.operation(), fevent: log.event(), proc_id: log.processor() };
        this.cpus = Array.from({ length: processors }, () => log.processor());
        this.utility = log.processor('Utility');
        log.add('MapperCallDesc', { kind: 1, name: 'map_task' });
    }

    /** The times of something that takes its turn on a processor. */
    place(processor, create, after, length) {
        const ready = Math.max(create, after) + this.vary(3 * US);
        const start = Math.max(ready, this.freeAt.get(processor) ?? 0) + this.vary(8 * US);
        const stop = start + this.vary(length);
        this.freeAt.set(processor, stop);
        return { create, ready, start, stop };
    }

    runtime(name, op_id, creator, create, length) {
        const times = this.place(this.utility, create, 0, length);
        return this.log.metaTask(name, this.utility, { op_id, creator, ...times });
    }

    join(points, actor) {
        let event = points[0].fevent;
        for (const { fevent } of points.slice(1))
            event = this.log.join('EventMergerInfo', actor, actor.stop, [event, fevent]);
        return { event, time: Math.max(...points.map(({ stop }) => stop)) };
    }

    launch({
        name,
        line,
        work,
        cpu = (point) => point,
        mapping = 10 * US,
        analysis = 30 * US,
        isReplayed,
    }) {
        const { log, main } = this;
        this.now += this.vary(10 * US);
        const op_id = log.indexLaunch(name, line, main.op_id);
        const analysed = this.runtime(
            'Logical Dependence Analysis',
            op_id,
            main.fevent,
            this.now,
            analysis,
        );
        const points = this.cpus.map((_, point) => {
            const own = log.operation(line, main.op_id);
            log.add('SliceOwner', { parent_id: op_id, op_id: own });
            const mapped = this.runtime(
                isReplayed ? 'Replay Physical Trace' : 'Trigger Task Mapping',
                own,
                analysed.fevent,
                analysed.stop,
                2 * analysis + mapping,
            );
            const call = { start: mapped.start + US, stop: mapped.stop - Math.round(analysis) };
            if (!isReplayed)
                log.add('MapperCallInfo', {
                    kind: 1,
                    op_id: own,
                    proc_id: this.utility,
                    fevent: mapped.fevent,
                    ...call,
                });
            const place = this.cpus[cpu(point)];
            const times = this.place(place, mapped.stop, this.done?.time ?? 0, work(point));
            return log.task(name, place, {
                op_id: own,
                creator: mapped.fevent,
                critical: this.done?.event,
                ...times,
            });
        });
        this.done = this.join(points, analysed);
    }

    /** `main` waits for the latest launch, and then works on its own. */
    block(thenWorks) {
        const wait_ready = Math.max(this.done.time, this.now) + this.vary(5 * US);
        const wait_end = wait_ready + this.vary(10 * US);
        this.waits.push({
            wait_start: this.now,
            wait_ready,
            wait_end,
            wait_event: this.done.event,
        });
        this.now = wait_end + this.vary(thenWorks);
    }

    write() {
        this.block(50 * US);
        const { proc_id, ...main } = this.main;
        this.log.task('main', proc_id, {
            ...main,
            start: 50 * US,
            stop: this.now,
            waits: this.waits,
        });
        const folder = tempFolder();
        this.log.write(folder);
        return folder;
    }
}

/**
 * `launchesOf(iteration)` lists that iteration's launches. One has a `name`, a `line` and
 * `work(point)`, and perhaps `cpu(point)`, `mapping`, `analysis`, `isReplayed`, or `thenWorks` for a
 * wait after it.
 * Each length varies by up to `noise` of itself. Returns the log's folder and the run's length.
 */
export function simulateLoop({ iterations, launchesOf, ...machine }) {
    const run = new Simulation(machine);
    run.launch({ name: 'set_up', line: 'sim.py:3', work: () => 300_000 * US });
    // Without this wait, the whole loop would be mapped during the set-up.
    run.block(10 * US);
    for (let iteration = 0; iteration < iterations; iteration++) {
        for (const launch of launchesOf(iteration)) {
            run.launch(launch);
            if (launch.thenWorks) run.block(launch.thenWorks);
        }
    }
    return { folder: run.write(), length: run.now };
}
