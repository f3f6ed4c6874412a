// The SQL console.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { useBrowser } from '../support/browser.js';
import { sample } from '../support/paths.js';
import { add } from '../support/sharing.js';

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

    const editor = tab(view).getByLabel('SQL query');
    const run = async (sql) => {
        await editor.fill(sql);
        await editor.press('Control+Enter');
        await view.settle();
    };
    await run('SELECT n.id, i.id AS x FROM intervals i JOIN names n ON n.id = i.name_id LIMIT 1');
    assert.equal(await tab(view).locator('td:first-child button').count(), 0);
    assert.equal(await tab(view).locator('td:last-child button').count(), 1);

    // The file is the whole of the result that is shown, whatever the editor holds by then.
    const numbers = 'WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 2500)';
    await run(`${numbers} SELECT i, '=1+1' AS text FROM n`);
    await editor.fill('SELECT 0');
    const saving = view.page.waitForEvent('download');
    await tab(view).getByText('Download CSV').click();
    const saved = await saving;
    const lines = fs.readFileSync(await saved.path(), 'utf8').split('\r\n');
    assert.ok(lines[0].startsWith('\ufeff'));
    assert.equal(saved.suggestedFilename(), 'ranges-query.csv');
    assert.deepEqual([lines.length, lines.at(-2)], [2502, `2500,"'=1+1"`]);

    await run(`${numbers} SELECT json(iif(i < 2000, i, '{')) FROM n`);
    await tab(view).getByText('Download CSV').click();
    await tab(view).getByText('Not downloaded: malformed JSON').waitFor();
    assert.match(view.errors.pop(), /400/);
});

test('a link fills the query in but does not run it, and nothing typed is lost', async (t) => {
    await add(ranges, 'views', { name: 'Bare', view: 'v=1&panel=notes' });
    await add(ranges, 'views', { name: 'Other', view: 'v=1&panel=sql&sql=SELECT+2' });
    const sql = "SELECT '<b>x</b>' FROM steps LIMIT 1";
    const view = await open(t, ranges, `#${new URLSearchParams({ panel: 'sql', sql })}`);
    const editor = tab(view).getByLabel('SQL query');
    await view.settle();
    assert.equal(await editor.inputValue(), sql);
    assert.equal(await tab(view).getByRole('status').textContent(), '');
    await editor.press('Control+Enter');
    assert.equal(await tab(view).locator('td').textContent(), '<b>x</b>');

    const typed = 'SELECT 1 -- not run yet';
    await editor.fill(typed);
    for (const index of [1, 2]) await tab(view).getByLabel('Examples').selectOption({ index });
    await tab(view).getByText('Undo').click();
    await editor.press('Control+z');
    assert.equal(await editor.inputValue(), typed);
    await view.button('Redo').click();
    assert.match(await editor.inputValue(), /FROM named_intervals/);
    await tab(view).getByText('Undo').click();

    await view.click(view.page.getByRole('tab', { name: 'Notes' }));
    await view.click(view.button('Bare'));
    assert.deepEqual([await editor.inputValue(), await view.field('sql')], [typed, typed]);
    await view.click(view.button('Other'));
    assert.equal(await editor.inputValue(), 'SELECT 2');
    await view.click(tab(view).getByText('Undo'));
    assert.deepEqual([await editor.inputValue(), await view.field('sql')], [typed, typed]);

    // One that is too long to keep says so, and leaves no older one in the address.
    const long = `SELECT '${'x'.repeat(1 << 16)}'`;
    const status = () => tab(view).getByRole('status').textContent();
    await editor.fill(long);
    await view.settle();
    assert.match(await status(), /over 64 KiB/);
    assert.deepEqual([await editor.inputValue(), (await fields(view)).get('sql')], [long, null]);
    await editor.fill(typed);
    await view.settle();
    assert.deepEqual([await status(), await view.field('sql')], ['', typed]);
});
