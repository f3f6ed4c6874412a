// The viewer's modules that need no page.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { findOddities } from '../../static/core/data/machine.js';
import { decodeLane, splitSections } from '../../static/core/data/tile-format.js';
import { axisTicks } from '../../static/core/paint/axis.js';
import { chooseBands } from '../../static/core/paint/heat-map.js';
import {
    field,
    isForeign,
    readFragment,
    TEXT,
    writeFragment,
} from '../../static/core/state/fragment.js';
import { CORE_FIELDS, Store } from '../../static/core/state/store.js';
import { Filter } from '../../static/core/timeline/filter.js';
import { formatDuration, formatSpan, formatTime, parseSpan } from '../../static/util/format.js';

const HOUR = 3600e9;
const plain = (text) => text.replaceAll('\u202f', '');

test('times keep every digit, and durations four', () => {
    assert.equal(plain(formatTime(100 * HOUR + 1)), '360000.000000001 s');
    assert.equal(plain(formatTime(-1500)), '-1.500 µs');
    assert.equal(formatTime(0), '0 ns');
    assert.equal(formatDuration(159_945_635), '159.9 ms');
    assert.equal(formatDuration(999), '999 ns');
});

test('typed ranges take units, sums, and what the box itself shows', () => {
    assert.deepEqual(parseSpan('1.5s to 1.6 s'), { start: 1.5e9, stop: 1.6e9 });
    assert.deepEqual(parseSpan('10 - 20 ms'), { start: 10e6, stop: 20e6 });
    assert.deepEqual(parseSpan('2h + 300us'), { start: 2 * HOUR, stop: 2 * HOUR + 300e3 });
    const narrow = { start: 5 * HOUR + 7, stop: 5 * HOUR + 19 };
    assert.deepEqual(parseSpan(formatSpan(narrow)), narrow);
    for (const bad of ['', 'soon', '1 to 2', '2s to 1s', '1s']) assert.equal(parseSpan(bad), null);
});

test('the axis is exact at nanosecond zoom, hours into a run', () => {
    const start = 5 * HOUR + 123_456_781;
    const { base, ticks } = axisTicks({ start, stop: start + 10 }, 1000);
    assert.equal(plain(base), '18000.123456 s');
    assert.deepEqual(
        ticks.map(({ time, label }) => [time - start, label]),
        Array.from({ length: 10 }, (_, i) => [i, `+${781 + i} ns`]),
    );
});

test('a fragment holds the whole state, and a malformed field takes its default', () => {
    const read = (fragment) => readFragment(CORE_FIELDS, fragment);
    const state = {
        ...read(''),
        profile: 'a b&c',
        window: { start: -5, stop: 2 ** 52 },
        selection: 2 ** 40 + 1,
        opened: ['all', '7'],
        pinned: [3, 2],
        filter: 'node 3, #=%',
        rowSize: -1,
    };
    assert.deepEqual(read(writeFragment(CORE_FIELDS, state)), state);
    assert.deepEqual(read('#v=1&t=9,3&sel=x&pin=a,1e99&y=NaN&%'), read(''));
    assert.ok(isForeign('#v=2&sel=5'));
    assert.equal(read('#v=2&sel=5').selection, null);
});

test('a store refuses a field whose key or name is taken', () => {
    assert.equal(new Store([{ mine: field('m', TEXT) }], '#m=1').state.mine, '1');
    for (const fields of [{ mine: field('sel', TEXT) }, { selection: field('m', TEXT) }])
        assert.throws(() => new Store([fields], ''), /declared twice/);
});

test('the filter tells nodes from words', () => {
    const filter = new Filter('Node 8-15 cpu 2 node 3');
    const nodes = [2, 3, 7, 8, 15, 16].filter((node) => filter.keepsNode(node));
    assert.deepEqual(nodes, [3, 8, 15]);
    assert.ok(filter.keeps(null, ['CPU', 'CPU 2']));
    assert.ok(!filter.keeps('host2', ['CPU', 'CPU 12']));
    assert.ok(new Filter('host2').keeps('host2', []));
    assert.ok(new Filter('node ').empty);
});

test('tiles carry numbers beyond 32 bits, and a cut one is refused', () => {
    const vocabulary = { kind: () => 'task', name: (index) => `name ${index}` };
    const twoToThe35 = [128, 128, 128, 128, 128, 1];
    const section = Uint8Array.of(0, 1, 64, 5, ...twoToThe35, 14, 3);
    const [[{ start, stop, id, name }]] = decodeLane(section, 100, 2 ** 32, vocabulary);
    assert.deepEqual([start, stop, id, name], [105, 105 + 2 ** 35, 2 ** 32 + 7, 'name 3']);
    assert.throws(() => decodeLane(section.subarray(0, 6), 0, 0, vocabulary), /cut short/);
    assert.throws(() => splitSections(Uint8Array.of(9, 0).buffer, 1), /cut short/);
});

test('a node that is busy at other times is odd, though its mean is usual', () => {
    const rows = [[1, 0], [1, 0], [0, 1]]; // prettier-ignore
    const nodes = rows.map((values, node) => ({ node, values }));
    const deviations = findOddities({ nodes, values: [0, 0] }).map(({ deviation }) => deviation);
    assert.deepEqual(deviations, [0, 0, 1]);
});

test('a crowded heat map shows the usual nodes as well as the odd ones', () => {
    for (const length of [129, 1024, 5000]) {
        const oddities = Array.from({ length }, (_, i) => ({ deviation: i % 4 === 0 ? 1 : 0 }));
        oddities[101].deviation = 2;
        const bands = chooseBands(oddities);
        assert.equal(new Set(bands).size, 128);
        assert.ok(bands.includes(101));
        assert.ok(bands.filter((i) => oddities[i].deviation === 0).length >= 63);
    }
});
