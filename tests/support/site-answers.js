// Asks an exported site with the page's own modules, and holds its answers to a server's.
import assert from 'node:assert/strict';

import { Routes } from '../../static/offline/routes.js';
import { query } from './critline.js';
import { openStore, spread } from './site.js';

/** A function that gives the JSON of a route, with no browser. */
export function openAnswers(folder, store = openStore(folder)) {
    const routes = new Routes(store);
    return async (route) => {
        const { pathname, searchParams } = new URL(`file:///export${route}`);
        return JSON.parse(await routes.answer('GET', pathname, searchParams));
    };
}

/** An export is for strangers, so its warnings name files without their folders. */
function withoutFolders(answer) {
    for (const warning of answer?.import_warnings ?? [])
        warning.message = warning.message.replace(/(?<=^|\s)\/\S*\//g, '');
    return answer;
}

export async function assertSame(ask, server, route) {
    const [own, served] = await Promise.all([ask(route), server.profile(route)]);
    assert.deepEqual({ route, ...own }, { route, ...withoutFolders(served) });
    return own;
}

/** A site may say that it lacks a guess, or refuse a moment. `tally` counts those. */
async function assertSameWhy(ask, server, route, tally) {
    const served = await server.profile(route);
    tally.asked++;
    const answer = await ask(route).catch((error) => assert.match(error.message, /needs a server/));
    if (!answer) {
        tally.refused++;
        return served;
    }
    const { guess_needs_server: lacksGuess, ...own } = answer;
    if (lacksGuess) tally.unguessed++;
    assert.deepEqual({ route, ...own }, { route, ...served, ...(lacksGuess && { guess: null }) });
    return served;
}

/** The details of up to `most` intervals, why each was late, and the next link from there. */
export async function assertSameIntervals(ask, server, profile, most = Infinity) {
    const tally = { asked: 0, refused: 0, unguessed: 0 };
    const all = query(profile, 'SELECT id, kind, stop_ns FROM named_intervals');
    const seen = new Set();
    for (const { id, kind, stop_ns: stop } of spread(all, most)) {
        await assertSame(ask, server, `/intervals/${id}?limit=200`);
        const { decided } = await assertSameWhy(ask, server, `/intervals/${id}/why`, tally);
        const next = decided && `/intervals/${decided.interval_id}/why?at_ns=${decided.at_ns}`;
        const atEnd = kind !== 'event' && `/intervals/${id}/why?at_ns=${stop}&skip=runtime`;
        for (const route of [next, atEnd]) {
            if (route && !seen.has(route)) await assertSameWhy(ask, server, route, tally);
            seen.add(route);
        }
    }
    return tally;
}

/** The steps at some instants and in some windows. A picture must cover its window, and have
 * every step that is a pixel long. */
export async function assertSamePath(ask, server) {
    for (const scope of ['application', 'full']) {
        const route = `/critical-path/steps?scope=${scope}`;
        await assertSame(ask, server, `/critical-path?scope=${scope}&limit=1`);
        const whole = await assertSame(ask, server, `${route}&pixels=2048`);
        for (const { start_ns: time } of spread(whole.steps, 5))
            await assertSame(ask, server, `${route}&at_ns=${time}`);
        await assertSame(ask, server, `${route}&at_ns=${whole.stop_ns}`);
        for (const part of [2, 7, 300]) {
            const length = Math.ceil((whole.stop_ns - whole.start_ns) / part);
            const start = whole.stop_ns - length - Math.floor(length / 2);
            const window = `${route}&start_ns=${start}&stop_ns=${start + length}`;
            const exact = await server.profile(`${window}&limit=100000`);
            if (exact.steps.length < 50_000) assert.deepEqual(await ask(window), exact, window);
            const { steps } = await ask(`${window}&pixels=300`);
            const isLong = (step) => step.stop_ns - step.start_ns > (2 * length) / 300;
            if (!exact.next)
                assert.deepEqual(
                    steps.filter((step) => !step.count).filter(isLong),
                    exact.steps.filter(isLong),
                    window,
                );
            steps.forEach((step, i) => assert.equal(step.start_ns, steps[i - 1]?.stop_ns ?? start));
            assert.equal(steps.at(-1)?.stop_ns ?? start, start + length);
        }
    }
}

export async function assertSameWholeRun(ask, server) {
    const routes = [
        '/report',
        '/efficiency',
        '/results/slack',
        '/results/clock',
        '/machine',
        '/memories',
        '/traffic',
        '/statistics',
        '/statistics?view=top-down',
        '/statistics?view=bottom-up',
    ];
    for (const route of routes) await assertSame(ask, server, route);
    assert.deepEqual(await ask('/code'), { ...(await server.profile('/code')), code: 'exported' });
    for (const { node } of (await ask('')).nodes)
        await assertSame(ask, server, `/tracks?node=${node}`);
    const { iteration_count: count } = await assertSame(ask, server, '/iteration-bars?pixels=1');
    for (const range of ['pixels=3', 'pixels=256', `pixels=7&first=${count >> 1}&count=300`])
        await assertSame(ask, server, `/iteration-bars?${range}`);
    if (!count) return;
    await assertSame(ask, server, '/efficiency?iterations=steady');
    for (const index of [0, count >> 1, count - 1])
        await assertSame(ask, server, `/iteration-costs/${index}`);
}

/** Two pages of the list in each order that is given, and the spans in half of the run. */
export async function assertSameSearch(ask, server, text, orders = ['start']) {
    const q = `q=${encodeURIComponent(text)}`;
    let first;
    for (const order of orders) {
        const route = `/search?${q}&sort=${order}&limit=5&bins=100`;
        first = await assertSame(ask, server, route);
        if (first.next) await assertSame(ask, server, `${route}&cursor=${first.next}`);
    }
    const { start_ns: start, stop_ns: stop, matches } = first;
    const tracks = [...new Set(matches.map((match) => match.track_id))];
    const window = `start_ns=${Math.floor((start + stop) / 2)}&stop_ns=${stop + 9}&pixels=400`;
    await assertSame(
        ask,
        server,
        `/search/spans?${q}&${window}${tracks.length ? `&tracks=${tracks}` : ''}`,
    );
    return first.count;
}
