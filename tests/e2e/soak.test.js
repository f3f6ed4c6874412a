// A short soak. tests/bench/soak.js is the long one, which judges memory too.
import { test } from 'node:test';

import { soak } from '../support/soak.js';

test('32 clients, some slow and some vanishing, cause no 5xx and leave nothing open', () =>
    soak({ seconds: 3, pauseMs: 50, judgeMemory: false, rounds: 2 }));
