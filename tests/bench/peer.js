// Runs and measures `legion_prof serve`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

import { decodeBodies } from '../support/cbor.js';
import { findProgram } from '../support/paths.js';
import { freePort } from '../support/site.js';
import { httpClient, now, peakMemory, timed } from './measure.js';

export const peerProgram = findProgram('legion_prof');

const DEADLINE_SECONDS = 1800;

/** The value in a body that the peer sent. Needs `zstd`. */
export function decodeAnswer(input) {
    const [answer] = decodeBodies([input]);
    return answer.Ok ?? answer;
}

/** What the peer's viewer asks for to draw all lanes and plots of the first node, zoomed out. */
function screenPaths(compressedInfo) {
    const { entry_info, interval } = decodeAnswer(compressedInfo);
    const nodes = entry_info.Panel.slots;
    const node = nodes.findIndex(({ Panel }) => Panel.short_name !== 'all');
    const tile = `${interval.start}_${interval.stop}?full=false`;
    return nodes[node].Panel.slots.flatMap(({ Panel }, kind) => [
        ...(Panel.summary ? [`/summary_tile/${node}_${kind}_-1/${tile}`] : []),
        ...Panel.slots.map((_, slot) => `/slot_tile/${node}_${kind}_${slot}/${tile}`),
    ]);
}

/**
 * Serves logs while `use({get, info, seconds, pid})` runs, and returns what that does. `info` is the
 * packed answer to /info, which took `seconds` to come. Gives undefined if none does.
 */
export async function withPeer(logs, use) {
    const port = await freePort();
    const get = httpClient(`http://127.0.0.1:${port}`);
    const began = now();
    const args = ['serve', '--host', '127.0.0.1', '--port', String(port), ...logs];
    const child = spawn(peerProgram, args, { stdio: 'ignore' });
    const closed = once(child, 'close');
    const kill = () => child.kill('SIGKILL');
    process.on('exit', kill);
    try {
        let info;
        while (!(info = await get('/info').catch(() => sleep(20)))) {
            const ended = child.exitCode ?? child.signalCode;
            if (ended !== null || now() - began > DEADLINE_SECONDS) {
                console.error(`legion_prof did not answer (${ended ?? 'too slow'})`);
                return undefined;
            }
        }
        return await use({ get, info, seconds: now() - began, pid: child.pid });
    } finally {
        kill();
        await closed;
        process.off('exit', kill);
    }
}

/** `{seconds, memory}` until /info answers, and `screenSeconds` if `zstd` is there to read it. */
export async function measurePeer(logs) {
    const measured = await withPeer(logs, async ({ get, info, seconds, pid }) => {
        const result = { seconds, memory: peakMemory(pid) };
        if (findProgram('zstd')) {
            const paths = screenPaths(info);
            result.screenSeconds = await timed(() => Promise.all(paths.map(get)));
        }
        return result;
    });
    return measured ?? {};
}
