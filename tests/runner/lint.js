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

/** clang-tidy is the slowest check, so a file that passed is remembered with all that it includes. */
async function tidy(file, flags) {
    const command = [llvmTool('clang-tidy'), '--quiet', file, '--', ...flags];
    const source = await execute(['cc', '-E', '-C', '-dD', ...flags, file]);
    const hash = createHash('sha256').update(command.join(' ')).update(source.output);
    for (const config of ['.clang-tidy', 'tests/unit/.clang-tidy']) {
        hash.update(fs.readFileSync(path.join(root, config)));
    }
    const digest = hash.digest('hex');
    const stamp = path.join(root, 'build/tidy', `${file}.passed`);
    if (fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === digest) return { ok: true };

    const result = await execute(command);
    if (result.ok) {
        fs.mkdirSync(path.dirname(stamp), { recursive: true });
        fs.writeFileSync(stamp, digest);
    }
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
