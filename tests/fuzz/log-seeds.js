// Small logs for the fuzzer to start from. A new format needs only a seed here.
import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';

import { LegionLog } from '../support/legion-log.js';
import { sample } from '../support/paths.js';

/** Several logs as one input: see harness.h. */
const together = (...logs) =>
    Buffer.concat(logs.flatMap((log) => [Buffer.from('\n--next log--\n'), log]).slice(1));

const unpacked = (file) => zlib.gunzipSync(fs.readFileSync(file));

/** A little of everything, started by a message from `sender`. Returns its first task's event. */
function addWork(log, sender) {
    const [cpu, utility, gpu] = ['CPU', 'Utility', 'GPU'].map((kind) => log.processor(kind));
    const [src, dst] = [log.memory(), log.memory('Framebuffer')];
    const sent = { spawn: 120, start: 30, stop: 60, creator: sender };
    const message = log.metaTask('message', utility, sent);
    const kernel = { start: 310, stop: 350, gpu_start: 320, gpu_stop: 480 };
    const child = log.task('child', gpu, { ...kernel, critical: message.fevent });
    const waits = [{ wait_start: 300, wait_ready: 500, wait_end: 520, wait_event: child.fevent }];
    const provenance = '["app.cc:1", {"line": 1}]';
    const { fevent } = log.task('main', cpu, { start: 100, stop: 900, waits, provenance });
    log.range('phase', { proc_id: cpu, fevent }, 200, 800);
    const inst_uid = log.event();
    const life = { create: 110, ready: 120, destroy: 990 };
    log.add('InstTimelineInfo', { inst_uid, mem_id: dst, size: 64, creator: fevent, ...life });
    const entries = [{ src, dst, dst_inst: inst_uid }];
    const copy = log.copy(entries, { size: 64, start: 600, stop: 700, creator: fevent });
    const merged = log.join('EventMergerInfo', { fevent }, 610, [copy.fevent, child.fevent]);
    const result = log.event();
    log.add('BarrierArrivalInfo', { result, fevent, precondition: merged, performed: 620 });
    log.task('last', cpu, {
        create: 630,
        start: 910,
        stop: 980,
        critical: result,
        creator: fevent,
    });
    return fevent;
}

export function logSeeds() {
    const alone = new LegionLog();
    addWork(alone);
    const pair = [0, 1].map((node) => new LegionLog({ node, nodes: 2 }));
    addWork(pair[1], addWork(pair[0]));
    return [
        alone.bytes(),
        zlib.gzipSync(alone.bytes()),
        together(...pair.map((log) => log.bytes())),
        ...['ranges', 'chain'].map((name) => unpacked(path.join(sample(name), 'prof_0.gz'))),
    ];
}
