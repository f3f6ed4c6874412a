import js from '@eslint/js';
import globals from 'globals';

export default [
    { ignores: ['build/'] },
    js.configs.recommended,
    {
        linterOptions: { reportUnusedDisableDirectives: 'error' },
        rules: {
            eqeqeq: ['error', 'smart'],
            'no-eval': 'error',
            'no-implied-eval': 'error',
            'no-throw-literal': 'error',
            'no-unused-vars': ['error', { argsIgnorePattern: '^_' }],
            'no-var': 'error',
            'prefer-const': 'error',
        },
    },
    {
        files: ['static/**'],
        languageOptions: { globals: globals.browser },
        rules: {
            'no-restricted-properties': [
                'error',
                ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({
                    property,
                    message: 'Text from a log must stay text.',
                })),
            ],
        },
    },
    { files: ['tests/**', '*.js'], languageOptions: { globals: globals.node } },
    // These pass functions to the page.
    {
        files: ['tests/browser/**', 'tests/bench/**'],
        languageOptions: { globals: globals.browser },
    },
];
