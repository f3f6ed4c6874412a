// A synthetic run whose dependencies go round all its nodes, on clocks that disagree.
//
// In each step every node runs `compute`, and copies a halo to the next node, whose next `compute`
// needs it. One node a step is slow, and that turn moves on round the ring, so the critical path
// follows it through every node. Even steps launch the next one locally. In odd steps the previous
// node launches it, by a message.
import { LegionLog, seededRandom } from './legion-log.js';

const BEGIN_NS = 10_000_000;
const LATENCY_NS = 20_000;
const HALO_BYTES = 65_536;

/** Writes one log a node into the folder, and returns by how much each node's clock is ahead. */
export function writeRingRun(folder, { nodes, steps, maxSkewNs = 2_000_000, seed = 1 }) {
    const random = seededRandom(seed);
    const about = (ns) => Math.round(ns * (0.9 + 0.2 * random()));
    const ring = Array.from({ length: nodes }, (_, node) => {
        const log = new LegionLog({ node, nodes });
        return {
            log,
            skew: Math.round((2 * random() - 1) * maxSkewNs),
            cpu: log.processor('CPU'),
            utility: log.processor('Utility'),
            memory: log.memory('System'),
        };
    });
    const neighbour = (node, distance) => ring[(node + distance + nodes) % nodes];

    /** Runs an item from true time `ready`, logs it on the node's clock, and gives its true end. */
    function occupy(here, create, ready, length, add) {
        const start = ready + about(2_000);
        const stop = start + about(length);
        const logged = Object.entries({ create, ready, start, stop }).map(([key, time]) => [
            key,
            time + here.skew,
        ]);
        return { ...add(Object.fromEntries(logged)), end: stop };
    }

    function receive(here, sender, name) {
        const sent = sender.compute.end - 1_000;
        const arrived = sent + about(LATENCY_NS);
        const origin = { spawn: sent + sender.skew, creator: sender.compute.fevent };
        return occupy(here, arrived, arrived, 5_000, (times) =>
            here.log.metaTask(name, here.utility, { ...times, ...origin }),
        );
    }

    function compute(here, node, step) {
        let [create, ready, events] = [BEGIN_NS, BEGIN_NS, {}];
        if (step > 0) {
            const before = neighbour(node, -1);
            receive(here, neighbour(node, 1), 'Send Acknowledgement');
            const creator = step % 2 ? receive(here, before, 'Send Remote Launch') : here.compute;
            create = creator.end - 500;
            ready = Math.max(create, here.compute.end, before.halo.end);
            const inputs = [here.compute.fevent, before.halo.fevent];
            const critical = here.log.join('EventMergerInfo', creator, create + here.skew, inputs);
            events = { creator: creator.fevent, critical };
        }
        const length = node === step % nodes ? 1_000_000 : 400_000;
        const task = occupy(here, create, ready, length, (times) =>
            here.log.task('compute', here.cpu, { ...times, ...events }),
        );
        here.log.range('interior', task, task.start + 10_000, task.stop - 100_000);
        return task;
    }

    function sendHalo(here, node) {
        const { end, fevent } = here.compute;
        const entries = [{ src: here.memory, dst: neighbour(node, 1).memory, num_hops: 1 }];
        const fields = { size: HALO_BYTES, creator: fevent, critical: fevent };
        return occupy(here, end - 2_000, end, 60_000, (times) =>
            here.log.copy(entries, { ...times, ...fields }),
        );
    }

    for (let step = 0; step < steps; step++) {
        const computed = ring.map((here, node) => compute(here, node, step));
        ring.forEach((here, node) => {
            here.compute = computed[node];
            here.halo = sendHalo(here, node);
        });
    }
    for (const { log } of ring) log.write(folder);
    return ring.map(({ skew }) => skew);
}
