// Changes to the server's library. None is tried twice, as it may have happened.

const ROOT = 'api/v1';

/**
 * Not `fetch`, which cannot tell how much it has sent.
 * @param {string} method
 * @param {string} path
 * @param {FormData | string | null} body
 * @param {(fraction: number) => void} [watch]
 * @returns {Promise<void>}
 */
function send(method, path, body, watch) {
    return new Promise((resolve, reject) => {
        const request = new XMLHttpRequest();
        request.open(method, ROOT + path);
        request.responseType = 'json';
        if (typeof body === 'string') request.setRequestHeader('Content-Type', 'application/json');
        request.upload.addEventListener('progress', ({ loaded, total }) => watch?.(loaded / total));
        request.addEventListener('loadend', () => {
            const { status, response } = request;
            const plain = status ? `the server answered ${status}` : 'the connection was lost';
            if (status === 200 || status === 201) resolve();
            else reject(new Error(response?.error?.message ?? plain));
        });
        request.send(body);
    });
}

/**
 * The server tells which of them make a run.
 * @param {{path: string, file: File}[]} files
 * @param {(fraction: number) => void} watch
 */
export function upload(files, watch) {
    const form = new FormData();
    for (const { path, file } of files) form.append('file', file, path);
    return send('POST', '/library', form, watch);
}

/**
 * @param {string} id
 * @param {string} grouping
 */
export function regroupEntry(id, grouping) {
    return send(
        'POST',
        `/library/${encodeURIComponent(id)}/grouping`,
        JSON.stringify({ grouping }),
    );
}

/**
 * @param {string} id
 * @param {string} name
 */
export function renameEntry(id, name) {
    return send('PATCH', `/library/${encodeURIComponent(id)}`, JSON.stringify({ name }));
}

/** @param {string} id */
export function deleteEntry(id) {
    return send('DELETE', `/library/${encodeURIComponent(id)}`, null);
}

/** @param {string} id */
export function deleteVersion(id) {
    return send('DELETE', `/versions/${encodeURIComponent(id)}`, null);
}
