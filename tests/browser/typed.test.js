// Nothing that is typed is lost, whatever becomes of the page or the server.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { useBrowser } from '../support/browser.js';
import { waitFor } from '../support/critline.js';
import { sample, tempFolder } from '../support/paths.js';
import { add, ask } from '../support/sharing.js';

const { serve, open } = await useBrowser();
const ownDatabase = () => ['--database', path.join(tempFolder(), 'daemon.db')];

const box = (view, name) => view.page.getByRole('textbox', { name, exact: true });
const tab = (view, name) => view.page.getByRole('tab', { name, exact: true });
const shows = (view, text) => view.page.getByText(text).waitFor();

/** As a paste does, which unlike fill() obeys a field's limit. */
async function paste(view, name, text) {
    await box(view, name).focus();
    await view.page.keyboard.insertText(text);
}

function forgiveRefusals(view) {
    view.errors = view.errors.filter((error) => !error.startsWith('Failed to load resource'));
}

test('notes, views and links keep all that was typed', async (t) => {
    const server = await serve(sample('ranges'), { flags: ownDatabase() });
    const view = await open(t, server, '#v=1&panel=notes');
    const { page } = view;
    const saved = async (list) => (await server.profile(`/${list}`))[list];

    await t.test('a long note is saved whole, and one that is refused stays', async () => {
        const text = '語'.repeat(2003);
        await paste(view, 'New note', text);
        await page.keyboard.press('Enter');
        await view.button('Edit').waitFor();
        assert.equal((await saved('notes'))[0].text, text);

        await paste(view, 'New note', 'x'.repeat(70_000));
        await page.keyboard.press('Enter');
        await shows(view, /Not saved: the text is too long: it has 70000 bytes/);
        assert.equal((await box(view, 'New note').inputValue()).length, 70_000);
        await box(view, 'New note').fill('a draft');
    });

    await t.test('drafts outlast Escape, a poll, a reload and their note', async () => {
        const [{ id, start_ns: start }] = await saved('notes');
        await view.button('Edit').click();
        await box(view, 'Text of the note').fill('half an edit');
        await page.keyboard.press('Escape');
        await box(view, 'Text of the note').focus();
        await add(server, 'notes', { text: 'from elsewhere', start_ns: start });
        await shows(view, 'from elsewhere');
        await page.keyboard.type('!');
        await page.reload();
        assert.equal(await box(view, 'Text of the note').inputValue(), 'half an edit!');

        await ask(server, 'DELETE', `/profiles/${server.profiles[0].id}/notes/${id}`);
        await shows(view, 'Your text is now a new draft');
        assert.equal(await box(view, 'New note').inputValue(), 'a draft\n\nhalf an edit!');

        const [other] = await saved('notes');
        await view.button('Edit').click();
        await box(view, 'Text of the note').fill('while closed');
        const address = page.url();
        await page.goto('about:blank');
        await ask(server, 'DELETE', `/profiles/${server.profiles[0].id}/notes/${other.id}`);
        await page.goto(address);
        await shows(view, 'Your text is now a new draft');
        assert.match(await box(view, 'New note').inputValue(), /edit!\n\nwhile closed$/);
    });

    await t.test("an edit does not overwrite another's, even after a reload", async () => {
        const { start_ns } = await server.profile('');
        const { id } = await add(server, 'notes', { text: 'first', start_ns });
        await view.button('Edit').click();
        await box(view, 'Text of the note').fill('mine');
        const body = { text: 'theirs' };
        await ask(server, 'PATCH', `/profiles/${server.profiles[0].id}/notes/${id}`, { body });
        await page.reload();
        await box(view, 'Text of the note').press('Enter');
        await shows(view, 'someone changed this note meanwhile');
        assert.equal((await saved('notes'))[0].text, 'theirs');
        await box(view, 'Text of the note').press('Enter');
        await view.button('Edit').waitFor();
        assert.equal((await saved('notes'))[0].text, 'theirs\n\nmine');
    });

    await t.test('a named view holds any tab, and Back undoes going to it', async () => {
        await view.click(tab(view, 'Statistics'));
        await view.click(tab(view, 'Notes'));
        const name = 'a name that is longer than sixty characters, which once were all that fitted';
        await paste(view, 'Name of the view', name);
        await page.keyboard.press('Enter');
        await page.locator('#filter').fill('typed');
        await view.click(view.button(name));
        assert.deepEqual(
            [await view.field('panel'), await view.field('filter')],
            ['statistics', null],
        );
        await view.click(view.button('Previous view'));
        assert.equal(await view.field('filter'), 'typed');
    });

    await t.test('a selection query that an example replaced comes back', async () => {
        await view.click(tab(view, 'Select'));
        await paste(view, 'Selection query', 'by_name("half');
        await view.click(view.button('top(5, "self_ns")'));
        await view.button('Undo').click();
        assert.equal(await box(view, 'Selection query').inputValue(), 'by_name("half');
    });

    await t.test('the longest query is shared, and a link outlasts revoking another', async () => {
        const sql = `SELECT '${'é'.repeat(32_760)}'`;
        await view.click(tab(view, 'SQL'));
        await page.locator('.sql textarea').fill(sql);
        await page.keyboard.press('Control+Enter');
        await waitFor('the address', async () => (await view.field('sql')) === sql);

        await view.button('Share').click();
        await shows(view, /Everyone on the server’s machine can read.*Revoke ends nothing/);
        await paste(view, 'Label', 'first');
        await page.keyboard.press('Escape');
        await view.button('Share').click();
        await view.button('Copy a new link').click();
        const row = (label) => page.locator('#share li', { hasText: label });
        await row('first').waitFor();
        await paste(view, 'Label', 'second');
        await page.keyboard.press('Enter');
        await row('second').waitFor();
        const link = await box(view, 'Link').inputValue();

        await row('first').getByRole('button', { name: 'Revoke' }).dblclick();
        await row('first').waitFor({ state: 'detached' });
        assert.equal(await box(view, 'Link').inputValue(), link);
        await page.keyboard.press('Escape');
        await view.button('Share').click();
        await view.button('Copy again').click();
        assert.equal(await box(view, 'Link').inputValue(), link);

        await page.goto(link);
        assert.equal(await page.locator('.sql textarea').inputValue(), sql);
    });
    forgiveRefusals(view);
});

test('open pages say that the token is new, and carry on once it is shown', async (t) => {
    const library = tempFolder();
    fs.cpSync(sample('ranges'), path.join(library, 'run'), { recursive: true });
    let server = await serve([], { flags: ['--library', library] });
    const port = new URL(server.origin).port;
    const restart = async (...flags) => {
        await server.stop();
        server = await serve([], { port, flags: ['--library', library, ...flags] });
    };
    const view = await open(t, server, '#', { settle: false });
    const showToken = () => view.page.request.get(server.url);
    const changes = view.page.getByRole('button', { name: /^(Upload|Rename|Delete)/ });
    await view.button('Upload…').waitFor();
    assert.equal(await changes.count(), 4);

    await restart();
    await shows(view, 'new token, so this page can only read');
    assert.equal(await changes.count(), 0);
    await showToken();
    await view.button('Upload…').waitFor();

    await restart('--token', 'second');
    const shutOut = view.page.getByText('new token, so this page can load nothing more');
    await shutOut.waitFor();
    assert.equal(await changes.count(), 0);
    await showToken();
    await view.page.getByRole('link', { name: 'run', exact: true }).click();

    await view.click(tab(view, 'Notes'));
    await paste(view, 'New note', 'not yet saved');
    await restart('--token', 'third');
    await shutOut.waitFor();
    assert.equal(await box(view, 'New note').inputValue(), 'not yet saved');
    await showToken();
    await shutOut.waitFor({ state: 'hidden' });
    await box(view, 'New note').press('Enter');
    await view.button('Edit').waitFor();
    forgiveRefusals(view);
});
