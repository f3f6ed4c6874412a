// Small logs for the fuzzer to start from. A new format needs only a seed here.
import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';

import { LegionLog } from '../support/legion-log.js';
import { sample } from '../support/paths.js';
import { chromeSeeds } from './chrome-seeds.js';
import { recordingSeed } from './recording-seed.js';

/** Several logs as one input: see harness.h. */
export const together = (...logs) =>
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

const printed = (logger, lines) =>
    Buffer.from(lines.trim().replace(/^ */gm, `[0 - 7f00] 0.1 {3}{${logger}}: `) + '\n');

const TEXT_LOG = printed(
    'legion_prof',
    `Prof Meta Desc 0 0 0 Scheduler
    Max Dim Desc 2
    Prof Proc Desc 1d00000000000001 2
    Prof Mem Desc 1e00000000000000 2 4096
    Prof Task Kind 1 main 0
    Prof Operation 2 1 30 app.cc:1$key
    Index Space Rect Desc 1 2 0 0 9 9
    Prof Task Info 2 1 1 1d00000000000001 100 110 120 900
    Prof Task Wait Info 2 1 1 300 400 410
    Prof User Info 1d00000000000001 200 500 phase
    Prof Meta Info 2 0 1d00000000000001 305 310 320 330
    Prof Mapper Call Info 0 1d00000000000001 2 322 328
    Prof Inst Timeline 8000000000900001 4000000000000000 1e00000000000000 64 2 130 140 990
    Prof Fill Info 4 64 150 160 170 180 8000000000500001
    Prof Fill Inst Info 1e00000000000000 1 8000000000900001 8000000000500001
    Prof Copy Info 6 64 150 190 200 210 8000000000600001
    Prof Partition Timeline 8 9 150 220 230 240
    Prof Task Info 3 1 1 1d00000000000001 150 910 920 980`,
);

/** Of the same run as TEXT_LOG. */
const SPY_LOG = printed(
    'legion_spy',
    `Legion Spy Detailed Logging
    Processor 1d00000000000001 2
    Top Task 1 1 2 main
    Operation Events 2 0 8000000000200001
    Fill Operation 2 4 1
    Fill Events 4 1 1 1 0 8000000000500001 4
    Copy Operation 2 6 0 3 0 0
    Copy Events 6 1 1 2 8000000000500001 8000000000600001
    Dependent Partition Operation 2 8 1 0 5
    Deppart Events 8 1 8000000000600001 8000000000700001 9
    Event Event 8000000000700001 8000000000800001
    Individual Task 2 1 3 0 main
    Operation Events 3 8000000000800001 8000000000300001`,
);

const CALLBACKS = `implicit_task task_data=1 endpoint=begin flags=initial
    parallel_begin parallel_data=1 codeptr_ra=0x10
    implicit_task parallel_data=1 task_data=2 endpoint=begin flags=implicit
    work endpoint=begin work_type=single_executor
    mutex_acquired kind=critical wait_id=1
    mutex_released kind=critical wait_id=1
    task_create new_task_data=3 flags=explicit_untied
    dependences task_data=3 variable_0=0x20 type_0=inout
    task_create new_task_data=4 flags=target_undeferred
    dependences task_data=4 variable_0=0x20 type_0=in
    sync_region_wait endpoint=begin kind=taskwait
    task_schedule prior_task_data=2 prior_status=switch next_task_data=3
    task_schedule prior_task_data=3 prior_status=detach next_task_data=4
    target_emi endpoint=begin kind=target device_num=0
    target_data_op_emi optype=transfer_to_device bytes=8
    target_submit_emi endpoint=beginend
    target_emi endpoint=end kind=target
    task_schedule prior_task_data=3 prior_status=late_fulfill
    task_schedule prior_task_data=4 prior_status=complete next_task_data=2
    sync_region_wait endpoint=end kind=taskwait
    sync_region_wait endpoint=begin kind=barrier_implicit
    parallel_end parallel_data=1`
    .split('\n')
    .map((line) => line.trim().split(' '));

/** The callbacks as a log, with `head` to begin each line. */
function callbackLog(head) {
    const fieldsOf = (fields) => fields.join(' | ').replaceAll('=', ' = ');
    const lines = CALLBACKS.map(([name, ...fields], i) => `${head(name, i)} ${fieldsOf(fields)}\n`);
    return Buffer.from(lines.join(''));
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
        recordingSeed(),
        ...chromeSeeds(),
        TEXT_LOG,
        callbackLog((name, i) => `[${name}_cb] tid = 1 | time_ns = ${100 + 10 * i} |`),
        callbackLog((name) => `[0][callback_${name}]`),
        together(TEXT_LOG, SPY_LOG),
        unpacked(path.join(sample('ranges'), 'prof_0.gz')),
    ];
}
