// Lets the user say what an iteration is, as --iteration NAME does.

import { element, messageOf } from '../../util/dom.js';
import { runControls } from '../overview/feature.js';

/** @import {IterationViewer} from '../iterations/feature.js' */

export const needsServer = true;
export const style = 'features/loop-name/loop-name.css';

/** @param {IterationViewer} viewer */
export function mount({ store, data, timeline }) {
    const name = element('input', {
        value: store.state.loopName,
        placeholder: 'found automatically',
        title: 'The range or task that comes once in each iteration',
        autocomplete: 'off',
        spellcheck: 'false',
    });
    const refusal = element('p', { role: 'alert' });
    const form = element(
        'form',
        { class: 'loop-name' },
        element('label', {}, 'Iterate by', name),
        element('button', { class: 'plain' }, 'Apply'),
    );
    const apply = async () => {
        const loopName = name.value.trim();
        refusal.textContent = '';
        if (loopName === store.state.loopName) return;
        await data.client.get('/iterations', { iteration: loopName, limit: 1 });
        store.update({ iteration: null, beside: null, bars: null, loopName });
    };
    form.addEventListener('submit', (event) => {
        event.preventDefault();
        timeline.busyWith(apply().catch((error) => refusal.append(messageOf(error))));
    });
    runControls.append(form, refusal);

    // The strip, the second timeline and several tabs are built for one loop, so all start afresh.
    store.subscribe(['loopName'], () => {
        history.replaceState(history.state, '', store.fragment);
        location.reload();
    });
}
