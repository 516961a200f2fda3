import { once } from 'node:events';
import { createServer } from 'node:http';
import { AddressInfo } from 'node:net';
import { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { person } from '../support/api';
import { eventually } from '../support/wait';
import { describeConsole, fill, press, sees } from './support';

const MENUS = {
  ADMIN:
    'Overview, Templates, Campaigns, Notifications, Dead letters, Outbox, Recipients, Suppressions, Categories, API keys, Staff actions, API explorer',
  SENDER: 'Templates, Notifications, Outbox, Recipients, Suppressions, Categories, API explorer',
  MARKETER: 'Overview, Templates, Campaigns, Categories, API explorer',
  VIEWER: 'Overview, Campaigns, API explorer',
};
const CHANGES =
  /^(New|Add|Save|Edit|Send|Erase|Pause|Resume|Cancel|Disable|Replay|Discard|Lift|Suppress|Revoke|Archive|Import|Remove)\b/;

async function settled(page: Page) {
  await page.waitForSelector('main h1');
  await page.waitForSelector('.skeleton', { state: 'detached' });
}

describeConsole('what the console shows, and to whom', (stage) => {
  let jobId: string;
  stage.seed(async () => {
    await stage.api.template('news', 'product');
    await stage.api.upsert([person(0), person(1, { email: 'invalid@sandbox.example.com' })]);
    await stage.api.becomes(await stage.api.send('news', 'u0000000', 'EMAIL'), 'SENT');
    await stage.api.becomes(await stage.api.send('news', 'u0000001', 'EMAIL'), 'FAILED');
    jobId = (await stage.api.launch('news', ['EMAIL'], { sendAt: '2099-01-01T00:00:00Z' })).id;
  });

  test.each(
    [
      { role: 'SENDER', menu: MENUS.SENDER, changes: true, seesPeople: true, closed: '/campaigns' },
      { role: 'MARKETER', menu: MENUS.MARKETER, changes: true, seesPeople: false, closed: '/recipients' },
      { role: 'AUDITOR', menu: MENUS.ADMIN, changes: false, seesPeople: true, closed: '/campaigns/new' },
      { role: 'VIEWER', menu: MENUS.VIEWER, changes: false, seesPeople: false, closed: '/templates' },
    ].map((row) => [row.role, row] as const),
  )('%s sees only pages that the server lets it use', async (role, expected) => {
    const page = await stage.open('/', (await stage.keyFor(role)).secret);
    const answers: Promise<string>[] = [];
    page.on(
      'response',
      (response) => response.url().endsWith('/graphql') && answers.push(response.text().catch(() => '')),
    );
    const menu = await page.locator('nav[aria-label=Main] a').allInnerTexts();
    expect(menu.join(', ')).toBe(expected.menu);

    const firstRows: Record<string, string> = { Templates: 'news', Campaigns: 'news', Recipients: 'u0000000' };
    const controls: string[] = [];
    let text = '';
    async function look() {
      await settled(page);
      controls.push(...(await page.locator('main .button').allInnerTexts()));
      text += await page.innerText('main');
    }
    for (const name of menu) {
      await press(page, name);
      await sees(page, name, 'h1');
      await look();
      if (!firstRows[name]) continue;
      await press(page, firstRows[name]);
      await page.waitForSelector('.parent');
      await look();
    }

    expect((await Promise.all(answers)).filter((answer) => answer.includes('"errors"'))).toEqual([]);
    expect(controls.some((label) => CHANGES.test(label))).toBe(expected.changes);
    expect(/u000000|person0@/.test(text)).toBe(expected.seesPeople);
    expect(text.includes(jobId)).toBe(menu.includes('Campaigns'));
    await page.goto(expected.closed);
    await sees(page, 'Not for this role');
  });

  test('shows markup in recipients and templates as text, runs none of it, and loads nothing that it names', async () => {
    let requests = 0;
    const outside = createServer((_request, response) => response.end(String(++requests)));
    await once(outside.listen(0, '127.0.0.1'), 'listening');
    const origin = `http://127.0.0.1:${(outside.address() as AddressInfo).port}`;
    const markup = `<img src="${origin}/a" onerror="alert(1)"><script>alert(2)</script>`;
    const id = '../<b>%2F?#.js';
    const html = `<link rel="stylesheet" href="${origin}/b"><meta http-equiv="refresh" content="0;url=${origin}/c">
      <style>@import "${origin}/d"; p { background: url(${origin}/e) }</style><p>Dear {{user.name}}</p>${markup}
      <svg onload="alert(3)"></svg><iframe src="${origin}/f"></iframe><a href="javascript:alert(4)">Click</a>`;
    try {
      await stage.api.upsert([{ id, name: markup, email: 'markup@example.com', attributes: { [markup]: markup } }]);
      await stage.api.template(id, 'product', {
        contents: [
          { channel: 'EMAIL', subject: markup, html },
          { channel: 'PUSH', body: markup },
        ],
      });
      await stage.api.becomes(await stage.api.send(id, id, 'EMAIL'), 'SENT');

      const page = await stage.open('/recipients');
      const email = page.frameLocator('iframe');
      await press(page, id);
      await page.reload();
      await sees(page, markup, 'h1');
      await press(page, 'History');
      await sees(page, markup, '.timeline');
      await press(page, 'View the message');
      expect(await email.locator('p').first().innerText()).toBe(`Dear ${markup}`);
      expect(await page.getAttribute('iframe', 'sandbox')).toBe('');
      await email.locator('text=Click').click();
      await press(page, 'Close');

      await press(page, 'Outbox');
      await sees(page, markup, '.pick-list');
      await press(page, 'Templates');
      await press(page, id);
      await fill(page, 'Preview for', id);
      // Each preview is a new frame, so the one being read can go away.
      await eventually(
        async () => (await email.locator('p').first().innerText({ timeout: 2000 })) === `Dear ${markup}`,
      );
      await press(page, 'Push');
      await sees(page, markup, '.bubble');
      expect(await page.locator('#root script, #root [onerror], a[href^="javascript"]').count()).toBe(0);
      expect(requests).toBe(0);
    } finally {
      outside.close();
    }
  });
});
