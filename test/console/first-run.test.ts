import { expect, test } from 'vitest';
import { eventually } from '../support/wait';
import { confirm, describeConsole, fill, press, sees, signIn, stat } from './support';

describeConsole('the console on an empty install', (stage) => {
  test('refuses a wrong key, keeps a right one for the tab alone, and forgets it on signing out', async () => {
    const page = await stage.open('/categories', null);
    await sees(page, 'TIDINGS_ADMIN_KEY');
    await signIn(page, 'wrong');
    await sees(page, 'does not accept this key', '[role=alert]');

    await signIn(page, ` ${stage.tidings.adminKey} `);
    await sees(page, 'Transactional', 'table');
    await page.reload();
    await sees(page, 'Transactional', 'table');
    expect(await page.evaluate('localStorage.length + document.cookie.length')).toBe(0);

    await press(page, 'Sign out');
    await sees(page, 'Sign in', 'h1');
    expect(await page.evaluate('sessionStorage.length')).toBe(0);
  });

  test('guides a newcomer to a first message', async () => {
    const page = await stage.open('/');
    await sees(page, 'Sandbox mode');
    await press(page, 'Write a template');
    await fill(page, 'Template id', 'welcome');
    await press(page, 'Save template');

    await press(page, 'Add a recipient');
    await fill(page, 'Recipient id', 'me');
    await fill(page, 'Name', 'Ada');
    await fill(page, 'Email', 'not an address');
    await press(page, 'Save recipient');
    await sees(page, 'not an email address', 'dialog [role=alert]');
    await fill(page, 'Email', 'ada@example.com');
    await confirm(page, 'Save recipient');

    await press(page, 'Send a message');
    await confirm(page, 'Send');
    await sees(page, 'Sent', '.page-head .badge');
    await press(page, 'Outbox');
    await sees(page, 'Welcome, Ada', '.pick-list');
    expect(await page.frameLocator('iframe').locator('body').innerText()).toContain('Hello Ada');

    await press(page, 'Overview');
    await stat(page, 'Sent', '1');
    expect(await page.locator('.guide').count()).toBe(0);
  });

  test('works by keyboard on a narrow screen, and follows the theme until one is chosen', async () => {
    const page = await stage.open('/api-keys');
    const theme = () => page.getAttribute('html', 'data-theme');
    const focused = () => page.evaluate('document.activeElement.textContent');
    await page.setViewportSize({ width: 360, height: 700 });
    await page.emulateMedia({ colorScheme: 'dark' });
    await eventually(async () => (await theme()) === 'dark');

    await page.focus('.skip-link');
    for (const key of ['Enter', 'Tab', 'Enter']) await page.keyboard.press(key);
    await sees(page, 'New API key', 'dialog');
    await page.keyboard.press('Escape');
    await eventually(async () => (await focused()) === 'New key');

    await press(page, 'Menu');
    await press(page, 'Light theme');
    for (const path of ['/', '/templates/new', '/campaigns/new', '/notifications', '/categories']) {
      await page.goto(path);
      await page.waitForSelector('.card');
      await page.waitForSelector('.skeleton', { state: 'detached' });
      expect([path, await page.evaluate('document.documentElement.scrollWidth')]).toEqual([path, 360]);
    }
    expect(await theme()).toBe('light');
  });
});
