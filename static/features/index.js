// The viewer's features, one row each: see "Adding a feature" in docs/viewer.md. They are mounted
// in this order, which is also that of their tabs. A feature may use only those above it.

/** @import {Feature} from '../core/viewer.js' */

/** @type {Promise<Feature[]>} */
export const FEATURES = Promise.all([
    import('./iterations/feature.js'),
    import('./overview/feature.js'),
    import('./loop-name/feature.js'),
    import('./details/feature.js'),
    import('./code/feature.js'),
    import('./path/feature.js'),
    import('./path-tab/feature.js'),
    import('./search/feature.js'),
    import('./select/feature.js'),
    import('./statistics/feature.js'),
    import('./efficiency/feature.js'),
    import('./why/feature.js'),
    import('./highlight/feature.js'),
    import('./lines/feature.js'),
    import('./memory/feature.js'),
    import('./channels/feature.js'),
    import('./sql/feature.js'),
    import('./export/feature.js'),
    import('./sharing/feature.js'),
    import('./warnings/feature.js'),
    import('./kept/feature.js'),
    import('./compare/feature.js'),
    import('./versions/feature.js'),
]);
