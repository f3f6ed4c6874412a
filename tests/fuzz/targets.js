// A row for each NAME.c here. `seeds` gives inputs to start from, beside those in regressions/NAME/;
// `runs` is how many inputs the test suite tries.
import { logSeeds } from './log-seeds.js';

const QUERIES = [
    'stencil kind:task -node:1',
    'name:/^foo.*[0-9]+$/ duration>1.5ms',
    'provenance:"app.cc:12" size>=4KiB start<2s',
    'kind:copy,fill track:CPU slack=0',
];

export const TARGETS = {
    import: { seeds: logSeeds, runs: 400 },
    filter: { seeds: () => QUERIES, runs: 30_000 },
};
