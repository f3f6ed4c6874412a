// Starts the viewer in an exported page, where the page itself answers its requests.

import { FEATURES } from '../features/index.js';
import { element, messageOf } from '../util/dom.js';
import { Routes } from './routes.js';

const PROFILES = /^(?:.*\/)?api\/v1\/profiles/;

/** @param {string} text */
function addStyle(text) {
    document.head.append(element('style', {}, text));
}

/**
 * Leaves out the features that need a server. The page may not fetch the others' stylesheets, so
 * they are put in as text.
 * @param {Map<string, string>} files
 */
async function adaptFeatures(files) {
    const features = await FEATURES;
    for (const { style, ...feature } of features.splice(0)) {
        if (feature.needsServer) continue;
        if (style) addStyle(files.get(style) ?? '');
        features.push(feature);
    }
}

/**
 * @param {Map<string, string>} answers JSON text by route
 * @param {Map<string, string>} files the viewer's, by path
 */
export async function start(answers, files) {
    const routes = new Routes(answers);
    globalThis.fetch = async (address, options) => {
        options?.signal?.throwIfAborted();
        const { pathname, searchParams } = new URL(String(address), 'file:///');
        try {
            const path = pathname.replace(PROFILES, '');
            return new Response(routes.answer(options?.method ?? 'GET', path, searchParams));
        } catch (error) {
            const message = messageOf(error);
            return Response.json({ error: { code: 'needs_server', message } }, { status: 501 });
        }
    };
    await adaptFeatures(files);
    addStyle('a[href^="api/"] { display: none !important; }');
    document.querySelector('#bar h1 a')?.removeAttribute('href');
    await import('../main.js');
}
