// Where tests find their inputs and put their outputs.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const binary = path.resolve(process.env.CRITLINE ?? path.join(root, 'build/critline'));
export const shared = path.resolve(process.env.CRITLINE_SHARED ?? path.join(root, '../shared'));

/** The folder of a run under samples/. */
export const sample = (name) => path.join(root, 'samples', name);

/** The folder of a real Legion run that is not part of the project. */
export const sharedRun = (name) => path.join(shared, 'traces/legion', name);

/** Options for a test that reads shared runs: `test('…', needsShared, …)`. */
export const needsShared = {
    skip: fs.existsSync(sharedRun('.')) ? false : `no real logs in ${shared} (set CRITLINE_SHARED)`,
};

let scratch;

/** A new, empty folder that goes when the process exits. */
export function tempFolder() {
    if (!scratch) {
        scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'critline-test-'));
        process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));
    }
    return fs.mkdtempSync(scratch + path.sep);
}

/** The full path of a program on PATH, or undefined. */
export function findProgram(name) {
    return (process.env.PATH ?? '')
        .split(path.delimiter)
        .map((folder) => path.join(folder, name))
        .find((file) => fs.existsSync(file));
}

/** The browser for tests: $CHROMIUM, or one on PATH, or undefined. */
export function findChromium() {
    const names = ['chromium-headless-shell', 'chromium', 'chromium-browser'];
    return process.env.CHROMIUM ?? names.map((name) => findProgram(name)).find(Boolean);
}

/** The rows of a tab-separated file with a heading, as objects of strings. */
export function readTable(file) {
    const [heading, ...lines] = fs.readFileSync(file, 'utf8').split('\n').filter(Boolean);
    const keys = heading.split('\t');
    return lines.map((line) => Object.fromEntries(line.split('\t').map((v, i) => [keys[i], v])));
}
