// The viewer is a core and a folder for each feature, as docs/viewer.md says.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { useBrowser } from '../support/browser.js';
import { root, sample } from '../support/paths.js';

const LIST = 'features/index.js';
/** Each may use those before it. Everything else is a page, and may use them all. */
const LAYERS = ['util', 'api', 'shell', 'core', 'features'];
const PAGES_THAT_START_THE_VIEWER = ['main.js', 'offline/main.js'];

const files = fs.readdirSync(path.join(root, 'static'), { recursive: true });
const read = (file) => fs.readFileSync(path.join(root, 'static', file), 'utf8');
const featureOf = (file) => /^features\/([^/]+)\//.exec(file)?.[1];

/** What a module imports, whether for its code or only for its types. */
function importsOf(file) {
    const found = read(file).matchAll(/(?:from |import\(|import )'(\.[^']+)'/g);
    return [...found].map(([, relative]) => path.join(path.dirname(file), relative));
}

function layerOf(file) {
    const layer = LAYERS.indexOf(file.split('/')[0]);
    return layer < 0 ? LAYERS.length : layer;
}

const rows = importsOf(LIST).map(featureOf).filter(Boolean);
const imports = files
    .filter((file) => file.endsWith('.js'))
    .flatMap((from) => importsOf(from).map((to) => ({ from, to })));
const { serve, open } = await useBrowser();

test('no layer imports a later one, so the core knows no feature', () => {
    assert.ok(imports.some(({ from, to }) => featureOf(from) && to.startsWith('core/')));
    assert.deepEqual(
        imports.filter(({ from, to }) => layerOf(to) > layerOf(from)),
        [],
    );
    const listUsers = imports.filter(({ to }) => to === LIST).map(({ from }) => from);
    assert.deepEqual(listUsers.sort(), PAGES_THAT_START_THE_VIEWER);
});

test('a feature is used only through its feature.js and types.js, and by no feature above it', () => {
    const uses = imports.filter(
        ({ from, to }) => featureOf(to) && featureOf(to) !== featureOf(from),
    );
    const isPrivate = ({ to }) => !['feature.js', 'types.js'].includes(path.basename(to));
    const isTooEarly = ({ from, to }) =>
        featureOf(from) && rows.indexOf(featureOf(from)) < rows.indexOf(featureOf(to));
    assert.deepEqual(uses.filter(isPrivate), []);
    assert.deepEqual(uses.filter(isTooEarly), []);
});

test("each folder is one row, names its own style, and looks up none of the core's elements", () => {
    assert.deepEqual(rows.toSorted(), [...new Set(files.map(featureOf).filter(Boolean))].sort());
    for (const file of files.filter(featureOf)) {
        const declaration = read(`features/${featureOf(file)}/feature.js`);
        if (file.endsWith('.css')) assert.ok(declaration.includes(`style = '${file}'`), file);
        else assert.doesNotMatch(read(file), /byId\(|getElementById\(/, file);
    }
});

const NEW_FEATURE = `
    import { field, TEXT } from '../../core/state/fragment.js';
    import { addTool } from '../../core/toolbar.js';
    import { element } from '../../util/dom.js';
    import { iconButton } from '../../util/icons.js';

    export const style = 'features/census/census.css';
    export const fields = { noun: field('noun', TEXT) };

    export function mount({ panel, commands, store, data, timeline }) {
        const content = element('p', { class: 'census' });
        const count = async () => {
            const { tracks } = await data.client.get('/tracks');
            content.textContent = tracks.length + ' ' + store.state.noun;
        };
        panel.add({ id: 'census', title: 'Census', content });
        store.follow(['noun'], () => timeline.busyWith(count()));
        commands.add('Census', [[['9'], 'Count the tracks', () => panel.toggle('census')]]);
        addTool(iconButton({ path: 'M2 2h12' }, 'Say lanes', () => store.update({ noun: 'lanes' })));
    }`;

test('a folder and a row add a tab with a style, a field, a key, a button and a route', async (t) => {
    const added = {
        'features/census/feature.js': NEW_FEATURE,
        'features/census/census.css': '.census { font-size: 31px; }',
        [LIST]: read(LIST).replace(']);', "import('./census/feature.js')]);"),
    };
    const prepare = async (page) => {
        for (const [file, body] of Object.entries(added)) {
            const contentType = file.endsWith('.css') ? 'text/css' : 'text/javascript';
            await page.route(`**/${file}`, (route) => route.fulfill({ contentType, body }));
        }
    };
    const server = await serve(sample('ranges'));
    const { length } = (await server.profile('/tracks')).tracks;
    const view = await open(t, server, '#noun=tracks', { prepare });
    const content = view.page.locator('.census');
    await view.press('9');
    assert.equal(await view.page.getByRole('tab', { selected: true }).textContent(), 'Census');
    assert.equal(await content.textContent(), `${length} tracks`);
    assert.equal(await content.evaluate((node) => getComputedStyle(node).fontSize), '31px');

    await view.click(view.button('Say lanes'));
    assert.equal(await view.field('noun'), 'lanes');
    assert.equal(await content.textContent(), `${length} lanes`);
    await view.press('?');
    assert.ok(await view.page.getByRole('dialog').getByText('Count the tracks').isVisible());
});
