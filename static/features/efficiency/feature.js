// How well the ranks, threads and GPUs were used: a few lines in the overview, and a tab. Both are
// about the region if there is one, and otherwise about a loop's steady iterations or the whole run.

import { Job } from '../../core/data/job.js';
import { nodeOf } from '../../core/data/tracks.js';
import { jobStatus, refill } from '../../core/panel/parts.js';
import { NO_REGION } from '../../core/region.js';
import { button, element } from '../../util/dom.js';
import { formatBytes, formatCount, formatSpan, spanOf, spanQuery } from '../../util/format.js';
import { loopQuery } from '../iterations/feature.js';
import { overviewSummaries } from '../overview/feature.js';
import {
    causeSection,
    deviceSection,
    factorSection,
    percent,
    placeLink,
    waitSection,
} from './sections.js';

/** @import {Child} from '../../util/dom.js' */
/** @import {OverviewViewer} from '../overview/feature.js' */
/** @import {Efficiency} from './types.js' */

/** @typedef {Efficiency & {hasLoop: boolean, isOfLoop: boolean}} Answer */

export const style = 'features/efficiency/efficiency.css';

const TAB = 'efficiency';
const LEAST_ITERATIONS = 2;
/** The overview names a cause only if it has this share of the processors' time. */
const LEAST_CAUSE = 0.05;
/** The same for the share of the GPUs' time in which they wait for other ranks. */
const LEAST_WAITING = 0.005;

/** @param {Answer} answer */
function describeScope({ within, isOfLoop, scope_needs_server }) {
    if (scope_needs_server) return 'Of the whole run: a part of it needs a server.';
    if (!within) return 'Of the whole run.';
    const nodes = within.nodes ? `, on ${formatCount(within.nodes.length, 'node')}` : '';
    const what = isOfLoop ? 'the steady iterations, ' : '';
    return `Of ${what}${formatSpan(spanOf(within))}${nodes}.`;
}

class EfficiencyTab {
    #viewer;
    /** @type {Job<Answer>} */
    #job;
    #asked = '';
    content = element('div', { class: 'efficiency' });
    summary = element('p', { class: 'efficiency-summary' });

    /** @param {OverviewViewer} viewer */
    constructor(viewer) {
        this.#viewer = viewer;
        this.#job = new Job(viewer.data.client, '/efficiency');
        this.#job.subscribe(() => this.#show());
    }

    /** Asking again about the same scope does nothing, unless that failed. */
    ask() {
        const { store, data, timeline } = this.#viewer;
        const { region, regionTracks, judgesWhole } = store.state;
        const nodes = [...new Set(regionTracks.map(nodeOf))].join();
        const loop = loopQuery(this.#viewer);
        const asked = JSON.stringify([region, nodes, loop, judgesWhole]);
        if (asked === this.#asked && !this.#job.error) return;
        this.#asked = asked;
        const work = this.#job.start(async (signal) => {
            const chart = await data.client.get('/iteration-bars', { pixels: 1, ...loop }, signal);
            const hasLoop = chart.iteration_count >= LEAST_ITERATIONS;
            const isOfLoop = hasLoop && !region && !judgesWhole;
            const time = isOfLoop ? { iterations: 'steady', ...loop } : spanQuery(region);
            const answer = await data.client.get('/efficiency', { ...time, nodes }, signal);
            return { ...answer, hasLoop, isOfLoop };
        });
        if (this.#viewer.panel.open === TAB) timeline.busyWith(work);
    }

    /**
     * @param {string} text
     * @param {Partial<OverviewViewer['store']['state']>} change
     */
    #link(text, change) {
        return button({ class: 'link' }, () => this.#viewer.store.update(change), text);
    }

    /** @param {Answer} answer */
    #header(answer) {
        const { hasLoop, isOfLoop, scope_needs_server, traffic } = answer;
        const { region } = this.#viewer.store.state;
        const canSwitch = hasLoop && !region && !scope_needs_server;
        const other = isOfLoop ? 'Judge the run as a whole' : 'Judge the steady iterations';
        const bytes = traffic.messages.bytes + traffic.collectives.bytes;
        const amount = bytes ? `: ${formatBytes(bytes)}` : '';
        return element(
            'header',
            {},
            describeScope(answer),
            region && this.#link('Whole run', NO_REGION),
            canSwitch && this.#link(other, { judgesWhole: isOfLoop }),
            traffic.messages.count + traffic.collectives.count > 0 &&
                this.#link(`Traffic between ranks${amount}`, { panel: 'channels' }),
        );
    }

    /**
     * @param {Answer} answer
     * @returns {Child[]}
     */
    #summarise(answer) {
        const { parallel_efficiency, wait_causes, processors, devices, elapsed_ns } = answer;
        if (parallel_efficiency === null) return [];
        const [cause] = wait_causes;
        const isNamed =
            cause?.ns >= LEAST_CAUSE * elapsed_ns * processors[0].count &&
            (processors[0].ranks?.count ?? 0) > 1;
        const idle = devices.reduce((sum, { idle_share }) => sum + (idle_share ?? 0), 0);
        const waiting = devices.reduce((sum, own) => sum + own.waiting_ns / (own.span_ns || 1), 0);
        const andWaiting =
            waiting / devices.length >= LEAST_WAITING
                ? `, and ${percent(waiting / devices.length)} more waiting for other ranks`
                : '';
        const rank = cause?.node === null ? 'a rank not in the profile' : `rank ${cause?.node}`;
        const ofWhole = answer.scope_needs_server ? ' in the whole run' : '';
        return [
            this.#link(`Parallel efficiency ${percent(parallel_efficiency)}`, { panel: TAB }),
            `${ofWhole}: load balance ${percent(answer.load_balance)}`,
            ` × communication ${percent(answer.communication_efficiency)}.`,
            devices.length > 0 && ` GPUs ${percent(idle / devices.length)} idle${andWaiting}.`,
            ...(isNamed
                ? [` Most waited for: ${rank}, in `, placeLink(this.#viewer, cause), '.']
                : []),
        ];
    }

    #show() {
        const viewer = this.#viewer;
        const { busy, value } = this.#job;
        this.content.ariaBusy = String(busy);
        // The last answer is about another scope, so it must not stay while the next is found.
        if (busy || !value) {
            refill(this.content, jobStatus(this.#job));
            refill(this.summary);
            return;
        }
        const sections = element(
            'div',
            { class: 'sections' },
            element('div', {}, factorSection(value), deviceSection(value)),
            causeSection(viewer, value),
            waitSection(viewer, value),
        );
        refill(this.content, this.#header(value), sections);
        refill(this.summary, ...this.#summarise(value));
    }
}

/** @param {OverviewViewer} viewer */
export function mount(viewer) {
    const { panel, store } = viewer;
    const tab = new EfficiencyTab(viewer);
    panel.add({ id: TAB, title: 'Efficiency', content: tab.content, followsRegion: true });
    overviewSummaries.push(() => {
        if (panel.open === 'overview') tab.ask();
        return tab.summary;
    });
    store.follow(['panel', 'region', 'regionTracks', 'judgesWhole'], () => {
        if (panel.open === TAB) tab.ask();
    });
}
