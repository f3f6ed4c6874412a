// The SQL console.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { useBrowser } from '../support/browser.js';
import { sample } from '../support/paths.js';

const { serve, open } = await useBrowser();
const ranges = await serve(sample('ranges'));

const tab = ({ page }) => page.locator('.sql');
const fields = async (view) => new URLSearchParams(new URL(await view.url()).hash.slice(1));

test('an example runs, and its ids lead into the timeline', async (t) => {
    const view = await open(t, ranges, '#panel=sql');
    await tab(view).getByLabel('Examples').selectOption('The longest tasks');
    const link = tab(view).locator('td button').nth(1);
    const id = await link.textContent();
    await view.click(link);
    assert.equal((await fields(view)).get('sel'), id);
    assert.match((await fields(view)).get('sql'), /FROM named_intervals/);
    assert.match(await tab(view).getByLabel('Tables').textContent(), /steps.*about_id/);
});

test('a link fills the query in but does not run it, and text stays text', async (t) => {
    const sql = "SELECT '<b>x</b>' FROM steps LIMIT 1";
    const view = await open(t, ranges, `#${new URLSearchParams({ panel: 'sql', sql })}`);
    const editor = tab(view).getByLabel('SQL query');
    await view.settle();
    assert.equal(await editor.inputValue(), sql);
    assert.equal(await tab(view).getByRole('status').textContent(), '');
    await editor.press('Control+Enter');
    assert.equal(await tab(view).locator('td').textContent(), '<b>x</b>');
});
