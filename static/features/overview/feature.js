// The tab that a profile opens with. It is about the typical iteration if the run has a loop, and
// otherwise about the run as a whole. All but the run's facts follow the region.

import { Job } from '../../core/data/job.js';
import { nodeOf } from '../../core/data/tracks.js';
import { Inquiry } from '../../core/panel/inquiry.js';
import { aside, caution, headline, jobStatus, refill, section } from '../../core/panel/parts.js';
import { NO_REGION } from '../../core/region.js';
import { field, flag, writeFragment } from '../../core/state/fragment.js';
import { CORE_FIELDS } from '../../core/state/store.js';
import { button, element } from '../../util/dom.js';
import {
    formatCount,
    formatDuration,
    formatNumber,
    formatSpan,
    spanOf,
    spanQuery,
} from '../../util/format.js';
import { loopQuery } from '../iterations/feature.js';
import { findingList, pathBreakdown } from './findings.js';
import { idleAccount } from './idle.js';
import { describeLoop, describeSide, lineTable, steadyFindings } from './steady.js';

/** @import {With} from '../../core/stage.js' */
/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Findings, Machine, Steady} from './types.js' */

/** @typedef {With<Viewer, typeof fields>} OverviewViewer */

export { lineActions } from './findings.js';

/** Whether a run with a loop is judged as a whole all the same. */
export const fields = { judgesWhole: field('judge', flag('whole')) };

export const style = 'features/overview/overview.css';

/** Other features put their controls here, below the run's facts. */
export const runControls = element('div');

/**
 * Each gives a line of another feature's, which stands near the top. They are called once the report
 * has come, so that what they ask the server does not delay it.
 * @type {(() => HTMLElement)[]}
 */
export const overviewSummaries = [];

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

/**
 * @param {Findings} report
 * @param {boolean} isCut
 */
function describeNoLoop({ why_no_iterations, within, iteration_count }, isCut) {
    if (why_no_iterations) return `There is no typical iteration: ${why_no_iterations}.`;
    if (within || (isCut && iteration_count))
        return 'Too few iterations lie there to speak of a typical one.';
    return iteration_count
        ? `Its loop has too few steady iterations (${iteration_count} in all) to speak of a typical one.`
        : 'No loop was found, so this is about the run as a whole.';
}

/**
 * Heads the overview of a cut.
 * @param {OverviewViewer['data']['profile']} profile
 * @param {Findings | null} report
 */
function describeCut(profile, report) {
    const part = `This is a part of a longer run, from ${formatSpan(spanOf(profile))}. Findings miss any cause outside it.`;
    const leftOut = report?.path_warnings.find(({ code }) => code === 'left_out');
    return leftOut ? `${part} Note that ${leftOut.message}.` : part;
}

/** @param {OverviewViewer['store']['state']} state */
function isFirstView(state) {
    const first = { profile: state.profile, panel: ID };
    return writeFragment(CORE_FIELDS, state) === writeFragment(CORE_FIELDS, first);
}

class OverviewTab {
    #viewer;
    /** @type {Job<Findings>} */
    #job;
    #machine = element('div');
    #machineInquiry;
    #scope = element('header', { hidden: '' });
    #run;
    #isCut;
    #hasOpened = false;
    #columns = [element('div'), element('div'), element('div')];

    /** @param {OverviewViewer} viewer */
    constructor(viewer) {
        const { profile, client } = viewer.data;
        this.#viewer = viewer;
        this.#isCut = profile.warnings.some(({ code }) => code === 'cut');
        this.#job = new Job(client, '/report');
        this.#machineInquiry = new Inquiry(viewer.timeline, this.#machine);
        this.#job.subscribe(() => {
            this.#show();
            this.#openOnLateRank();
        });
        const size = headline(
            formatDuration(profile.stop_ns - profile.start_ns),
            `on ${formatCount(profile.nodes.length, 'node')}`,
        );
        const warnings = profile.warnings.map(({ message }) => caution(message));
        this.#run = section(`The ${this.#whole}`, size, this.#machine, runControls, ...warnings);
        this.content = element('div', { class: 'overview-tab' }, this.#scope, ...this.#columns);
        viewer.store.follow(['judgesWhole'], () => this.#show());
    }

    get #whole() {
        return this.#isCut ? 'part' : 'run';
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
        this.#job.ask(
            { ...spanQuery(region), nodes, ...loopQuery(this.#viewer) },
            region ? SETTLE_MS : 0,
        );
        // Another tab may have asked about another scope since the report came.
        if (!this.#job.busy) for (const summary of overviewSummaries) summary();
    }

    #show() {
        const viewer = this.#viewer;
        const { busy } = this.#job;
        // The last answer is about another region, so it must not stay while the next is found.
        const report = busy ? null : this.#job.value;
        const widen = button({ class: 'link' }, () => viewer.store.update(NO_REGION), 'Whole run');
        this.content.ariaBusy = String(busy);
        this.#scope.hidden = !report?.within && !report?.scope_needs_server && !this.#isCut;
        if (report?.within) refill(this.#scope, describeScope(report.within), widen);
        else if (report?.scope_needs_server)
            refill(
                this.#scope,
                `These are of the whole ${this.#whole}: those of a region need a server.`,
            );
        else refill(this.#scope, this.#isCut ? describeCut(viewer.data.profile, report) : '');
        const steady = viewer.store.state.judgesWhole ? null : report?.steady;
        const columns = report && steady ? this.#ofLoop(report, steady) : this.#ofWhole(report);
        this.content.classList.toggle('steady', Boolean(steady));
        this.#columns.forEach((column, i) => refill(column, ...columns[i]));
    }

    /** If one rank holds the others up, a view that nobody has chosen yet scrolls to that rank. */
    #openOnLateRank() {
        const report = this.#job.busy ? null : this.#job.value;
        if (!report || this.#hasOpened) return;
        this.#hasOpened = true;
        const { store, navigation, timeline } = this.#viewer;
        const first = (report.steady ?? report).findings[0];
        const id = first?.code === 'late_rank' && first.link?.interval_id;
        if (id && isFirstView(store.state)) timeline.busyWith(navigation.scrollToWork(id));
    }

    /**
     * @param {boolean} judgesWhole
     * @param {string} text
     */
    #switchTo(judgesWhole, text) {
        const link = button(
            { class: 'link' },
            () => this.#viewer.store.update({ judgesWhole }),
            text,
        );
        return element('p', { class: 'switch' }, link);
    }

    /**
     * @param {Findings} report
     * @param {Steady} steady
     */
    #ofLoop({ window_ns, within }, steady) {
        const viewer = this.#viewer;
        const isStartUp =
            !this.#isCut && steady.warm_up_count && steady.start_up.lead_in_ns === undefined;
        const before = isStartUp ? 'Start-up and warm-up' : 'Before them';
        const summary = [
            ...describeLoop(viewer, steady),
            ...overviewSummaries.map((summary) => summary()),
            describeSide(viewer, before, steady.start_up, window_ns),
            describeSide(viewer, 'After them', steady.shutdown, window_ns),
            this.#switchTo(true, `Judge the ${within ? 'region' : this.#whole} as a whole`),
            this.#run,
        ];
        const accounts = [lineTable(viewer, steady), idleAccount(viewer, steady.idle)];
        return [summary, [steadyFindings(viewer, steady)], accounts];
    }

    /** @param {Findings | null} report null until it has come */
    #ofWhole(report) {
        const viewer = this.#viewer;
        if (!report) return [[this.#run], [section('Critical path', jobStatus(this.#job))], []];
        const loop = report.steady
            ? this.#switchTo(false, 'Judge the typical iteration')
            : aside(describeNoLoop(report, this.#isCut));
        const findings = [...findingList(viewer, report), idleAccount(viewer, report.idle)];
        const summaries = overviewSummaries.map((summary) => summary());
        return [[this.#run, loop], pathBreakdown(viewer, report), [...summaries, ...findings]];
    }
}

/** @param {OverviewViewer} viewer */
export function mount(viewer) {
    const tab = new OverviewTab(viewer);
    viewer.panel.add({ id: ID, title: 'Overview', content: tab.content, followsRegion: true });
    viewer.store.follow(['panel', 'region', 'regionTracks'], () => tab.update());
}
