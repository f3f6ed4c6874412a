// The tab that a profile opens with: the run, where its critical path went, and the findings.
// The last two follow the region.

import { Job } from '../../core/data/job.js';
import { nodeOf } from '../../core/data/tracks.js';
import { Inquiry } from '../../core/panel/inquiry.js';
import { aside, caution, headline, jobStatus, refill, section } from '../../core/panel/parts.js';
import { NO_REGION } from '../../core/region.js';
import { button, element } from '../../util/dom.js';
import {
    formatCount,
    formatDuration,
    formatNumber,
    formatSpan,
    spanOf,
    spanQuery,
} from '../../util/format.js';
import { findingList, pathBreakdown } from './findings.js';

/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Findings, Machine} from './types.js' */

export const style = 'features/overview/overview.css';

const ID = 'overview';
/** A drag must rest this long before the server is asked. */
const SETTLE_MS = 200;
const MAX_NAMED_NODES = 8;

/** @param {Machine} machine */
function describeMachine({ hosts, processors }) {
    // A line must not break between a count and what it counts.
    const parts = processors.map(({ name, count }) => `${formatNumber(count)}\u00a0${name}`);
    return aside([...parts, ...(hosts ? [formatCount(hosts, 'host')] : [])].join(' · '));
}

/**
 * Findings know nodes but not tracks, so a region's rows stand for their whole nodes.
 * @param {NonNullable<Findings['within']>} within
 */
function describeScope(within) {
    const about = `The critical path and the findings are of ${formatSpan(spanOf(within))}`;
    const { nodes } = within;
    if (!nodes) return `${about}, on all tracks.`;
    const named = `${nodes.length > 1 ? 'nodes' : 'node'} ${nodes.join(', ')}`;
    const where = nodes.length > MAX_NAMED_NODES ? formatCount(nodes.length, 'node') : named;
    return `${about}, on all tracks of ${where}. Shares are of the path on every node.`;
}

class OverviewTab {
    #viewer;
    /** @type {Job<Findings>} */
    #job;
    #machine = element('div');
    #machineInquiry;
    #scope = element('header', { hidden: '' });
    #breakdown = element('div');
    #findings = element('div');

    /** @param {Viewer} viewer */
    constructor(viewer) {
        const { profile, client } = viewer.data;
        this.#viewer = viewer;
        this.#job = new Job(client, '/report');
        this.#machineInquiry = new Inquiry(viewer.timeline, this.#machine);
        this.#job.subscribe(() => this.#show());
        const size = headline(
            formatDuration(profile.stop_ns - profile.start_ns),
            `on ${formatCount(profile.nodes.length, 'node')}`,
        );
        const warnings = profile.warnings.map(({ message }) => caution(message));
        const run = section('The run', size, this.#machine, ...warnings);
        const columns = [element('div', {}, run), this.#breakdown, this.#findings];
        this.content = element('div', { class: 'overview-tab' }, this.#scope, ...columns);
    }

    /** Asks for what the tab lacks, if it is open. */
    update() {
        const { panel, data, store } = this.#viewer;
        if (panel.open !== ID) return;
        this.#machineInquiry.ask('machine', async () => [
            describeMachine(await data.client.get('/machine')),
        ]);
        const { region, regionTracks } = store.state;
        const nodes = [...new Set(regionTracks.map(nodeOf))].join();
        this.#job.ask({ ...spanQuery(region), nodes }, region ? SETTLE_MS : 0);
    }

    #show() {
        const viewer = this.#viewer;
        const { busy } = this.#job;
        // The last answer is about another region, so it must not stay while the next is found.
        const report = busy ? null : this.#job.value;
        const widen = button({ class: 'link' }, () => viewer.store.update(NO_REGION), 'Whole run');
        this.content.ariaBusy = String(busy);
        this.#scope.hidden = !report?.within && !report?.scope_needs_server;
        if (report?.within) refill(this.#scope, describeScope(report.within), widen);
        else refill(this.#scope, 'These are of the whole run: those of a region need a server.');
        const waiting = [section('Critical path', jobStatus(this.#job))];
        refill(this.#breakdown, ...(report ? pathBreakdown(viewer, report) : waiting));
        refill(this.#findings, ...(report ? findingList(viewer, report) : []));
    }
}

/** @param {Viewer} viewer */
export function mount(viewer) {
    const tab = new OverviewTab(viewer);
    viewer.panel.add({ id: ID, title: 'Overview', content: tab.content, followsRegion: true });
    viewer.store.follow(['panel', 'region', 'regionTracks'], () => tab.update());
}
