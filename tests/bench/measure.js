// Clocks, memory readings and a light HTTP client. Times are seconds and sizes are bytes.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import http from 'node:http';

/** As many as a browser opens to one host. */
const CONNECTIONS = 6;

export const now = () => performance.now() / 1000;

export async function timed(work) {
    const began = now();
    await work();
    return now() - began;
}

/** The most that a running process has held in memory so far. */
export function peakMemory(pid) {
    const status = fs.readFileSync(`/proc/${pid}/status`, 'utf8');
    return 1024 * Number(status.match(/^VmHWM:\s*(\d+)/m)[1]);
}

/** Runs a command under GNU time: `{seconds, memory}`, or `{status, stderr}` if it fails. */
export function measureCommand(command) {
    const began = now();
    const { error, status, stderr } = spawnSync('time', ['-f', '\n%M', ...command], {
        encoding: 'utf8',
        stdio: ['ignore', 'ignore', 'pipe'],
    });
    const seconds = now() - began;
    if (error) throw new Error(`cannot run GNU time (Debian's package "time"): ${error.message}`);
    if (status !== 0) return { status, stderr };
    return { seconds, memory: 1024 * Number(stderr.trim().split('\n').at(-1)) };
}

/** Repeats a measurement, and keeps the median of each of its numbers. */
export async function medianOf(repeats, measure) {
    const rounds = [];
    for (let round = 0; round < repeats; round++) rounds.push(await measure());
    const median = (key) => rounds.map((round) => round[key]).sort((a, b) => a - b)[repeats >> 1];
    return Object.fromEntries(Object.keys(rounds[0]).map((key) => [key, median(key)]));
}

/** `get(path)` resolves to the body of a 200 answer. `fetch` would cost more than a tile does. */
export function httpClient(origin) {
    const agent = new http.Agent({ keepAlive: true, maxSockets: CONNECTIONS });
    return (path) =>
        new Promise((resolve, reject) => {
            const request = http.get(origin + path, { agent }, (response) => {
                const chunks = [];
                response.on('data', (chunk) => chunks.push(chunk));
                response.on('error', reject);
                response.on('end', () => {
                    const body = Buffer.concat(chunks);
                    if (response.statusCode === 200) resolve(body);
                    else reject(new Error(`${path}: ${response.statusCode} ${body}`));
                });
            });
            request.on('error', reject);
        });
}
