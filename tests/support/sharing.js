// Requests with a body, and with a chosen secret.
import assert from 'node:assert/strict';

/** `{status, body}` of a route under /api/v1. `secret` is the bearer token; null sends none. */
export async function ask(server, method, route, { body, secret = server.token, cookie } = {}) {
    const headers = { 'Content-Type': 'application/json' };
    if (secret && !cookie) headers.Authorization = `Bearer ${secret}`;
    if (cookie) headers.Cookie = cookie;
    const response = await fetch(`${server.origin}/api/v1${route}`, {
        method,
        headers,
        body: typeof body === 'object' ? JSON.stringify(body) : body,
    });
    const text = await response.text();
    const isJson = text && response.headers.get('content-type') === 'application/json';
    return { status: response.status, body: isJson ? JSON.parse(text) : text };
}

/** Adds to one of a profile's lists, and gives the answer. */
export async function add(server, list, body, profile = server.profiles[0]) {
    const answer = await ask(server, 'POST', `/profiles/${profile.id}/${list}`, { body });
    assert.equal(answer.status, 201, JSON.stringify(answer.body));
    return answer.body;
}

/** A new link's `id` and `secret`, and the `cookie` that a browser would get for it. */
export async function share(server, profile, body = {}) {
    const { link, share: made } = await add(server, 'shares', body, profile);
    const secret = link.slice('s/'.length);
    const { headers } = await server.raw(`/?token=${secret}`);
    return { ...made, secret, cookie: headers['set-cookie']?.[0].split(';')[0] };
}
