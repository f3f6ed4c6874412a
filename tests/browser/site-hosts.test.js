// A site on a host with bad habits, and links that were made for something else.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { test } from 'node:test';

import { launchBrowser, openPage, View } from '../support/browser.js';
import { importRun, query, run } from '../support/critline.js';
import { sample, tempFolder } from '../support/paths.js';
import { openAnswers } from '../support/site-answers.js';

async function listen(t, answer) {
    const server = http.createServer(answer).listen(0, '127.0.0.1');
    await once(server, 'listening');
    t.after(() => server.close().closeAllConnections());
    return `http://127.0.0.1:${server.address().port}`;
}

test('a site at /run, whose packs are in a store that mishandles ranges', async (t) => {
    const folder = path.join(tempFolder(), 'run');
    const profile = importRun(sample('chain'));
    const write = async (...args) => {
        assert.equal(run(['export', ...args, '--format', 'site', '-o', folder]).status, 0);
        return (await openAnswers(folder)('')).id;
    };
    const earlierId = await write(profile, '--least-call', '1ms');

    const store = await listen(t, ({ url, headers }, response) => {
        const file = path.join(folder, url);
        response.setHeader('Access-Control-Allow-Origin', '*');
        if (!fs.existsSync(file)) response.writeHead(403).end();
        else if (headers.range) response.writeHead(416).end();
        else response.end(fs.readFileSync(file));
    });
    const host = await listen(t, ({ url }, response) => {
        if (url.startsWith('/run/'))
            response.writeHead(302, { Location: store + url.slice(4) }).end();
        else
            response
                .writeHead(200, { 'Cache-Control': 'max-age=3600', 'Content-Type': 'text/html' })
                .end(fs.readFileSync(path.join(folder, 'index.html')));
    });
    const browser = await launchBrowser();
    t.after(() => browser.close());

    // The browser keeps the earlier export's page, which has to notice that by itself.
    const opened = await openPage(browser, `${host}/run#v=1&p=${'0'.repeat(24)}`);
    const view = new View(opened, query(profile, 'SELECT * FROM profile')[0]);
    const { page } = view;
    await page.getByText('This link is to another run').waitFor();
    await page.goto('about:blank');
    const id = await write(profile);
    await page.goto(`${host}/run#v=1&p=${earlierId}&sel=5`);
    await page.getByText('This link is to another run').waitFor();
    assert.ok(await page.locator('#viewer').isHidden());
    await page.getByRole('link', { name: /as it is now/ }).click();
    await page.locator('.overview-tab .measured').first().waitFor();
    await view.settle();
    assert.deepEqual([await view.field('p'), await view.field('sel')], [id, null]);

    await page.goto(`${host}/run#v=1&p=export&sel=5&loop=consume&iteration=1&sql=SELECT+1`);
    await page.getByText('A part of that view needs a server').waitFor();
    await view.settle();
    assert.equal(new URL(page.url()).hash, `#v=1&p=${id}&sel=5`);

    await page.goto(
        `${host}/run#v=1&p=${id.slice(0, -8)}0123456789abcdef-00000000&sel=6&panel=details`,
    );
    await page.getByText('has been imported again').waitFor();
    await view.settle();
    assert.equal(await view.field('sel'), null);
    assert.deepEqual(
        view.errors.filter((text) => !text.includes('416')),
        [],
    );

    fs.rmSync(path.join(folder, 'critline-data'), { recursive: true });
    await page.reload();
    await page.getByText('If the site was exported again, reload the page').waitFor();
});
