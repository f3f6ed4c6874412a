// Keeps a server on loopback busy with ordinary, slow and vanishing clients, and watches it.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { waitFor } from './critline.js';
import { sample, tempFolder } from './paths.js';
import { openFiles, startServer } from './server.js';

const CLIENTS = 32;
const ROUNDS = 5;
const SLACK_KIB = 2048;

/** The server keeps this many idle readers of a profile, once as many have been needed at once. */
const MAX_READERS = 16;
const OWN_FILES = 2; // that the profile itself holds open

async function addressesOf(server) {
    const { tracks } = await server.profile('/tracks?node=0');
    const routes = [
        ...['', '/tracks', '/machine', '/memories', '/passes', '/work', '/statistics'],
        ...['/critical-path', '/search?q=a', '/statistics?start_ns=1000', '/traffic'],
        ...tracks.slice(0, 4).map(({ id }) => `/segments?track=${id}&pixels=500`),
        ...['/segments?track=none', '/nothing'],
    ];
    const profile = `/api/v1/profiles/${server.profiles[0].id}`;
    return ['/', '/main.js', '/health', ...routes.map((route) => profile + route)];
}

/** Runs `act` on a connection of its own, and cuts it afterwards. */
async function withSocket(server, act) {
    const socket = net.connect(new URL(server.origin).port, '127.0.0.1');
    socket.on('error', () => {}); // the server is free to hang up
    await new Promise((resolve) => socket.once('connect', resolve).once('close', resolve));
    await act(socket);
    socket.destroy();
}

const head = (address, more = '') => `GET ${address} HTTP/1.1\r\nHost: localhost\r\n${more}\r\n`;

async function trickle(socket, text) {
    for (const letter of text.slice(0, 10)) {
        socket.write(letter);
        await sleep(50);
    }
}

const ODD_CLIENTS = [
    (socket, address) => trickle(socket, head(address)),
    (socket, address) => {
        socket.write(head(address, 'Content-Length: 1000\r\n'));
        return trickle(socket, 'half a body');
    },
    (socket, address) => {
        socket.write(head(address).repeat(3)); // and reads none of it
        return sleep(500);
    },
    (socket, address) => new Promise((resolve) => socket.write(head(address), resolve)),
];

async function ask(url, agent) {
    const headers = { 'Accept-Encoding': 'gzip' };
    const [response] = await once(http.get(url, { agent, headers }), 'response');
    await response.toArray();
    return response;
}

/** A quarter of the clients are odd. The others ask on a connection that they keep. */
async function runClient(server, addresses, { client, until, pauseMs }) {
    const agent = new http.Agent({ keepAlive: true });
    for (let turn = client; Date.now() < until; turn++) {
        const address = addresses[turn % addresses.length];
        if (client % 4 === 0) {
            const act = ODD_CLIENTS[(client / 4) % ODD_CLIENTS.length];
            await withSocket(server, (socket) => act(socket, address));
        } else {
            const response = await ask(server.origin + address, agent);
            assert.ok(response.statusCode < 500, `${address}: ${response.statusCode}`);
        }
        await sleep(pauseMs);
    }
    agent.destroy();
}

async function measureAtRest(server) {
    const sockets = () => openFiles(server).filter((file) => file.startsWith('socket:')).length;
    await waitFor('the connections to close', () => sockets() <= server.ownSockets, 50);
    const files = openFiles(server);
    const readers = files.filter((file) => file.startsWith(server.cacheDir)).length;
    const status = fs.readFileSync(`/proc/${server.child.pid}/status`, 'utf8');
    return {
        readers,
        descriptors: files.length - readers,
        kib: Number(/RssAnon:\s*(\d+)/.exec(status)[1]),
    };
}

function countStatuses(log) {
    const counts = {};
    for (const line of fs.readFileSync(log, 'utf8').trim().split('\n')) {
        const { status, completed } = JSON.parse(line);
        // 503 is how the server gives up the slow request of a client that has left.
        const key = status === 503 || (!completed && status < 500) ? 'abandoned' : status;
        counts[key] = (counts[key] ?? 0) + 1;
    }
    return counts;
}

/**
 * Soaks for `seconds` in all, in rounds with a measurement after each, and returns the figures.
 * The first round fills the caches. Memory is judged only if `judgeMemory`: sanitizers keep their own.
 */
export async function soak({ seconds, pauseMs, judgeMemory, rounds = ROUNDS }) {
    const log = path.join(tempFolder(), 'access.log');
    const flags = ['--access-log', log];
    const server = await startServer(sample('ranges'), { flags });
    const rests = [];
    try {
        // Beside the listener, Node gives a child sockets for its three streams.
        server.ownSockets = 4;
        const addresses = await addressesOf(server);
        for (let round = 0; round < rounds; round++) {
            const until = Date.now() + (seconds * 1000) / rounds;
            const start = (_, client) => runClient(server, addresses, { client, until, pauseMs });
            await Promise.all(Array.from({ length: CLIENTS }, start));
            rests.push(await measureAtRest(server));
        }
    } finally {
        await server.stop();
        process.stderr.write(server.stderr);
    }
    const figures = { statuses: countStatuses(log), rests };
    const told = JSON.stringify(figures);
    assert.equal(server.ended.status, 0, server.stderr);
    assert.ok(figures.statuses[200] > CLIENTS, told);
    assert.ok(!Object.keys(figures.statuses).some((status) => status >= 500), told);
    assert.ok(rests.at(-1).descriptors <= rests[0].descriptors, `descriptors grew: ${told}`);
    assert.ok(rests.at(-1).readers <= MAX_READERS + OWN_FILES, `readers leak: ${told}`);
    const settled = rests[Math.floor((rounds - 1) / 2)];
    assert.ok(!judgeMemory || rests.at(-1).kib <= settled.kib + SLACK_KIB, `memory grew: ${told}`);
    return figures;
}
