// Starts the viewer in a site or an exported page, where the page itself answers its requests.

import { FEATURES } from '../features/index.js';
import { element, messageOf } from '../util/dom.js';
import { watchAddress } from './address.js';
import { NeedsServer } from './answers/refusal.js';
import { Routes } from './routes.js';
import { Store } from './store.js';
import { Timeline } from './timeline.js';

/** @import {Manifest, PackReader} from './store.js' */

const PROFILES = /^(?:.*\/)?api\/v1\/profiles/;

/** @param {string} text */
function addStyle(text) {
    document.head.append(element('style', {}, text));
}

/**
 * Leaves out the features that need a server. The page may not fetch the others' stylesheets, so
 * they are put in as text. Returns the names of the fields that went with them.
 * @param {Map<string, string>} files
 */
async function adaptFeatures(files) {
    const features = await FEATURES;
    const absent = features
        .filter(({ needsServer }) => needsServer)
        .flatMap(({ fields = {} }) => Object.values(fields).map(({ name }) => name));
    for (const { style, ...feature } of features.splice(0)) {
        if (feature.needsServer) continue;
        if (style) addStyle(files.get(style) ?? '');
        features.push(feature);
    }
    return absent;
}

/**
 * @param {Manifest} manifest
 * @param {PackReader} readPack
 * @param {Map<string, string>} files the viewer's, by path
 */
export async function start(manifest, readPack, files) {
    const store = new Store(manifest, readPack);
    const timeline = new Timeline(store);
    const routes = new Routes(store);
    globalThis.fetch = async (address, options = {}) => {
        const { signal, method = 'GET' } = options;
        signal?.throwIfAborted();
        const { pathname, searchParams } = new URL(String(address), 'file:///');
        const path = pathname.replace(PROFILES, '');
        try {
            const body =
                (await timeline.answer(path, searchParams, signal)) ??
                (await routes.answer(method, path, searchParams, options));
            signal?.throwIfAborted();
            return body instanceof Response ? body : new Response(body);
        } catch (error) {
            signal?.throwIfAborted();
            const code = error instanceof NeedsServer ? 'needs_server' : 'export_error';
            return Response.json({ error: { code, message: messageOf(error) } }, { status: 501 });
        }
    };
    const absent = await adaptFeatures(files);
    addStyle('a[href^="api/"] { display: none !important; }');
    document.querySelector('#bar h1 a')?.removeAttribute('href');
    if (watchAddress(await routes.profile(), absent)) await import('../main.js');
}
