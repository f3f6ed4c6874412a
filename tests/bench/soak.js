// Usage: node tests/bench/soak.js [SECONDS]
// The long soak: ten minutes unless told otherwise. It prints its figures, or fails with them.
import { soak } from '../support/soak.js';

const seconds = Number(process.argv[2] ?? 600);
if (!(seconds >= 1 && seconds <= 86_400)) {
    console.error('SECONDS must be from 1 to 86400');
    process.exit(2);
}
console.log(JSON.stringify(await soak({ seconds, pauseMs: 400, judgeMemory: true, rounds: 10 })));
