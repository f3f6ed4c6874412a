// The one inline script of a site or an exported page. It reads the viewer's files from the first
// pack, puts the viewer's page in place of its own, and starts offline/main.js.

(() => {
    const RELATIVE_IMPORT = /\b(from |import\(|import )'(\.\.?\/[^']+)'/g;
    const FOLDER = 'critline-data';
    // main.js takes the place of fetch.
    const fetchFile = fetch.bind(globalThis);

    const manifestText = document.getElementById('manifest')?.textContent ?? 'null';
    /** @type {import('./store.js').Manifest} */
    const manifest = JSON.parse(manifestText);
    /** A single page has its packs in it, as base64. */
    const embedded = manifest?.packs.map(([name]) => document.getElementById(name)?.textContent);
    /** The address of the folder. findViewer() settles it. */
    let base = document.baseURI;

    /** Something that the reader can mend, and the message says how. */
    class Advice extends Error {}

    /**
     * @param {string} text
     * @param {number} offset
     * @param {number} size
     */
    function fromBase64(text, offset, size) {
        const skipped = offset % 3;
        const part = text.slice(((offset - skipped) / 3) * 4, Math.ceil((offset + size) / 3) * 4);
        const decoded = atob(part);
        const bytes = new Uint8Array(decoded.length);
        for (let i = 0; i < decoded.length; i++) bytes[i] = decoded.charCodeAt(i);
        return bytes.subarray(skipped, skipped + size);
    }

    /**
     * Null if the host fails in any way. Some garble the ranges of what they compress.
     * @param {string} path
     * @param {number} offset
     * @param {number} size
     * @param {number} packSize
     */
    async function fetchRange(path, offset, size, packSize) {
        try {
            const headers = { Range: `bytes=${offset}-${offset + size - 1}` };
            const response = await fetchFile(new URL(path, base), { headers });
            const isPart = response.status === 206;
            if (!response.ok || (isPart && response.headers.has('Content-Encoding'))) return null;
            const bytes = new Uint8Array(await response.arrayBuffer());
            return bytes.length === (isPart ? size : packSize) ? bytes : null;
        } catch {
            return null;
        }
    }

    /**
     * For a file that they lack, hosts give 404, 403 or a page of their own.
     * @param {string} path
     * @param {number} size
     */
    async function fetchWhole(path, size) {
        const silence = () => {
            throw new Advice(`The web host does not answer for ${path}.`);
        };
        const response = await fetchFile(new URL(path, base)).catch(silence);
        const { ok, status } = response;
        if (status >= 500) throw new Advice(`The web host answers ${status} for ${path}.`);
        const bytes = new Uint8Array(await response.arrayBuffer().catch(silence));
        if (ok && bytes.length === size) return bytes;
        const fault = ok ? 'gives something else' : `answers ${status}`;
        throw new Advice(
            `The web host ${fault} for ${path}. If the site was exported again, reload the page. ` +
                'If not, copy its whole folder to the host.',
        );
    }

    /** @type {import('./store.js').PackReader} */
    async function readPack(pack, offset, size) {
        const text = embedded[pack];
        if (text) return fromBase64(text, offset, size);
        if (location.protocol === 'file:') {
            throw new Advice(
                'This is a site, which a browser can read only from a web server. Put its folder ' +
                    'on any web host, or run "python3 -m http.server --bind 127.0.0.1" in the ' +
                    'folder and open the address that it prints. For one page that opens from ' +
                    'disk, use "critline export RUN -o run.html".',
            );
        }
        const [name, packSize] = manifest.packs[pack];
        const path = `${FOLDER}/${name}`;
        const part = size < packSize ? await fetchRange(path, offset, size, packSize) : null;
        return part ?? fetchWhole(path, packSize);
    }

    /**
     * Some hosts serve a folder at its address with no final slash. That reading comes first, since
     * the folder above may be another site, with the same first pack.
     * @param {number} pack
     */
    async function findViewer(pack) {
        const read = () => readPack(pack, 0, manifest.packs[pack][1]);
        const { origin, pathname } = location;
        if (embedded[pack] || /\/(index\.html)?$/.test(pathname)) return read();
        base = `${origin}${pathname}/`;
        return read().catch(() => {
            base = origin + pathname;
            return read();
        });
    }

    /** @returns {Promise<Map<string, string>>} text by path */
    async function readViewer() {
        const [, pack, offset, size, isGzip] = manifest.first;
        const whole = await findViewer(pack);
        const stream = new Blob([whole.subarray(offset, offset + size)]).stream();
        const text = isGzip ? stream.pipeThrough(new DecompressionStream('gzip')) : stream;
        return new Map(Object.entries(await new Response(text).json()));
    }

    /** @param {Map<string, string>} files */
    function showPage(files) {
        const page = new DOMParser().parseFromString(files.get('index.html') ?? '', 'text/html');
        const icon = `data:image/svg+xml,${encodeURIComponent(files.get('icon.svg') ?? '')}`;
        page.querySelectorAll('script, noscript').forEach((script) => script.remove());
        page.querySelector('link[rel=icon]')?.setAttribute('href', icon);
        for (const link of page.querySelectorAll('link[rel=stylesheet]')) {
            const style = page.createElement('style');
            style.textContent = files.get(link.getAttribute('href') ?? '') ?? '';
            link.replaceWith(style);
        }
        document.head.append(...page.head.children);
        document.body.replaceChildren(...page.body.children);
    }

    /**
     * A blob has no folder, so imports go by whole paths, through an import map.
     * @param {Map<string, string>} files
     */
    function mapModules(files) {
        /** @type {Record<string, string>} */
        const imports = {};
        for (const [path, text] of files) {
            if (!path.endsWith('.js')) continue;
            const source = text.replace(RELATIVE_IMPORT, (_, before, relative) => {
                const { pathname } = new URL(relative, `file:///${path}`);
                return `${before}'critline${pathname}'`;
            });
            const blob = new Blob([source], { type: 'text/javascript' });
            imports[`critline/${path}`] = URL.createObjectURL(blob);
        }
        const map = document.createElement('script');
        map.type = 'importmap';
        map.textContent = JSON.stringify({ imports });
        document.head.append(map);
        return imports;
    }

    /**
     * A browser may show its own copy of this page long after the site was exported again. Asking
     * past its cache renews that copy too.
     */
    async function isOutdated() {
        if (embedded[0] || location.protocol === 'file:') return false;
        const text = await fetchFile(location.href, { cache: 'reload' })
            .then((response) => response.text())
            .catch(() => '');
        const page = new DOMParser().parseFromString(text, 'text/html');
        return (page.getElementById('manifest')?.textContent ?? manifestText) !== manifestText;
    }

    /** A host with several caches may go on giving both, so it reloads only once. */
    function loadNewer() {
        if (history.state?.outdated === manifestText)
            throw new Advice('The web host gives two versions of this site. Try again later.');
        history.replaceState({ outdated: manifestText }, '');
        location.reload();
    }

    async function load() {
        if (await isOutdated()) {
            loadNewer();
            return;
        }
        const files = await readViewer();
        showPage(files);
        const { start } = await import(mapModules(files)['critline/offline/main.js']);
        await start(manifest, readPack, files);
    }

    load().catch((error) => {
        document.body.textContent =
            error instanceof Advice
                ? error.message
                : `This page is damaged, or the browser is too old: ${error}`;
    });
})();
