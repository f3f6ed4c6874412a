// Drives the system's Chromium ($CHROMIUM, or the one on PATH) through playwright-core.
import assert from 'node:assert/strict';

import { chromium } from 'playwright-core';

import { findProgram } from './paths.js';

/** A headless Playwright Browser. Close it when done. */
export function launchBrowser() {
    const executablePath =
        process.env.CHROMIUM ?? findProgram('chromium') ?? findProgram('chromium-browser');
    assert.ok(executablePath, 'Chromium is not on PATH: install it, or set CHROMIUM');
    return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

/** Opens a URL in a fresh context: `{page, errors}`. `errors` collects what the page reports. */
export async function openPage(browser, url, contextOptions = {}) {
    const page = await browser.newPage({
        viewport: { width: 1440, height: 900 },
        ...contextOptions,
    });
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.stack ?? error.message));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    await page.goto(url);
    return { page, errors };
}
