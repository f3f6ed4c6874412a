// The jobs that lint and format a list of files.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

import { findProgram, root } from '../support/paths.js';
import { execute, verdict } from './jobs.js';

/** Releases of LLVM format and warn differently, so the one that the project is held to comes first. */
const llvmTool = (name) => findProgram(`${name}-14`) ?? name;
const nodeTool = (name) => path.join(root, 'node_modules/.bin', name);

const C = /\.[ch]$/;
const JAVASCRIPT = /\.js$/;
const WEB = /\.(js|css|html)$/;
const SHELL = /\.sh$|^bootstrap$|^\.ci\/run$/;
/** Programs that are only there to be recorded, and need headers from elsewhere. */
const ONLY_RECORDED = /tests\/otf2\/late-|tests\/releases\/|tests\/bench\/calibration\/locks/;

function check(name, command, files, pattern) {
    const chosen = files.filter((file) => pattern.test(file));
    const run = async () => verdict(await execute([...command, ...chosen]));
    return chosen.length ? [{ name, run }] : [];
}

async function compilerFlags() {
    const { output } = await execute(['make', '-s', '-C', 'build', 'print-lint-flags']);
    return output.split('\n').filter((line) => line.startsWith('-'));
}

const TIDY_CONFIGS = ['.clang-tidy', 'tests/unit/.clang-tidy'];

/** A hash of a command and of the files that it read, which `listing` names as make would. */
function digestOf(command, listing) {
    const files = listing
        .split(/(?:\\\n|(?<!\\)\s)+/)
        .slice(1)
        .filter(Boolean);
    const hash = createHash('sha256').update(command.join(' '));
    for (const name of [...TIDY_CONFIGS, ...files]) {
        const file = path.resolve(root, name.replace(/\\(.)/g, '$1'));
        hash.update(fs.existsSync(file) ? fs.readFileSync(file) : 'gone');
    }
    return hash.digest('hex');
}

/** clang-tidy is the slowest check, so a file that passed is remembered with all that it includes. */
async function tidy(file, flags) {
    const [listing, stamp] = ['d', 'passed'].map((end) =>
        path.join(root, `build/tidy/${file}.${end}`),
    );
    const command = [llvmTool('clang-tidy'), '--quiet', file, '--', ...flags, `-Wp,-MD,${listing}`];
    const digest = () => digestOf(command, fs.readFileSync(listing, 'utf8'));
    const isKnown = fs.existsSync(stamp) && fs.existsSync(listing);
    if (isKnown && fs.readFileSync(stamp, 'utf8') === digest()) return { ok: true };

    fs.mkdirSync(path.dirname(stamp), { recursive: true });
    const result = await execute(command);
    if (result.ok && fs.existsSync(listing)) fs.writeFileSync(stamp, digest());
    return result;
}

/** `configured` is the job that leaves build/Makefile, which knows the compiler's flags. */
export function lintJobs(files, configured) {
    let flags;
    const tidyJobs = files
        .filter((file) => file.endsWith('.c') && !ONLY_RECORDED.test(file))
        .map((file) => ({
            name: `clang-tidy ${file}`,
            needs: configured,
            quiet: true,
            run: async () => verdict(await tidy(file, await (flags ??= compilerFlags()))),
        }));
    const typeCheck = { name: 'tsc', run: async () => verdict(await execute([nodeTool('tsc')])) };
    return [
        ...check('clang-format', [llvmTool('clang-format'), '--dry-run', '-Werror'], files, C),
        ...check('prettier', [nodeTool('prettier'), '--check'], files, WEB),
        ...check('eslint', [nodeTool('eslint'), '--max-warnings=0'], files, JAVASCRIPT),
        ...check('shellcheck', ['shellcheck'], files, SHELL),
        ...(files.some((file) => /^static\/.*\.js$/.test(file)) ? [typeCheck] : []),
        ...tidyJobs,
    ];
}

export const formatJobs = (files) => [
    ...check('clang-format', [llvmTool('clang-format'), '-i'], files, C),
    ...check('prettier', [nodeTool('prettier'), '--write'], files, WEB),
];
