// A trace laid out as Kineto writes one: operators, launches, kernels and the flows between them.
// No two spans have the same args.
import fs from 'node:fs';

const STEPS_A_WRITE = 1000;
const SPANS_A_STEP = 4;
const OPERATORS = ['addmm', 'mul', 'layer_norm', 'softmax', 'bmm', 'gelu', 'copy_'];

const HEAD = `{
  "schemaVersion": 1,
  "distributedInfo": {"backend": "nccl", "rank": 0, "world_size": 1},
  "baseTimeNanoseconds": 1767189312000000000,
  "traceEvents": [`;

const TAIL = `
  {"name": "process_name", "ph": "M", "pid": 4100, "tid": 0, "args": {"name": "python3"}}
  ]
}
`;

const span = (cat, name, place, ts, dur, args) => `
  {
    "ph": "X", "cat": "${cat}", "name": "${name}", ${place},
    "ts": ${ts}, "dur": ${dur},
    "args": {
      ${args}
    }
  },`;

const flow = (ph, id, place, ts, more = '') => `
  {
    "ph": "${ph}", "id": ${id}, ${place}, "ts": ${ts},
    "cat": "ac2g", "name": "ac2g"${more}
  },`;

function step(n) {
    const at = (offset) => `${1365627862757 + n * 60 + offset}.${100 + (n % 900)}`;
    const name = OPERATORS[n % OPERATORS.length];
    const [cpu, gpu] = ['"pid": 4100, "tid": 4100', '"pid": 0, "tid": 7'];
    const inputs = (id) =>
        `"External id": ${id},"Record function id": 0, "Sequence number": ${n}, "Fwd thread id": 0, "Input type": ["float", "float"], "Input Dims": [[${n % 512}, 1024], [1024, 4096]], "Ev Idx": ${id}`;
    const launch = `"External id": ${2 * n + 2}, "cbid": 211, "correlation": ${n + 1}`;
    const kernel = `void at::native::vectorized_elementwise_kernel<4, at::native::${name}_functor<float>, at::detail::Array<char*, 3> >(int, at::detail::Array<char*, 3>)`;
    const shape = `"External id": ${2 * n + 2}, "queued": 0, "device": 0, "context": 1, "stream": 7, "correlation": ${n + 1}, "registers per thread": 32, "shared memory": 0, "blocks per SM": 9.481482, "warps per SM": 37.925926, "grid": [${n % 4096}, 1, 1], "block": [128, 1, 1], "est. achieved occupancy %": 59`;
    return (
        span('cpu_op', 'aten::linear', cpu, at(0), 50.125, inputs(2 * n + 1)) +
        span('cpu_op', `aten::${name}`, cpu, at(5), 40.25, inputs(2 * n + 2)) +
        span('kernel', kernel, gpu, at(30), 45.5, shape) +
        flow('f', n + 1, gpu, at(30), ', "bp": "e"') +
        span('cuda_runtime', 'cudaLaunchKernel', cpu, at(20), 8.75, launch) +
        flow('s', n + 1, cpu, at(20))
    );
}

/** Writes a trace of at least `bytes`, and returns how many spans it has. */
export function writeKinetoLike(file, bytes) {
    const descriptor = fs.openSync(file, 'w');
    let steps = 0;
    for (let size = fs.writeSync(descriptor, HEAD); size < bytes; steps += STEPS_A_WRITE) {
        const text = Array.from({ length: STEPS_A_WRITE }, (_, i) => step(steps + i)).join('');
        fs.writeFileSync(descriptor, text);
        size += text.length;
    }
    fs.writeFileSync(descriptor, TAIL);
    fs.fsyncSync(descriptor);
    fs.closeSync(descriptor);
    return steps * SPANS_A_STEP;
}
