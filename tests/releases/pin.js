// Usage: CRITLINE=SOURCE/build/critline node tests/releases/pin.js RELEASE SOURCE
// Records what a release answers to its scripts, and lists what the scripts leave out.
import fs from 'node:fs';
import path from 'node:path';

import { run } from '../support/critline.js';
import { sample } from '../support/paths.js';
import { startServer } from '../support/server.js';
import { pinsFile, runScript } from './pins.js';
import { expand, readScript, releases, scriptsOf } from './script.js';

const [release, source] = process.argv.slice(2);
const scripts = scriptsOf(release);
const cases = releases()
    .flatMap((one) => scriptsOf(one).flatMap((name) => readScript(one, name)))
    .flatMap(({ text }) => expand(text));

/** Every command, option, short option and choice that `--help` tells of must be used. */
function* unusedOptions() {
    const overview = run(['--help']).stdout.split('Examples:')[0];
    for (const [, command] of overview.matchAll(/^ {2}([a-z-]+)/gm)) {
        const uses = cases.filter((text) => `${text} `.includes(`critline ${command} `));
        const options = /^ +(?:(-\w), )?(--[a-z-]+)(?: ([a-z-]+\|\S+))?/gm;
        for (const [, short, long, choices] of run([command, '--help']).stdout.matchAll(options)) {
            const spellings = choices?.split('|').map((choice) => `${long} ${choice}`) ?? [long];
            for (const spelling of short ? [short, ...spellings] : spellings) {
                if (!uses.some((text) => `${text} `.includes(` ${spelling} `)))
                    yield `critline ${command} ${spelling}`;
            }
        }
    }
}

/** Every route and parameter of the OpenAPI document must be used. */
function* unusedRoutes({ paths }) {
    const requests = cases.map((text) => text.replace(' ./', ' /api/v1/profiles/'));
    for (const [route, methods] of Object.entries(paths)) {
        for (const [method, { parameters }] of Object.entries(methods)) {
            const title = `${method.toUpperCase()} /api/v1${route}`;
            const pattern = RegExp(`^${title.replace(/{\w+}/g, '[^/?]+')}([? ]|$)`);
            const uses = requests.filter((text) => pattern.test(text));
            if (!uses.length) yield title;
            for (const { name } of parameters.filter((parameter) => parameter.in === 'query')) {
                if (!uses.some((text) => RegExp(`[?&]${name}=`).test(text)))
                    yield `${title}?${name}=`;
            }
        }
    }
}

for (const name of scripts) {
    const results = await runScript(release, name, path.resolve(source));
    const lines = results.map(({ pin }) => `${JSON.stringify(pin)}\n`);
    fs.writeFileSync(pinsFile(release, name), lines.join(''));
    for (const { line, answers } of results) {
        expand(line.text).forEach((text, i) => {
            const { status, stderr } = answers[i];
            if (![0, 200, 201].includes(status))
                console.log(`pinned as ${status}: ${text}\n    ${stderr.split('\n')[0]}`);
        });
    }
}

const server = await startServer(sample('chain'));
const unused = [...unusedOptions(), ...unusedRoutes(await server.api('/openapi.json'))];
await server.stop();
for (const what of unused) console.error(`no script uses ${what}`);
process.exitCode = unused.length ? 1 : 0;
