// A row for each NAME.c here. `seeds` gives inputs to start from, beside those in regressions/NAME/;
// `runs` is how many inputs the test suite tries, and `maxSize` the largest, if not 64 KiB. A row with
// a `program` runs that file on seeds of its own, so that one format gets all of a run's time.
// The OTF2 library leaks (see leaks.txt), and asks for any size that a file states. So with `usesOtf2`,
// leaks are looked for only at the end, and a huge allocation simply fails.
import { chromeSeeds } from './chrome-seeds.js';
import { containerSeeds } from './container-seeds.js';
import { logSeeds } from './log-seeds.js';
import { nsightSeeds, otf2Seeds, recordedRankSeeds } from './rank-seeds.js';
import { profileSeeds } from './profile-seeds.js';

const QUERIES = [
    'stencil kind:task -node:1',
    'name:/^foo.*[0-9]+$/ duration>1.5ms',
    'provenance:"app.cc:12" size>=4KiB start<2s',
    'kind:copy,fill track:CPU slack=0',
];

const PIPELINES = [
    'a = by_name("f.*", "int") |> on_call_path_to # note\n!instrument(%a - roots, "detail:1-10,100")',
    '[callers(1), %% & (loop_depth(">", 1) | top(2, "loopDepth"))] |> common_caller_partial(0)',
    'coarse(min_call_depth(%%, "<=", 2e0), inclusive_statement_count("<", 5ms, true))',
];
const CALL_GRAPHS = [
    '{"f":{"callees":["g"],"overriddenBy":["_Z1hIiEvT_"],"numStatements":2}}',
    '{"_CG":{"nodes":{"0":{"functionName":"f\\n","callees":{"0":{}},"meta":{"a":{"b":true}}}}},"_MetaCG":{"version":"4.0"}}',
];

export const TARGETS = {
    selection: { seeds: () => [...PIPELINES, ...CALL_GRAPHS], runs: 20_000 },
    import: { seeds: logSeeds, runs: 400 },
    nsight: { program: 'import', seeds: nsightSeeds, runs: 20 },
    otf2: { program: 'import', seeds: otf2Seeds, runs: 20, usesOtf2: true },
    recording: { program: 'import', seeds: recordedRankSeeds, runs: 20 },
    container: { seeds: containerSeeds, runs: 100 },
    profile: { seeds: profileSeeds, runs: 100, maxSize: 1 << 18 },
    chrome: { seeds: chromeSeeds, runs: 1000 },
    filter: { seeds: () => QUERIES, runs: 30_000 },
};
