// Exporting from the viewer.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';

import { useBrowser } from '../support/browser.js';
import { importRun, waitFor } from '../support/critline.js';
import { holdExports } from '../support/held-export.js';
import { put } from '../support/library.js';
import { sample, tempFolder } from '../support/paths.js';
import { childrenOf } from '../support/server.js';
import { add } from '../support/sharing.js';

const { serve, open } = await useBrowser();
const profile = put(tempFolder(), 'ranges.db', fs.readFileSync(importRun(sample('ranges'))));
const server = await serve(profile);

test('the owner downloads a site or a page, and nobody else is offered that', async (t) => {
    const { start_ns: start, stop_ns: stop } = await server.profile();
    const middle = Math.round((start + stop) / 2);
    await add(server, 'notes', { text: 'look here', start_ns: middle, stop_ns: stop });
    const view = await open(t, server, `#v=1&t=${middle},${stop}`);
    const { page } = view;
    const download = async () => {
        const saving = page.waitForEvent('download');
        await view.button('Download').click();
        return saving;
    };
    await view.button('Export').click();
    assert.equal((await download()).suggestedFilename(), 'ranges.zip');

    const release = await holdExports(t, profile);
    await view.button('Download').click();
    await page
        .getByRole('dialog')
        .getByText(/… \d+%/)
        .waitFor();
    await view.button('Cancel').click();
    await waitFor('its end', () => !childrenOf(server).length);

    await view.button('Download').click();
    process.kill(await waitFor('the child', () => childrenOf(server)[0]), 'SIGKILL');
    await page.getByText('The export was ended by a signal').waitFor();
    assert.match(view.errors.pop(), /500/);
    release();

    await page.getByLabel('One page').check();
    await page.getByLabel('The visible window').check();
    const saved = await download();
    const file = path.join(tempFolder(), saved.suggestedFilename());
    await saved.saveAs(file);
    assert.equal(path.basename(file), 'ranges-part.html');

    await page.context().clearCookies();
    await page.reload();
    await view.settle();
    assert.equal(await view.button('Export').count(), 0);

    await page.goto(`${pathToFileURL(file)}#v=1&panel=notes`);
    await page.getByText('look here').waitFor();
    await view.button('Part of a run').waitFor();
    assert.equal(await view.button('Export').count(), 0);
});
