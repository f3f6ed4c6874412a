// The project's own files, found without git so that a release archive can be tested too.
import fs from 'node:fs';
import path from 'node:path';

import { root } from '../support/paths.js';

const GENERATED = /^(\.git|assets\.c|autom4te\.cache|build|node_modules|critline-.*)$/;

/** Every file under a folder, sorted, by its path from the top. */
export function projectFiles(folder = '') {
    return fs
        .readdirSync(path.join(root, folder), { withFileTypes: true })
        .filter((entry) => folder || !GENERATED.test(entry.name))
        .flatMap((entry) => {
            const file = path.join(folder, entry.name);
            return entry.isDirectory() ? projectFiles(file) : [file];
        })
        .sort();
}
