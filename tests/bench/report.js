// Prints what was measured, and then the targets that those figures decide.

const MIB = 2 ** 20;

const known = (value) => Number.isFinite(value);
const digits = (value) => (value >= 100 ? value.toFixed(0) : value.toPrecision(3));
const format = (unit, scale) => (value) => (known(value) ? digits(value * scale) + unit : '-');
const size = format(' MiB', 1 / MIB);
const ratio = format('×', 1);
const time = (seconds) => (seconds < 1 ? format(' ms', 1000) : format(' s', 1))(seconds);

const FIGURES = [
    ['Unpacked logs', size, (r) => r.unpackedBytes],
    ['Profile', size, (r) => r.profileBytes],
    ['`gzip -t`', time, (r) => r.gzip.seconds],
    ['Floor: inflate and SQL inserts', time, (r) => r.floor.seconds],
    ['Peer until /info', time, (r) => r.peer.seconds],
    ['Peer memory', size, (r) => r.peer.memory],
    ['Peer, one node zoomed out', time, (r) => r.peer.screenSeconds],
    ['Logs to first screen', time, (r) => r.fromLogs.seconds],
    ['Logs to first screen, memory', size, (r) => r.fromLogs.memory],
    ['Import', time, (r) => r.import.seconds],
    ['Import memory', size, (r) => r.import.memory],
    ['`path`', time, (r) => r.path.seconds],
    ['`path` memory', size, (r) => r.path.memory],
    ['`iterations`', time, (r) => r.iterations.seconds],
    ['`report`, after those two', time, (r) => r.report.seconds],
    ['`report` memory', size, (r) => r.report.memory],
    ['`slack`', time, (r) => r.slack.seconds],
    ['`slack` memory', size, (r) => r.slack.memory],
    ['`what-if`', time, (r) => r.whatIf.seconds],
    ['`what-if` memory', size, (r) => r.whatIf.memory],
    ['Profile to first screen', time, (r) => r.fromProfile.seconds],
    ['One node zoomed out', time, (r) => r.fromProfile.screenSeconds],
    ['Worst tile', time, (r) => r.worstTileSeconds],
    ['Daemon memory, 32 clients', size, (r) => r.browsingMemory],
];

/** `value` takes one input's results and those of `large`. */
const TARGETS = [
    {
        measure: 'Logs to first screen, speed against the peer',
        inputs: ['large'],
        atLeast: 3,
        value: (r) => r.peer.seconds / r.fromLogs.seconds,
    },
    {
        measure: "Logs to first screen, share of the peer's memory",
        inputs: ['large'],
        atMost: 0.5,
        value: (r) => r.fromLogs.memory / r.peer.memory,
    },
    {
        measure: 'Import, speed against the peer',
        inputs: ['large', 'wide', 'long'],
        atLeast: 4,
        value: (r) => r.peer.seconds / r.import.seconds,
    },
    {
        measure: "Import, share of the peer's memory",
        inputs: ['large'],
        atMost: 0.25,
        value: (r) => r.import.memory / r.peer.memory,
    },
    {
        measure: 'Peak memory of import, `path` and `slack`',
        inputs: ['wide', 'long'],
        atMost: 1024 * MIB,
        show: size,
        value: (r) => Math.max(r.import.memory, r.path.memory, r.slack.memory),
    },
    {
        measure: 'Import time per record, against large',
        inputs: ['wide', 'long'],
        atMost: 1.25,
        value: (r, large) => r.import.seconds / r.scale / large?.import.seconds,
    },
    {
        measure: "Profile to first screen, speed against the peer's start",
        inputs: ['wide'],
        atLeast: 500,
        value: (r) => r.peer.seconds / r.fromProfile.seconds,
    },
    {
        measure: 'One node zoomed out, speed against the peer',
        inputs: ['large', 'wide', 'long'],
        atLeast: 20,
        value: (r) => r.peer.screenSeconds / r.fromProfile.screenSeconds,
    },
    {
        measure: 'Worst tile, against large',
        inputs: ['long'],
        atMost: 2,
        value: (r, large) => r.worstTileSeconds / large?.worstTileSeconds,
    },
    {
        measure: 'Daemon memory while browsing',
        inputs: ['wide'],
        atMost: 200e6,
        show: size,
        value: (r) => r.browsingMemory,
    },
    {
        measure: 'Profile size against the unpacked logs',
        inputs: ['large', 'wide', 'long', 'many', 'ring'],
        atMost: 1.5,
        value: (r) => r.profileBytes / r.unpackedBytes,
    },
    {
        measure: '`path`, time against the import',
        inputs: ['large'],
        atMost: 1,
        value: (r) => r.path.seconds / r.import.seconds,
    },
    {
        measure: '`iterations` and `report`, time against the import',
        inputs: ['large', 'long'],
        atMost: 1,
        value: (r) => (r.iterations.seconds + r.report.seconds) / r.import.seconds,
    },
    {
        measure: 'Script time of a frame, 95th percentile',
        inputs: ['wide'],
        atMost: 0.008,
        show: time,
        value: (r) => r.frameSeconds,
    },
    {
        measure: "Totals are exact multiples of the original's",
        inputs: ['wide', 'long', 'many'],
        atLeast: 1,
        show: (value) => (value ? 'yes' : 'no'),
        value: (r) => Number(r.exactTotals),
    },
];

export function printTable(heading, ...rows) {
    const widths = heading.map((_, i) => Math.max(...[heading, ...rows].map((r) => r[i].length)));
    const line = (cells) => `| ${cells.map((cell, i) => cell.padEnd(widths[i])).join(' | ')} |`;
    const rule = widths.map((width) => '-'.repeat(width));
    console.log(`\n${[heading, rule, ...rows].map(line).join('\n')}`);
}

function targetRows({ measure, inputs, atLeast, atMost, show = ratio, value }, results) {
    return inputs
        .filter((name) => name in results)
        .map((name) => {
            const found = value(results[name], results.large);
            const met = atLeast ? found >= atLeast : found <= atMost;
            const bound = show(atLeast ?? atMost);
            const goal = /^\d/.test(bound) ? `${atLeast ? '≥' : '≤'} ${bound}` : bound;
            const verdict = !known(found) ? 'not measured' : met ? 'met' : 'SHORT';
            return [measure, results[name].title, show(found), goal, verdict];
        });
}

/** `results` has an entry for each input that was run. */
export function printReport(results) {
    const runs = Object.values(results);
    printTable(
        ['Figure', ...runs.map(({ title }) => title)],
        ...FIGURES.map(([name, show, pick]) => [name, ...runs.map((run) => show(pick(run)))]),
    );
    printTable(
        ['Measure', 'Input', 'Found', 'Target', 'Verdict'],
        ...TARGETS.flatMap((target) => targetRows(target, results)),
    );
}
