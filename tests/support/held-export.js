// Makes exports of a profile last for as long as a test needs.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';

/** Takes the lock of a pass that they have to run. The function that it gives lets go of that. */
export async function holdExports(t, profile) {
    const results = `${profile}.results`;
    fs.mkdirSync(results, { recursive: true });
    fs.rmSync(`${results}/statistics.db`, { force: true });
    const holder = spawn('flock', [`${results}/.statistics.lock`, 'cat']);
    const release = () => void holder.stdin.end();
    t.after(release);
    holder.stdin.write('held\n');
    await once(holder.stdout, 'data');
    return release;
}
