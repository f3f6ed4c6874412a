// The one inline script of an exported page. It unpacks the viewer's files and the profile's
// answers, puts the viewer's page in place of its own, and starts offline/main.js.

(() => {
    const FILE = 'file:';
    const RELATIVE_IMPORT = /\b(from |import\(|import )'(\.\.?\/[^']+)'/g;

    /** @returns {Promise<Map<string, string>>} JSON text by name */
    async function unpack() {
        const packed = atob(document.getElementById('packed')?.textContent ?? '');
        const bytes = new Uint8Array(packed.length);
        for (let i = 0; i < packed.length; i++) bytes[i] = packed.charCodeAt(i);
        const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
        const entries = new Map();
        for (const line of (await new Response(stream).text()).split('\n')) {
            const tab = line.indexOf('\t');
            if (tab >= 0) entries.set(line.slice(0, tab), line.slice(tab + 1));
        }
        return entries;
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

    async function load() {
        const entries = await unpack();
        const files = new Map();
        for (const [name, json] of entries) {
            if (name.startsWith(FILE)) files.set(name.slice(FILE.length), JSON.parse(json));
        }
        showPage(files);
        const { start } = await import(mapModules(files)['critline/offline/main.js']);
        await start(entries, files);
    }

    load().catch((error) => {
        document.body.textContent = `This page is damaged, or the browser is too old: ${error}`;
    });
})();
