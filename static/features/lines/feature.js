// Colours and labels the intervals by their source line, in place of their name.

import { hueOfLine, NEUTRAL } from '../../core/paint/palette.js';
import { field, flag } from '../../core/state/fragment.js';
import { addTool } from '../../core/toolbar.js';
import { showNotice } from '../../shell/shell.js';
import { formatSource } from '../../util/format.js';
import { iconButton } from '../../util/icons.js';
import { secondTimelineParts } from '../iterations/feature.js';
import { pathOf } from '../path/feature.js';
import { Sources } from './sources.js';

/** @import {Guise} from '../../core/paint/frame.js' */
/** @import {Stage, With} from '../../core/stage.js' */
/** @import {Viewer} from '../../core/viewer.js' */

export const fields = { byLine: field('colour', flag('line')) };

const ICON = { path: 'M5.5 4.5L2 8l3.5 3.5M10.5 4.5L14 8l-3.5 3.5M9 3L7 13' };
const HELP = 'Colour and label by source line';
/** @type {Guise} */
const NO_LINE = { colour: NEUTRAL, label: '', source: '' };

/** @param {With<Stage, typeof fields>} stage */
function followLines({ store, data, timeline }) {
    const sources = new Sources(data);
    /** @type {Map<string, Guise>} */
    const guises = new Map();
    /** @param {number} id */
    const guiseOf = (id) => {
        const source = sources.get(id);
        if (!source) return NO_LINE;
        const guise = guises.get(source) ?? {
            colour: hueOfLine(source),
            label: formatSource(source),
            source,
        };
        guises.set(source, guise);
        return guise;
    };
    timeline.waitsFor.push(sources);
    timeline.layers.push(() => sources.fetchWanted());
    store.follow(['byLine'], ({ byLine }) => {
        timeline.guiseOf = byLine ? guiseOf : null;
    });
}

/** @param {With<Viewer, typeof fields>} viewer */
export function mount(viewer) {
    const { store, commands } = viewer;
    const flip = () => {
        store.update({ byLine: !store.state.byLine });
        if (store.state.byLine && pathOf(viewer).summary.value?.by_source.length === 0)
            showNotice(
                'The logs give no source line for the critical path. What has none is grey.',
            );
    };
    const tool = iconButton(ICON, HELP, flip);
    followLines(viewer);
    secondTimelineParts.push(followLines);
    addTool(tool);
    store.follow(['byLine'], ({ byLine }) => (tool.ariaPressed = String(byLine)));
    commands.add('Page', [[['3'], HELP, flip]]);
}
