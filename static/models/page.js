// The page of models. Its choices live in its fragment: run=[SIZE=]ID for each run, at and metric.

import { listProfiles, ProfileClient } from '../api/client.js';
import { showMain, showScreen } from '../shell/shell.js';
import { byId, element, messageOf } from '../util/dom.js';
import { formatCount, formatNumber } from '../util/format.js';
import { modelFigure } from './plot.js';

/** @import {ProfileEntry} from '../api/types.js' */
/** @import {Models} from './plot.js' */

const MAX_PLOTS = 24;
const LEGEND = 'Dots are measured, the line is fitted, and its dashes lead to the prediction.';

const metric = byId('metric', HTMLSelectElement);
const at = byId('at', HTMLInputElement);
let newest = 0;

function readChoices() {
    const fields = new URLSearchParams(location.hash.slice(1));
    const runs = fields.getAll('run').map((text) => {
        const [id, size = ''] = text.split('=').reverse();
        return { text, id, size };
    });
    return { runs, at: fields.get('at') ?? '', metric: fields.get('metric') ?? '' };
}

/**
 * @param {string} title
 * @param {string} legend
 * @param {HTMLElement[]} figures
 */
function show(title, legend, figures = []) {
    byId('status', HTMLElement).textContent = title;
    byId('legend', HTMLElement).textContent = legend;
    byId('plots', HTMLElement).replaceChildren(...figures);
}

/** @param {Models} answer */
function showModels(answer) {
    const notes = [LEGEND];
    if (answer.next) notes.push(`These are the largest ${MAX_PLOTS}.`);
    if (answer.left_out)
        notes.push(`Left out: ${formatCount(answer.left_out, 'name')} found at too few sizes.`);
    const figures = answer.models.map((model) => modelFigure(model, answer));
    show(`What will dominate at size ${formatNumber(answer.at)}`, notes.join(' '), figures);
}

async function fit() {
    const turn = ++newest;
    const { runs, ...settings } = readChoices();
    const [first, ...others] = runs;
    if (!first) {
        show('Choose runs of five or more sizes', 'A size left empty is the number of nodes.');
        return;
    }
    show('Fitting…', '');
    const run = others.map(({ text }) => text);
    try {
        const query = { ...settings, size: first.size, run, limit: MAX_PLOTS };
        const answer = await new ProfileClient(first.id).get('/models', query);
        if (turn === newest) showModels(answer);
    } catch (error) {
        if (turn === newest) show('No models', messageOf(error));
    }
}

/** @param {ProfileEntry} entry */
function runRow({ id, name }) {
    const chosen = element('input', { type: 'checkbox' });
    const size = element('input', { placeholder: 'nodes', 'aria-label': `Size of ${name}` });
    size.addEventListener('input', () => (chosen.checked = true));
    return { id, chosen, size, node: element('div', {}, element('label', {}, chosen, name), size) };
}

async function start() {
    const { profiles } = await listProfiles();
    const rows = profiles
        .filter(({ state }) => state !== 'failed')
        .sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }))
        .map(runRow);
    byId('runs', HTMLElement).replaceChildren(...rows.map(({ node }) => node));

    function restore() {
        const choices = readChoices();
        metric.value = choices.metric;
        at.value = choices.at;
        for (const { id, chosen, size } of rows) {
            const run = choices.runs.find((candidate) => candidate.id === id);
            chosen.checked = Boolean(run);
            size.value = run?.size ?? '';
        }
        fit();
    }

    byId('choices', HTMLFormElement).addEventListener('change', () => {
        const fields = new URLSearchParams();
        for (const { id, chosen, size } of rows) {
            const given = size.value.trim();
            if (chosen.checked) fields.append('run', given ? `${given}=${id}` : id);
        }
        if (at.value.trim()) fields.set('at', at.value.trim());
        if (metric.value) fields.set('metric', metric.value);
        history.pushState(null, '', `#${fields}`);
        fit();
    });
    addEventListener('hashchange', restore);
    restore();
    showMain(byId('models', HTMLElement));
}

start().catch((error) => showScreen('Could not list the profiles', messageOf(error)));
