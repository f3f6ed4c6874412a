// An owner and a guest, each in a browser of their own.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { test } from 'node:test';

import { assertNear, findInterval, useBrowser } from '../support/browser.js';
import { sample } from '../support/paths.js';
import { share } from '../support/sharing.js';

const { serve, open } = await useBrowser();
const { open: openElsewhere } = await useBrowser();
const server = await serve(['ranges', 'chain'].map(sample), { flags: ['--token', 'owner'] });

const TEXT = '<img src=x> is slow here';
const notes = (view) => view.page.getByRole('region', { name: 'Notes' });
const linkIn = (view) => view.page.getByRole('textbox', { name: 'Link', exact: true }).inputValue();
const minimap = (view) => view.page.locator('#minimap').evaluate((canvas) => canvas.toDataURL());

async function type(view, name, text) {
    await view.page.getByRole('textbox', { name }).fill(text);
    await view.page.keyboard.press('Enter');
}

test('a second browser opens a shared link, and sees the same view and notes', async (t) => {
    const { id } = await findInterval(server, 'foo');
    const permissions = ['clipboard-read', 'clipboard-write'];
    const owner = await open(t, server, `#v=1&sel=${id}`, { permissions });
    await owner.press('f', 's', 'm');
    const bare = await owner.picture();
    await type(owner, 'New note', TEXT);
    await notes(owner).getByText(TEXT).waitFor();
    await type(owner, 'Name of the view', 'Around foo');
    await owner.button('Around foo').waitFor();
    await owner.settle();
    assert.notEqual(await owner.picture(), bare);

    await owner.button('Share').click();
    await type(owner, 'Label', 'for the team');
    await owner.page.getByText('Copied').waitFor();
    assert.equal(await owner.page.getByText('Revoke ends nothing').count(), 0);
    const link = await linkIn(owner);
    assert.match(link, /^http:\/\/[\d.:]+\/s\/\w{26}$/);
    assert.equal(await owner.page.evaluate('navigator.clipboard.readText()'), link);
    await owner.press('Escape');

    const guest = await openElsewhere(t, server, link, { settle: false });
    await notes(guest).getByText(TEXT).waitFor();
    await guest.settle();
    assert.equal(await guest.url(), await owner.url());
    assert.equal(await guest.picture(), await owner.picture());
    assert.equal(await notes(guest).getByRole('button').count(), 1, 'no Add, Edit or Delete');
    assert.equal(await notes(guest).locator('img').count(), 0);
    assert.ok(await guest.button('Save view').isHidden());
    const [{ expires }] = await guest.page.context().cookies();
    assertNear(expires - Date.now() / 1000, 30 * 24 * 3600, 600);

    await guest.press('0');
    await guest.click(guest.button('Around foo'));
    assert.deepEqual(await guest.window(), await owner.window());
    await guest.button('Share').click();
    assert.equal(await linkIn(guest), await guest.url());
    await guest.press('Escape');

    await guest.page.getByRole('tab', { name: 'Notes' }).click();
    await owner.button('Edit').click();
    await type(owner, 'Text of the note', 'mended');
    await notes(guest).getByText('mended').waitFor();

    await owner.button('Share').click();
    await owner.button('Revoke').click();
    await owner.button('Revoke for good?').click();
    await guest.page.getByText('has expired or was revoked').waitFor();
    assert.ok(await guest.button('Share').isHidden());
    await guest.page.reload();
    await guest.page.getByRole('heading', { name: 'This page needs a link that works' }).waitFor();
    await guest.page.goto(link);
    await guest.page.getByText('This link does not work').waitFor();
    guest.errors = guest.errors.filter((error) => !/status of 40[14]/.test(error));
});

test('a note on the ruler marks the minimap, opens from its flag and is deleted', async (t) => {
    const { id } = server.profiles[1];
    const run = await server.api(`/profiles/${id}`);
    const ruler = [run.start_ns, Math.round((run.start_ns + run.stop_ns) / 2)];
    const view = await open(t, server, `#v=1&p=${id}&ruler=${ruler}`);
    await view.press('m');
    await type(view, 'New note', 'start-up');
    await notes(view).getByText('start-up').waitFor();
    const [note] = (await server.api(`/profiles/${id}/notes`)).notes;
    assert.deepEqual([note.start_ns, note.stop_ns], ruler);

    await view.press('Escape', 'Escape', 'Escape');
    assert.equal(await view.field('panel'), null);
    const { x, y, height } = await view.canvas.boundingBox();
    await view.clickAt({ x: x + 10, y: y + height - 12 });
    assert.equal(await view.field('panel'), 'notes');
    const marked = await minimap(view);
    await view.button('Delete').click();
    await view.button('Delete for good?').click();
    await notes(view).getByText('None yet.').waitFor();
    await view.settle();
    assert.notEqual(await minimap(view), marked);
});

test("a link to a long view works under a proxy's prefix, and its cookie stays there", async (t) => {
    const proxy = http.createServer(({ url, headers }, response) => {
        if (!url.startsWith('/team/')) return response.writeHead(204).end();
        const options = { path: url.slice('/team'.length), headers, agent: false };
        const forwarded = http.get(server.origin, options, (answer) =>
            answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
        );
        return forwarded.on('error', () => response.destroy());
    });
    await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
    const filter = 'x'.repeat(10_000);
    const { secret } = await share(server, server.profiles[1], { view: `filter=${filter}` });
    const link = `http://127.0.0.1:${proxy.address().port}/team/s/${secret}`;
    const opening = openElsewhere(t, server, link, { settle: false });
    const guest = await opening.finally(() => t.after(() => proxy.close()));
    await guest.page.getByText('No tracks match').waitFor();
    assert.equal(await guest.field('filter'), filter);
    assert.equal(await guest.field('p'), server.profiles[1].pinned_id);
    const [{ path, httpOnly }] = await guest.page.context().cookies();
    assert.deepEqual({ path, httpOnly }, { path: '/team', httpOnly: true });

    // The cookie outlasts the browser, and a bookmark of another run, whose link has ended, says so.
    const { cookies } = await guest.page.context().storageState();
    const storageState = { cookies: cookies.filter(({ expires }) => expires > 0), origins: [] };
    const bookmark = new URL(`#v=1&p=${server.profiles[0].pinned_id}`, await guest.url()).href;
    const later = await openElsewhere(t, server, bookmark, { settle: false, storageState });
    await later.page.getByText('Your link to this run has expired or was revoked').waitFor();
    await later.page.goto(await guest.url());
    await later.page.getByText('No tracks match').waitFor();
    await later.page.close();
    later.errors = later.errors.filter((error) => !error.includes('status of 403'));
});
