// Starts the viewer in an exported page, where the page itself answers its requests.

import { FEATURES } from '../features/index.js';
import { mountSelect } from '../features/select/mount.js';
import { mountSharing } from '../features/sharing/feature.js';
import { mountSql } from '../features/sql/feature.js';
import { Routes } from './routes.js';

const PROFILES = /^(?:.*\/)?api\/v1\/profiles/;
/** Features of which nothing works without a server. */
const LEFT_OUT = [mountSelect, mountSharing, mountSql];

/** @param {Map<string, string>} answers JSON text by route */
export async function start(answers) {
    const routes = new Routes(answers);
    globalThis.fetch = async (address, options) => {
        options?.signal?.throwIfAborted();
        const { pathname, searchParams } = new URL(String(address), 'file:///');
        try {
            const path = pathname.replace(PROFILES, '');
            return new Response(routes.answer(options?.method ?? 'GET', path, searchParams));
        } catch (error) {
            const message = error instanceof Error ? error.message : String(error);
            return Response.json({ error: { code: 'needs_server', message } }, { status: 501 });
        }
    };
    for (const feature of LEFT_OUT) FEATURES.splice(FEATURES.indexOf(feature), 1);
    const style = document.createElement('style');
    style.textContent = 'a[href^="api/"] { display: none !important; }';
    document.head.append(style);
    await import('../main.js');
}
