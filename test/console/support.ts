import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Browser, chromium, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect } from 'vitest';
import { apiOf } from '../support/api';
import { startTidings, Tidings } from '../support/app';
import { eventually } from '../support/wait';

const BROWSER_NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const BROWSER_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];
const WAIT_MS = 20_000;

const folders = (process.env.PATH ?? '').split(delimiter);
const executablePath = BROWSER_NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);

function whyNotHere() {
  if (!executablePath) return 'There is no chromium on PATH.';
  if (!existsSync(join(__dirname, '../../dist/console/index.html')))
    return 'The console is not built: run "node console/build.js".';
  return undefined;
}

export interface Stage {
  tidings: Tidings;
  api: ReturnType<typeof apiOf>;
  /** Opens a path in a fresh browser profile and signs in. A null key stays on the sign-in form. */
  open(path: string, key?: string | null): Promise<Page>;
  keyFor(role: string): Promise<{ id: string; secret: string }>;
  /** Fills the server before the first test. A `beforeAll` would run alongside the one that starts it. */
  seed(fill: () => Promise<void>): void;
}

/**
 * A suite with a browser and a server of its own. Every test also fails on an uncaught error, a script's dialog, a
 * violation of the content security policy, or a request to another origin, which is stopped before it leaves.
 */
export function describeConsole(title: string, suite: (stage: Stage) => void) {
  const problem = whyNotHere();
  if (problem && process.env.CI === 'true') throw new Error(`Cannot test the console. ${problem}`);
  if (problem) console.warn(`Skipping "${title}". ${problem}`);

  (problem ? describe.skip : describe)(title, () => {
    let browser: Browser;
    const offences: string[] = [];
    const seeds: (() => Promise<void>)[] = [];
    const stage = { open, keyFor, seed: (fill) => void seeds.push(fill) } as Stage;

    function keyFor(role: string) {
      return stage.api.one(`mutation { createApiKey(name: "Test ${role}", role: ${role}) { id secret } }`);
    }

    async function open(path: string, key: string | null = stage.tidings.adminKey) {
      const { url } = stage.tidings;
      const context = await browser.newContext({ baseURL: url, locale: 'en-US', timezoneId: 'UTC' });
      context.setDefaultTimeout(WAIT_MS);
      await context.route(
        ({ origin }) => origin !== url,
        (route) => {
          offences.push(`A request to ${route.request().url()}`);
          return route.abort();
        },
      );
      const page = await context.newPage();
      page.on('pageerror', (error) => offences.push(`Uncaught: ${error.message}`));
      page.on(
        'console',
        (message) => /Content Security Policy|Blocked script/i.test(message.text()) && offences.push(message.text()),
      );
      page.on('dialog', (dialog) => {
        offences.push(`A script opened a dialog: ${dialog.message()}`);
        return dialog.dismiss();
      });
      await page.goto(path);
      if (key !== null) {
        await signIn(page, key);
        await page.waitForSelector('.shell');
      }
      return page;
    }

    beforeAll(async () => {
      [browser, stage.tidings] = await Promise.all([
        chromium.launch({ executablePath, args: BROWSER_FLAGS }),
        startTidings(),
      ]);
      stage.api = apiOf(stage.tidings);
      for (const seed of seeds) await seed();
    });
    afterEach(async () => {
      await Promise.all(browser.contexts().map((context) => context.close()));
      expect(offences.splice(0)).toEqual([]);
    });
    afterAll(async () => {
      await Promise.all([browser?.close(), stage.tidings?.stop()]);
    });
    suite(stage);
  });
}

const quoted = JSON.stringify;

/** What a user can reach: the open dialog if there is one, and otherwise the page. */
const reachable = (selector: string) => `dialog ${selector}, body:not(:has(dialog)) ${selector}`;

export const field = (page: Page, label: string) =>
  page
    .locator(reachable(`label:text-is(${quoted(label)}) + *`))
    .locator('xpath=descendant-or-self::*[@id]')
    .last();
export const fill = (page: Page, label: string, text: string) => field(page, label).fill(text);
export const choose = (page: Page, label: string, option: string) => field(page, label).selectOption({ label: option });

/** Clicks the first button or link of this name. */
export function press(page: Page, name: string) {
  return page
    .locator(reachable(`:is(button, a):is(:text-is(${quoted(name)}), [aria-label=${quoted(name)}])`))
    .first()
    .click();
}

/** Presses a dialog's button, and waits for the dialog to close. */
export async function confirm(page: Page, name: string) {
  await press(page, name);
  await page.waitForSelector('dialog', { state: 'detached' });
}

/** Waits until an element that matches `within` shows the text. */
export async function sees(page: Page, text: string | RegExp, within = 'body') {
  await eventually(async () => {
    const shown = await page.locator(within).allTextContents();
    if (shown.some((one) => (typeof text === 'string' ? one.includes(text) : text.test(one)))) return true;
    throw new Error(
      `No ${within} shows ${text}, only ${quoted(shown)}. The page reads: ${await page.textContent('main')}`,
    );
  }, WAIT_MS);
}

export const stat = (page: Page, label: string, value: string | RegExp) =>
  sees(page, typeof value === 'string' ? new RegExp(`^${value}$`) : value, `.stat[aria-label=${quoted(label)}] strong`);

export async function signIn(page: Page, key: string) {
  await fill(page, 'API key', key);
  await page.keyboard.press('Enter');
}
