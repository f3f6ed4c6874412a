// Measures `critline serve`, asking what the browser asks.
import { once } from 'node:events';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

import { start } from '../support/critline.js';
import { tempFolder } from '../support/paths.js';
import { httpClient, now, peakMemory, timed } from './measure.js';

const SCREEN_PIXELS = 2048;
const TILE_PIXELS = 256;
const MAX_LANES = 512;
const PLACES = [0.1, 0.3, 0.5, 0.7, 0.9];
const BROWSED_NODES = 20;
const CLIENTS = 32;

async function readyProfile(get) {
    for (;;) {
        const [profile] = JSON.parse(await get('/api/v1/profiles')).profiles;
        if (profile.state === 'ready') return profile;
        if (profile.state === 'failed') throw new Error(profile.error);
        await sleep(10);
    }
}

/** Serves the inputs with an empty cache, and gives `work` a session once the profile is ready. */
async function withDaemon(inputs, work) {
    const cache = tempFolder();
    const began = now();
    const daemon = start(['serve', ...inputs, '--port', '0', '--cache-dir', cache]);
    try {
        await Promise.race([once(daemon.child.stdout, 'data'), daemon.exit]);
        if (daemon.ended) throw new Error(daemon.stderr);
        const { origin } = new URL(daemon.stdout.match(/http:\S+/)[0]);
        const get = httpClient(origin);
        const base = `/api/v1/profiles/${(await readyProfile(get)).id}`;
        const info = JSON.parse(await get(base));
        return await work({ began, origin, get, base, info, pid: daemon.child.pid });
    } finally {
        await daemon.stop();
        fs.rmSync(cache, { recursive: true });
    }
}

const widestLevel = ({ start_ns, stop_ns }) =>
    Math.max(0, Math.ceil(Math.log2((stop_ns - start_ns) / SCREEN_PIXELS)));

/** `paths(level, from, to)` lists the requests for all rows and plots of a node in that time. */
async function nodeTiles({ get, base }, { node, offset_ns }) {
    const { tracks } = JSON.parse(await get(`${base}/tracks?node=${node}`));
    const lanes = tracks.flatMap(({ id, rows }) =>
        Array.from({ length: rows }, (_, row) => `${id}.${row}`),
    );
    const plots = tracks.filter(({ kind, plot }) => plot && kind === 'group').map(({ id }) => id);
    const queries = [`lanes=${lanes.splice(0, MAX_LANES)}&plots=${plots}`];
    while (lanes.length) queries.push(`lanes=${lanes.splice(0, MAX_LANES)}`);

    return (level, from, to = from) => {
        const indexAt = (time) => Math.floor((time - offset_ns) / TILE_PIXELS / 2 ** level);
        const paths = [];
        for (let index = indexAt(from); index <= indexAt(to); index++) {
            paths.push(...queries.map((query) => `${base}/tiles/${level}/${index}?${query}`));
        }
        return paths;
    };
}

/** Loads the first node zoomed out, and returns the time that its tiles took. */
async function firstScreen(session) {
    const { get, base, info } = session;
    const paths = await nodeTiles(session, info.nodes[0]);
    const tiles = paths(widestLevel(info), info.start_ns, info.stop_ns - 1);
    const tileSeconds = await timed(() => Promise.all(tiles.map(get)));
    const overview = info.nodes.length > 1 ? info.groups : [];
    await Promise.all([
        get(`${base}/names?node=${info.nodes[0].node}&block=0`),
        ...overview.map((group) =>
            get(`${base}/utilization?group=${encodeURIComponent(group)}&bins=${TILE_PIXELS}`),
        ),
    ]);
    return tileSeconds;
}

/** The requests of a zoom from the whole run down to nanoseconds, at several places. */
async function zoomPaths(session, node) {
    const { start_ns, stop_ns } = session.info;
    const paths = await nodeTiles(session, node);
    const levels = Array.from({ length: widestLevel(session.info) + 1 }, (_, level) => level);
    const times = PLACES.map((place) => Math.floor(start_ns + place * (stop_ns - start_ns)));
    return [...new Set(levels.flatMap((level) => times.flatMap((time) => paths(level, time))))];
}

/** From starting the daemon on logs or a profile until it has served the first screen. */
export const measureStart = (inputs) =>
    withDaemon(inputs, async (session) => {
        const screenSeconds = await firstScreen(session);
        return { seconds: now() - session.began, memory: peakMemory(session.pid), screenSeconds };
    });

/** The slowest tile of the first node. Each counts with its best time from three new daemons. */
export async function measureWorstTile(profile) {
    const best = new Map();
    for (let round = 0; round < 3; round++) {
        await withDaemon([profile], async (session) => {
            const paths = await zoomPaths(session, session.info.nodes[0]);
            for (const [index, path] of paths.entries()) {
                const seconds = await timed(() => session.get(path));
                best.set(index, Math.min(seconds, best.get(index) ?? Infinity));
            }
        });
    }
    return Math.max(...best.values());
}

/** The daemon's peak memory while many clients zoom through its nodes at once. */
export const measureBrowsing = (profile) =>
    withDaemon([profile], async (session) => {
        await firstScreen(session);
        const nodes = session.info.nodes.slice(0, BROWSED_NODES);
        const clients = Array.from({ length: CLIENTS }, async (_, client) => {
            const get = httpClient(session.origin);
            for (const path of await zoomPaths(session, nodes[client % nodes.length])) {
                await get(path);
            }
        });
        await Promise.all(clients);
        return peakMemory(session.pid);
    });
