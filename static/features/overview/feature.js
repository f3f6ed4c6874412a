// The tab that a profile opens with: the run, where its critical path went, and the findings.

import { Job } from '../../core/data/job.js';
import { Inquiry } from '../../core/panel/inquiry.js';
import { aside, caution, headline, jobStatus, refill, section } from '../../core/panel/parts.js';
import { element } from '../../util/dom.js';
import { formatCount, formatDuration, formatNumber } from '../../util/format.js';
import { findingList, pathBreakdown } from './findings.js';

/** @import {Viewer} from '../../core/viewer.js' */
/** @import {Findings, Machine} from './types.js' */

export const style = 'features/overview/overview.css';

const ID = 'overview';

/** @param {Machine} machine */
function describeMachine({ hosts, processors }) {
    const parts = processors.map(({ name, count }) => `${formatNumber(count)} ${name}`);
    return aside([...parts, ...(hosts ? [formatCount(hosts, 'host')] : [])].join(' · '));
}

class OverviewTab {
    #viewer;
    /** @type {Job<Findings>} */
    #job;
    #machine = element('div');
    #machineInquiry;
    #breakdown = element('div');
    #findings = element('div');

    /** @param {Viewer} viewer */
    constructor(viewer) {
        const { profile, client } = viewer.data;
        this.#viewer = viewer;
        this.#job = new Job(client, '/results/findings');
        this.#machineInquiry = new Inquiry(viewer.timeline, this.#machine);
        this.#job.subscribe(() => this.#show());
        const size = headline(
            formatDuration(profile.stop_ns - profile.start_ns),
            `on ${formatCount(profile.nodes.length, 'node')}`,
        );
        const warnings = profile.warnings.map(({ message }) => caution(message));
        const run = section('The run', size, this.#machine, ...warnings);
        const columns = [element('div', {}, run), this.#breakdown, this.#findings];
        this.content = element('div', { class: 'overview-tab' }, ...columns);
    }

    /** Asks for what the tab lacks, if it is open. */
    update() {
        const { panel, data } = this.#viewer;
        if (panel.open !== ID) return;
        this.#machineInquiry.ask('machine', async () => [
            describeMachine(await data.client.get('/machine')),
        ]);
        this.#job.ask();
    }

    #show() {
        const { value, busy } = this.#job;
        this.content.ariaBusy = String(busy);
        if (!value) {
            refill(this.#breakdown, section('Critical path', jobStatus(this.#job)));
            return;
        }
        refill(this.#breakdown, ...pathBreakdown(this.#viewer, value));
        refill(this.#findings, ...findingList(this.#viewer, value));
    }
}

/** @param {Viewer} viewer */
export function mount(viewer) {
    const tab = new OverviewTab(viewer);
    viewer.panel.add({ id: ID, title: 'Overview', content: tab.content });
    viewer.store.follow(['panel'], () => tab.update());
}
