// Runs a release's script of commands and requests. README.md describes the scripts.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import zlib from 'node:zlib';

import { start, waitFor } from '../support/critline.js';
import { binary, root, tempFolder } from '../support/paths.js';
import { chosenSystem } from '../support/systems.js';

const REQUEST = /^(GET|HEAD|POST|PUT|PATCH|DELETE) (\S+)(?: -H (\S+?):(.*?))?(?: -d (.*))?$/;

export const releaseFolder = (release) => path.join(root, 'tests/releases', release);

export const releases = () => fs.readdirSync(releaseFolder('')).filter((name) => /^\d/.test(name));

/** The names of a release's scripts, without their ".txt". */
export const scriptsOf = (release) =>
    fs.readdirSync(releaseFolder(release)).flatMap((file) => file.match(/.*(?=\.txt$)/) ?? []);

/** A new folder with the release's inputs, and with all that it stored, unpacked. */
export function unpack(release) {
    const folder = tempFolder();
    for (const part of ['stored', 'inputs'])
        fs.cpSync(path.join(releaseFolder(release), part), folder, { recursive: true });
    for (const name of fs.readdirSync(folder)) {
        const file = path.join(folder, name);
        if (name.endsWith('.tar.gz')) execFileSync('tar', ['xzf', name], { cwd: folder });
        if (name.endsWith('.db.gz'))
            fs.writeFileSync(file.replace(/\.gz$/, ''), zlib.gunzipSync(fs.readFileSync(file)));
    }
    return folder;
}

/** The cases of a line: one for each choice in each of its `{{this;that}}`. */
export function expand(line) {
    const [whole, choices] = line.match(/{{(.*?)}}/) ?? [];
    if (!whole) return [line];
    return choices.split(';').flatMap((choice) => expand(line.replace(whole, () => choice)));
}

/** A script's lines, as `{text, byType}`. A line that is indented continues the one above. */
export function readScript(release, name) {
    return fs
        .readFileSync(path.join(releaseFolder(release), `${name}.txt`), 'utf8')
        .replace(/\n +/g, ' ')
        .split('\n')
        .filter((line) => line && !line.startsWith('#'))
        .map((line) => ({ text: line.replace(/^~ /, ''), byType: line.startsWith('~') }));
}

async function freePort() {
    const probe = net.createServer().listen(0, '127.0.0.1');
    await once(probe, 'listening');
    const { port } = probe.address();
    await once(probe.close(), 'close');
    return `${port}`;
}

/** Answers cases in order, in a folder of its own. An answer is `{status, media, body}`. */
export class Session {
    #folder;
    #server;
    /** For the shell, and for `$name` in a request. */
    #variables;

    /** `source` is the top folder of the source that the program was built from. */
    constructor(release, source = root) {
        this.#folder = unpack(release);
        const programs = tempFolder();
        fs.symlinkSync(binary, path.join(programs, 'critline'));
        this.#variables = {
            PATH: `${programs}:${chosenSystem.PATH ?? process.env.PATH}`,
            SOURCE: source,
        };
    }

    answer(text) {
        if (text.endsWith(' &')) return this.#serve(text.slice(0, -2));
        return REQUEST.test(text) ? this.#request(text) : this.#command(text);
    }

    async stopServer() {
        const server = this.#server;
        this.#server = undefined;
        if (server) assert.equal((await server.stop()).status, 0, server.stderr);
    }

    #shell(text) {
        return start(['-c', text], { program: 'sh', cwd: this.#folder, env: this.#variables });
    }

    async #command(text) {
        const command = this.#shell(text);
        const { status } = await command.exit;
        const media = text.includes('--csv') ? 'text/csv' : '';
        return { status, media, body: Buffer.from(command.stdout), stderr: command.stderr };
    }

    async #serve(text) {
        await this.stopServer();
        this.#variables.port = await freePort();
        const server = (this.#server = this.#shell(`exec env ${text}`));
        const printed = await waitFor('the URL', () => {
            assert.ok(!server.ended, `${text}: ended early\n${server.stderr}`);
            return server.stdout.match(/(https?:\/\/\S+)\s/)?.[1];
        });
        const url = new URL(printed);
        this.#variables.token = url.searchParams.get('token') ?? '';
        if (!text.includes('$port')) this.#variables.port = url.port;
        server.protocol = text.includes('--tls-cert') ? https : http;

        await waitFor('the imports', async () => {
            const { profiles = [] } = JSON.parse(
                (await this.#request('GET /api/v1/profiles')).body,
            );
            for (const { id, name } of profiles) this.#variables[name.match(/\w*/)[0]] = id;
            return profiles.every(
                ({ state, preview }) =>
                    state === 'failed' || (state === 'ready' && preview !== null),
            );
        });
        const body = `${url.protocol}//${url.hostname}${url.pathname}`;
        return { status: 0, media: '', body: Buffer.from(body) };
    }

    async #request(text) {
        const filled = text.replace(/\$(\w+)/g, (_, name) => this.#variables[name]);
        const [, method, address, header, value, data = ''] = filled.match(REQUEST);
        const headers = { Authorization: `Bearer ${this.#variables.token}` };
        if (header) headers[header] = value;
        if (!this.#variables.token && !header) delete headers.Authorization;
        if (header && (!value || header === 'Host')) delete headers.Authorization;
        if (data.startsWith('{')) headers['Content-Type'] = 'application/json';

        const request = this.#server.protocol.request({
            host: '127.0.0.1',
            port: this.#variables.port,
            path: address.replace(/^\.\//, '/api/v1/profiles/'),
            method,
            headers,
            ca: this.#server.protocol === https && this.#read('cert.pem'),
        });
        request.end(data.startsWith('@') ? this.#read(data.slice(1)) : data);
        const [response] = await once(request, 'response');
        const body = Buffer.concat(await response.toArray());
        const media = response.headers['content-type']?.split(';')[0] ?? '';
        if (media === 'application/json' && body.length) {
            const { next, fingerprint } = JSON.parse(body) ?? {};
            if (next) this.#variables.next = encodeURIComponent(next);
            if (fingerprint) this.#variables.fingerprint = fingerprint;
        }
        this.#variables.etag = response.headers.etag;
        return { status: response.statusCode, media, body, stderr: `${body}` };
    }

    #read(name) {
        return fs.readFileSync(path.join(this.#folder, name));
    }
}
