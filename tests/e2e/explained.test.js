// What real logs explain: their stalls, and the stretches in which they are blind.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';

import { answer, assertSoundPath, report } from '../support/answers.js';
import { importRun, query } from '../support/critline.js';
import { needsShared, readTable, sample, shared } from '../support/paths.js';

const MS = 1_000_000;
const real = (name) => importRun(path.join(shared, 'traces', name));
const findingOf = ({ findings }, wanted) => findings.find(({ code }) => code === wanted);
const millisecondsOf = ({ start_ns, stop_ns }) => Math.round((stop_ns - start_ns) / MS);
const shareOf = ({ explained_ns, path_ns }) => explained_ns / path_ns;

test('the time before the partitioning of chain is a stall, and says what is known', () => {
    const profile = importRun(sample('chain'));
    const found = answer('report', profile);
    const [stall] = found.findings;
    assert.deepEqual([stall.code, millisecondsOf(stall.link)], ['stall', 471]);
    assert.match(stall.notes[0].text, /after color .*\(meta_task 196\).*node 0 was silent/);
    assert.equal(findingOf(found, 'partitioning'), undefined);
    assert.equal(found.unexplained[0].ns, stall.cost_ns);
    assert.equal(found.path_ns + found.tail_ns, found.duration_ns);
    assert.match(report(['report', profile]).stdout, /took 1\.69 s.*last 15\.3 ms.*1\.67 s long/s);
});

const STALLS = {
    'legion/circuit-2node': 474,
    'legion/ghost-barriers': 770,
    'legion/large': 600,
    'legion/prealm': 377,
};

for (const [name, length] of Object.entries(STALLS)) {
    test(`${name} has a stall of ${length} ms, which is not the runtime's`, needsShared, () => {
        const profile = real(name);
        const found = answer('report', profile);
        assert.equal(millisecondsOf(findingOf(found, 'stall').link), length);
        assert.ok(found.explained_ns <= found.path_ns - (length - 1) * MS);
        assert.equal(findingOf(found, 'partitioning'), undefined);
        const { start_ns, stop_ns } = findingOf(found, 'stall').link;
        const during = answer('path', profile, `--start=${start_ns}ns`, `--stop=${stop_ns}ns`);
        assert.deepEqual(
            during.by_name.map(({ name }) => name),
            ['stall'],
        );
    });
}

test('a build with no flows is blind, and says what it may have waited for', needsShared, () => {
    const profile = real('chrome/bazel-remote.json.gz');
    const found = answer('report', profile);
    const [blind] = found.findings;
    assert.ok(shareOf(found) < 0.1);
    assert.deepEqual([blind.code, blind.group], ['blind_stretch', 'blind_spot']);
    assert.match(blind.advice, /flow events/);
    assert.match(blind.notes[0].text, /^Meanwhile.*Linking/);
    assert.match(blind.notes[1].text, /^A guess: .* 300 s.*Processing and signing ios_framework/);
    assert.match(report(['report', profile]).stdout, /Parallel Evaluator evaluation.*\[a guess\]/);
    assertSoundPath(answer('path', profile));
    assert.match(
        report(['why', profile, '280']).stdout,
        /blind before.*\n.* 280 --at 467037281000ns/,
    );
    const listed = answer('query', profile, 'SELECT count(*) FROM unlinked_tracks').rows[0][0];
    assert.match(blind.title, new RegExp(`for ${listed} other threads`));
    assert.ok(listed > 80 && listed < query(profile, 'SELECT id FROM tracks').length);
});

test('a run without event records says what ended before it resumed', needsShared, () => {
    const found = answer('report', real('legion-public/flexflow-v1006-gpu'));
    assert.ok(shareOf(found) < 0.1);
    assert.match(findingOf(found, 'unexplained_time').notes[0].text, /last work to end.*guess/);
    assert.match(findingOf(found, 'blind_stretch').advice, /event records/);
});

test('the Legion runs with a planted cause are explained after their start-up', needsShared, () => {
    const cases = readTable(path.join(shared, 'traces/cases/expected.tsv'));
    for (const row of cases.filter((each) => !each.case.startsWith('ddp'))) {
        const profile = real(`cases/${row.case}`);
        const { stop_ns } = answer('path', profile);
        const loop = answer('path', profile, `--start=${stop_ns - row.iterations * row.mean_ns}ns`);
        assert.ok(loop.explained_share > 0.9, `${row.case}: ${loop.explained_share}`);
    }
});
