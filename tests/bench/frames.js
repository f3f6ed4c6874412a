// The viewer's script time for each frame while it pans and zooms.
// It is the CPU time of the page's thread, so other work on the machine adds little to it.
import { launchBrowser, openPage, View } from '../support/browser.js';
import { startServer } from '../support/server.js';

const OPEN_NODES = 20;
const FRAMES_PER_MOVE = 90;
/** Turns of the wheel, as [sideways, down]: in, across, further in, across, and out again. */
const MOVES = [[0, -15], [25, 0], [0, -25], [-25, 0], [0, 40]]; // prettier-ignore

/** Runs in the page: turns the wheel once a frame, and marks it and the callbacks in the trace. */
async function drive({ moves, frames }) {
    const nextFrame = window.requestAnimationFrame.bind(window);
    const canvas = document.getElementById('canvas');
    const { left, top, width } = canvas.getBoundingClientRect();
    const timed = (work) => {
        console.timeStamp('start');
        work();
        console.timeStamp('stop');
    };
    window.requestAnimationFrame = (callback) => nextFrame((now) => timed(() => callback(now)));
    const at = { clientX: left + 0.6 * width, clientY: top + 200 };
    canvas.dispatchEvent(new PointerEvent('pointermove', at));
    for (const [deltaX, deltaY] of moves) {
        for (let i = 0; i < frames; i++) {
            timed(() => canvas.dispatchEvent(new WheelEvent('wheel', { ...at, deltaX, deltaY })));
            await new Promise(nextFrame);
            console.timeStamp('frame');
        }
    }
}

/** The milliseconds between the marks of each frame, in ascending order. */
function frameTimes({ traceEvents }) {
    const marks = traceEvents
        .filter(({ name }) => name === 'TimeStamp')
        .sort((a, b) => a.ts - b.ts);
    const times = [];
    let spent = 0;
    for (const { args, tts: threadMicroseconds } of marks) {
        if (args.data.message === 'start') spent -= threadMicroseconds;
        else if (args.data.message === 'stop') spent += threadMicroseconds;
        else {
            times.push(spent / 1000);
            spent = 0;
        }
    }
    return times.sort((a, b) => a - b);
}

async function measure(browser, server, fragment) {
    const options = { viewport: { width: 1920, height: 1080 }, reducedMotion: 'no-preference' };
    const view = new View(await openPage(browser, server.url + (fragment || '#v=1'), options), {});
    await view.settle();
    await browser.startTracing(view.page, { categories: ['devtools.timeline'] });
    await view.page.evaluate(drive, { moves: MOVES, frames: FRAMES_PER_MOVE });
    const times = frameTimes(JSON.parse(await browser.stopTracing()));
    await view.page.close();
    return times[Math.floor(0.95 * (times.length - 1))] / 1000;
}

/** The 95th percentile in seconds: the worse of the page as it opens, and with nodes unfolded. */
export async function measureFrames(profile) {
    const server = await startServer(profile);
    const browser = await launchBrowser();
    try {
        const { nodes } = await server.profile();
        const open = nodes.slice(0, OPEN_NODES).map((node) => node.track_id);
        const folded = await measure(browser, server, '');
        return Math.max(folded, await measure(browser, server, `#fold=all&open=${open}`));
    } finally {
        await Promise.all([browser.close(), server.stop()]);
    }
}
