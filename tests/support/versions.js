// Runs that replace each other, and imports of one run whose ids differ.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

import { importRun, queryValue, waitFor } from './critline.js';
import { operator, saveTrace } from './kineto.js';

/** Two imports of one run. The later has one more thread, and lacks `decoy` but not its twin. */
export function twoImports() {
    const stays = [operator('first', 10, 20, 5), operator('wanted', 40, 30, 5)];
    const twin = operator('decoy', 80, 10, 6);
    const earlier = importRun(saveTrace([...stays, operator('decoy', 80, 10, 5), twin]));
    const added = [operator('extra', 10, 5, 1), operator('wanted', 40, 30, 1)];
    const later = importRun(saveTrace([...added, ...stays, twin]));
    const content = queryValue(earlier, "SELECT json FROM results WHERE key = 'content_id'");
    const change = `UPDATE results SET json = '${content}' WHERE key = 'content_id'`;
    execFileSync('sqlite3', [later, change]);
    const find = (profile, name, order) =>
        queryValue(profile, `SELECT ${order}(id) FROM named_intervals WHERE name = '${name}'`);
    return {
        earlier,
        later,
        wanted: [earlier, later].map((profile) => find(profile, 'wanted', 'max')),
        decoy: find(earlier, 'decoy', 'min'),
    };
}

/** Puts a file in another's place in one step, as `import` does. */
export function replace(file, source) {
    const draft = path.join(path.dirname(file), '.draft');
    fs.copyFileSync(source, draft);
    fs.renameSync(draft, file);
}

/** A library's entry of that name, once it is ready and is not the one given. */
export function awaitEntry(server, name, before = null) {
    const isIt = (entry) =>
        entry.name === name && entry.pinned_id && entry.pinned_id !== before?.pinned_id;
    return waitFor(name, async () => (await server.api('/profiles')).profiles.find(isIt), 100);
}
