// The select tab, and the lighting of what its query chooses.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { findInterval, useBrowser } from '../support/browser.js';
import { sample } from '../support/paths.js';

const { serve, open } = await useBrowser();
const chain = await serve(sample('chain'));

test('a query lists and lights its names, a link restores it, and a mistake is placed', async (t) => {
    const tasks = [await findInterval(chain, 'decoy'), await findInterval(chain, 'produce')];
    const colours = async (view) => {
        const found = [];
        for (const { track, middle } of tasks)
            found.push(await view.colourAt(await view.point(track.name, middle, 4)));
        return found;
    };
    const box = (view) => view.page.getByRole('textbox', { name: 'Selection query' });
    const view = await open(t, chain, '#panel=select');
    const plain = await colours(view);
    const query = 'by_name("decoy") |> count(">", 0)';
    await box(view).fill(query);
    await view.press('Enter');

    const again = await open(t, chain, new URL(await view.url()).hash);
    assert.equal(await box(again).inputValue(), query);
    const rows = await again.page.locator('.select tbody tr').allInnerTexts();
    assert.equal(rows.length, 1);
    assert.match(rows[0], /decoy\s+1\s.*count \(count 1\), .*by_name/s);
    const lit = await colours(again);
    assert.deepEqual(lit[0], plain[0]);
    assert.notDeepEqual(lit[1], plain[1]);

    await box(view).fill('by_nam("decoy")');
    await view.press('Enter');
    assert.match(await view.page.locator('.select .status').innerText(), /:1:1: .*by_name/);
    assert.match(view.errors.splice(0).join(), /400/);
    assert.deepEqual(await colours(view), plain);
});
