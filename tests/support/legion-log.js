// Writes Legion Prof binary logs (release 25.06) for what no real sample holds.
// Times and small ids are numbers; processor, memory and event ids are BigInts.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';

const TIMES = 'create:time ready:time start:time stop:time';
const EVENTS = 'creator:u64 critical:u64 fevent:u64';
const TASK = 'op_id:op task_id:task variant_id:variant';
const WAIT = 'wait_start:time wait_ready:time wait_end:time wait_event:u64';
const CALL = 'start:time stop:time proc_id:proc fevent:u64';
const JOIN = 'result:u64 fevent:u64 performed:time pre0:u64 pre1:u64 pre2:u64 pre3:u64';
const TRIGGER = 'result:u64 fevent:u64 precondition:u64 performed:time';
const CONFIG = `debug spy gc inorder safe_mapper safe_runtime safe_ctrlrepl part_checks
    bounds_checks resilient`.replace(/\w+/g, '$&:bool');

/** Each record's fields in Legion's order, as `name:type`. */
const RECORDS = {
    MachineDesc: 'node_id:u32 num_nodes:u32 version:u32 hostname:text host_id:u64 process_id:u32',
    ZeroTime: 'zero_time:i64',
    MaxDimDesc: 'max_dim:maxdim',
    RuntimeConfig: CONFIG,
    ProcDesc: 'proc_id:proc kind:procKind uuid_size:uuidSize cuda_device_uuid:uuid',
    MemDesc: 'mem_id:mem kind:memKind capacity:u64',
    MetaDesc: 'kind:u32 message:bool ordered_vc:bool name:text',
    OpDesc: 'kind:u32 name:text',
    RuntimeCallDesc: 'kind:u32 name:text',
    TaskKind: 'task_id:task name:text overwrite:bool',
    TaskVariant: 'task_id:task variant_id:variant name:text',
    Provenance: 'provenance:u64 prov:text',
    BacktraceDesc: 'backtrace_id:u64 backtrace:text',
    OperationInstance: 'op_id:op parent_id:op kind:u32 provenance:u64',
    TaskInfo: `${TASK} proc_id:proc ${TIMES} ${EVENTS}`,
    GPUTaskInfo: `${TASK} proc_id:proc ${TIMES} gpu_start:time gpu_stop:time ${EVENTS}`,
    TaskWaitInfo: `${TASK} ${WAIT}`,
    MetaInfo: `op_id:op lg_id:u32 proc_id:proc ${TIMES} ${EVENTS}`,
    MessageInfo: `op_id:op lg_id:u32 proc_id:proc spawn:time ${TIMES} ${EVENTS}`,
    EventWaitInfo: 'proc_id:proc fevent:u64 wait_event:u64 backtrace_id:u64',
    RuntimeCallInfo: `kind:callKind ${CALL}`,
    ApplicationCallInfo: `provenance:u64 ${CALL}`,
    CopyInfo: `op_id:op size:u64 ${TIMES} ${EVENTS} collective:u32`,
    CopyInstInfo: `src:mem dst:mem src_fid:u32 dst_fid:u32 src_inst:u64 dst_inst:u64 fevent:u64
        num_hops:u32 indirect:bool`,
    FillInfo: `op_id:op size:u64 ${TIMES} ${EVENTS}`,
    FillInstInfo: 'dst:mem fid:u32 dst_inst:u64 fevent:u64',
    InstTimelineInfo: `inst_uid:u64 inst_id:inst mem_id:mem size:u64 op_id:op create:time
        ready:time destroy:time creator:u64`,
    ProfTaskInfo:
        'proc_id:proc op_id:op start:time stop:time creator:u64 fevent:u64 completion:bool',
    EventMergerInfo: JOIN,
    CompletionQueueInfo: JOIN,
    EventTriggerInfo: TRIGGER,
    BarrierArrivalInfo: TRIGGER,
};

/** What the preamble calls each type, and its declared size. */
const TYPES = {
    bool: ['bool', 1],
    u32: ['unsigned', 4],
    u64: ['unsigned long long', 8],
    typeless: ['', 8],
    i32: ['int', 4],
    unwritten: ['unsigned long long', 8],
    i64: ['long long', 8],
    time: ['timestamp_t', 8],
    text: ['string', -1],
    op: ['UniqueID', 8],
    task: ['TaskID', 4],
    variant: ['VariantID', 4],
    proc: ['ProcID', 8],
    mem: ['MemID', 8],
    inst: ['InstID', 8],
    procKind: ['ProcKind', 4],
    memKind: ['MemKind', 4],
    callKind: ['RuntimeCallKind', 4],
    maxdim: ['maxdim', 4],
    uuidSize: ['uuid_size', 4],
    uuid: ['uuid', 1],
};

const PROCESSOR_KINDS = { GPU: 1, CPU: 2, Utility: 3, IO: 4 };
const MEMORY_KINDS = { System: 2, Registered: 3, ZeroCopy: 5, Framebuffer: 6 };
const UUID_SIZE = 16;
const NO_PARENT = -1;

/** A function that gives the same numbers in [0, 1) for the same seed. */
export function seededRandom(seed) {
    let state = BigInt(seed);
    return () => {
        state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
        return Number(state >> 11n) / 2 ** 53;
    };
}

function shuffled(items, random) {
    const keyed = items.map((item) => [random(), item]);
    return keyed.sort(([a], [b]) => a - b).map(([, item]) => item);
}

/** With a seed, ids and fields are shuffled and records gain a field, as in some other release. */
function makeLayouts(records, seed) {
    const random = seededRandom(seed ?? 0);
    const names = seed ? shuffled(Object.keys(records), random) : Object.keys(records);
    return new Map(
        names.map((name, index) => {
            let fields = records[name].split(/\s+/).map((field) => field.split(':'));
            if (seed) {
                const uuid = fields.filter(([, type]) => type === 'uuid');
                const others = fields.filter(([, type]) => type !== 'uuid');
                fields = [...shuffled([...others, ['added_later', 'u32']], random), ...uuid];
            }
            return [name, { id: seed ? index * 3 + 2 : index + 1, fields }];
        }),
    );
}

function encode(type, value) {
    if (type === 'text') return Buffer.concat([Buffer.from(value ?? ''), Buffer.alloc(1)]);
    if (type === 'uuid') return Buffer.alloc(UUID_SIZE);
    if (type === 'unwritten') return Buffer.alloc(0);
    const size = TYPES[type][1];
    const bytes = Buffer.allocUnsafe(size);
    if (size === 8) bytes.writeBigUInt64LE(BigInt.asUintN(64, BigInt(value ?? 0)));
    else if (type === 'i32') bytes.writeInt32LE(value ?? 0);
    else bytes.writeUIntLE(Number(value ?? 0), 0, size);
    return bytes;
}

/** An item's four times, where only `start` and `stop` need be given. */
const times = ({ start, stop, ready = start, create = ready }) => ({ create, ready, start, stop });

/** One node's log. The methods that add a timed item return its record's fields. */
export class LegionLog {
    #layouts;
    #chunks = [];
    #counters = new Map();
    #described = new Map();

    /** `records` declares more kinds of record, in the form of RECORDS. `header` follows "v: ". */
    constructor({ node = 0, nodes = 1, seed, records = {}, header = '1.0', version = 1008 } = {}) {
        this.node = node;
        this.#layouts = makeLayouts({ ...RECORDS, ...records }, seed);
        const lines = [...this.#layouts].map(([name, { id, fields }]) => {
            const declared = fields.map(([field, type]) =>
                [field, ...TYPES[type]].filter(Boolean).join(':'),
            );
            return `${name} {id:${id}, ${declared.join(', ')}}\n`;
        });
        this.addBytes(Buffer.from(`FileType: BinaryLegionProf v: ${header}\n${lines.join('')}\n`));
        this.add('MachineDesc', {
            node_id: node,
            num_nodes: nodes,
            version,
            hostname: `host${node}`,
            host_id: node,
        });
        this.add('MaxDimDesc', { max_dim: 3 });
        this.add('RuntimeConfig', {});
        this.add('ZeroTime', { zero_time: 1_750_000_000_000_000_000n });
        this.add('OpDesc', { kind: 0, name: 'Task' });
        this.add('OpDesc', { kind: 1, name: 'Copy' });
    }

    addBytes(bytes) {
        this.#chunks.push(bytes);
    }

    /** Appends any record. Fields that are left out are 0. */
    add(name, values) {
        const { id, fields } = this.#layouts.get(name) ?? assert.fail(`no record ${name}`);
        const encoded = fields.map(([field, type]) => encode(type, values[field]));
        this.addBytes(Buffer.concat([encode('u32', id), ...encoded]));
        return values;
    }

    /** Appends many records that have no text, quickly. `valuesAt(i)` gives numbers or BigInts. */
    addMany(name, count, valuesAt) {
        const { id, fields } = this.#layouts.get(name);
        const size = fields.reduce((sum, [, type]) => sum + TYPES[type][1], 4);
        const bytes = Buffer.alloc(count * size);
        const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
        for (let i = 0, at = 0; i < count; i++) {
            const values = valuesAt(i);
            at = bytes.writeUInt32LE(id, at);
            for (const [field, type] of fields) {
                const [value, width] = [values[field], TYPES[type][1]];
                if (value && width === 8) view.setBigUint64(at, BigInt(value), true);
                else if (value) bytes.writeUIntLE(value, at, width);
                at += width;
            }
        }
        this.addBytes(bytes);
    }

    #next(counter) {
        this.#counters.set(counter, (this.#counters.get(counter) ?? 0) + 1);
        return this.#counters.get(counter);
    }

    /** The number of a name, which `describe` logs on first use. Nodes must use names in one order. */
    #numberOf(family, name, describe) {
        const key = `${family} ${name}`;
        if (!this.#described.has(key)) {
            this.#described.set(key, this.#next(family));
            describe(this.#described.get(key));
        }
        return this.#described.get(key);
    }

    #provenance(prov) {
        return this.#numberOf('provenance', prov, (id) =>
            this.add('Provenance', { provenance: id, prov }),
        );
    }

    #operation(kind, provenance, parent_id = NO_PARENT) {
        const op_id = this.node * 2 ** 32 + this.#next('operation');
        const id = provenance && this.#provenance(provenance);
        this.add('OperationInstance', { op_id, parent_id, kind, provenance: id });
        return op_id;
    }

    /** A new event id, made by this node. */
    event() {
        return (1n << 63n) | (BigInt(this.node) << 47n) | (BigInt(this.#next('event')) << 20n) | 1n;
    }

    processor(kind = 'CPU') {
        const proc_id = (0x1dn << 56n) | (BigInt(this.node) << 40n) | BigInt(this.#next('proc'));
        this.add('ProcDesc', { proc_id, kind: PROCESSOR_KINDS[kind], uuid_size: UUID_SIZE });
        return proc_id;
    }

    memory(kind = 'System', capacity = 2 ** 30) {
        const mem_id = (0x1en << 56n) | (BigInt(this.node) << 40n) | BigInt(this.#next('mem'));
        this.add('MemDesc', { mem_id, kind: MEMORY_KINDS[kind], capacity });
        return mem_id;
    }

    #taskId(name) {
        return this.#numberOf('task', name, (id) => {
            this.add('TaskKind', { task_id: id, name });
            this.add('TaskVariant', { task_id: id, variant_id: 1, name });
        });
    }

    /** The id of a task that is to be logged later, since its children need it first. */
    operation(provenance, parent) {
        return this.#operation(0, provenance, parent);
    }

    /** The id of an index launch. The log must declare MultiTask. */
    indexLaunch(name, provenance, parent) {
        const op_id = this.#operation(0, provenance, parent);
        return this.add('MultiTask', { op_id, task_id: this.#taskId(name) }).op_id;
    }

    /** With `gpu_start` and `gpu_stop` it is a GPU task. `waits` hold the fields of TaskWaitInfo. */
    task(name, proc_id, { waits = [], provenance, parent, ...fields }) {
        const op_id = fields.op_id ?? this.#operation(0, provenance, parent);
        const key = { op_id, task_id: this.#taskId(name), variant_id: 1 };
        const record = 'gpu_start' in fields ? 'GPUTaskInfo' : 'TaskInfo';
        const task = { ...key, proc_id, fevent: this.event(), ...times(fields), ...fields };
        this.add(record, task);
        for (const wait of waits) this.add('TaskWaitInfo', { ...key, ...wait });
        return task;
    }

    /** With `spawn` it is a message. */
    metaTask(name, proc_id, fields) {
        const message = 'spawn' in fields;
        const lg_id = this.#numberOf('meta', name, (kind) =>
            this.add('MetaDesc', { kind, message, name }),
        );
        const item = { lg_id, proc_id, fevent: this.event(), ...times(fields), ...fields };
        return this.add(message ? 'MessageInfo' : 'MetaInfo', item);
    }

    range(name, { proc_id, fevent }, start, stop) {
        const provenance = this.#provenance(name);
        return this.add('ApplicationCallInfo', { provenance, start, stop, proc_id, fevent });
    }

    /** `entries` hold the fields of CopyInstInfo. */
    copy(entries, fields) {
        const copy = {
            op_id: this.#operation(1),
            fevent: this.event(),
            ...times(fields),
            ...fields,
        };
        this.add('CopyInfo', copy);
        for (const entry of entries) this.add('CopyInstInfo', { fevent: copy.fevent, ...entry });
        return copy;
    }

    /** The event that `record` (a merger or a completion queue) makes of up to four others. */
    join(record, { fevent }, performed, [pre0, pre1, pre2, pre3]) {
        return this.add(record, { result: this.event(), fevent, performed, pre0, pre1, pre2, pre3 })
            .result;
    }

    bytes() {
        return Buffer.concat(this.#chunks);
    }

    /** Writes the log into a folder, and returns its path. */
    write(folder, { gzip = true } = {}) {
        const file = path.join(folder, `prof_${this.node}.${gzip ? 'gz' : 'log'}`);
        fs.writeFileSync(file, gzip ? zlib.gzipSync(this.bytes(), { level: 1 }) : this.bytes());
        return file;
    }
}
