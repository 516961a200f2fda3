import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { people } from '../support/api';
import { confirm, describeConsole, fill, press, sees, stat } from './support';

async function downloaded(page: Page, button: string) {
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, button)]);
  return readFileSync((await download.path())!, 'utf8');
}

describeConsole('recipients in the console', (stage) => {
  const recipient = (id: string, fields: string) =>
    stage.api.one(`query($id: ID!) { recipient(id: $id) { ${fields} } }`, { id });

  test('checks a file, imports it with a report, then pages and searches at links that survive a reload', async () => {
    const rows = people(120).map(({ id, name, email }) => `${id},${name},${email}`);
    const buffer = Buffer.from(['Customer No,Name,Email', ...rows, 'bad,Bad,nope'].join('\n'));
    const page = await stage.open('/recipients/import');
    await page.setInputFiles('input[type=file]', { name: 'people.csv', mimeType: 'text/csv', buffer });
    await press(page, 'Check without storing');
    await sees(page, /\bid\b/, '[role=alert]');

    await fill(page, 'Column mapping', 'Customer No=id');
    await press(page, 'Check without storing');
    await stat(page, 'Would import', '120');
    expect(await recipient('u0000000', 'id')).toBeNull();
    await press(page, 'Import');
    await confirm(page, 'Import');
    await stat(page, 'Imported', '120');
    await sees(page, /122.*not an email address/, 'tr');

    await press(page, 'Recipients');
    await press(page, 'Next');
    await sees(page, 'u0000050', 'tbody tr:first-child');
    await page.reload();
    await sees(page, 'u0000050', 'tbody tr:first-child');
    await fill(page, 'Search', 'person7@example.com');
    await sees(page, 'u0000007', 'tbody tr:only-child');
    await page.reload();
    await sees(page, 'u0000007', 'tbody tr:only-child');
  });

  test('edits a profile, devices and consent, and shows consent as it stood earlier', async () => {
    await stage.api.upsert([{ id: 'bo', name: 'Bo', phone: '+12025550100', attributes: { plan: 'pro', old: 1 } }]);
    stage.tidings.clock.advance(3_600_000);
    const before = new Date(stage.tidings.clock.now() - 60_000).toISOString().slice(0, 16);
    const page = await stage.open('/recipients/view?id=bo');
    await press(page, 'Edit');
    await fill(page, 'Phone', '');
    await fill(page, 'Attributes', '{"plan": "free"}');
    await confirm(page, 'Save recipient');
    await press(page, 'Add a device');
    await fill(page, 'Token', 'token-1');
    await confirm(page, 'Add device');
    await sees(page, 'token-1', 'table');

    await press(page, 'Preferences');
    await page.click('label:has-text("Marketing by SMS") input');
    await confirm(page, 'Opt out');
    await press(page, 'Set quiet hours');
    await confirm(page, 'Save quiet hours');
    await sees(page, 'From 22:00 until 07:00');
    expect(await recipient('bo', 'name phone attributes consent { choices { category channel enabled } }')).toEqual({
      ...{ name: 'Bo', phone: null, attributes: { plan: 'free' } },
      consent: { choices: [{ category: 'marketing', channel: 'SMS', enabled: false }] },
    });

    await fill(page, 'Consent as of', before);
    await sees(page, /^MarketingOnOnOnOn$/, 'tr');
    await fill(page, 'Consent as of', '2099-01-01T00:00');
    await sees(page, /^MarketingOnOnOffOn$/, 'tr');
  });

  test('shows the message as sent, exports the history, and erases only once the id is typed', async () => {
    await stage.api.template('receipt', 'transactional');
    await stage.api.upsert([{ id: 'cy', name: 'Cy;=1+1', phone: '+12025550101' }]);
    await stage.api.becomes(await stage.api.send('receipt', 'cy', 'SMS'), 'SENT');
    const page = await stage.open('/recipients/view?id=cy&tab=history');
    await press(page, 'View the message');
    await sees(page, 'Hello Cy', 'dialog .bubble');
    await confirm(page, 'Close');

    const history = await stage.api.history('cy');
    const lines = (await downloaded(page, 'Export JSON Lines')).trim().split('\n');
    expect(lines.map((line) => JSON.parse(line))).toEqual(history);
    const csv = await downloaded(page, 'Export CSV');
    expect(parse(csv, { bom: true, columns: true }).map((row: any) => JSON.parse(row.details))).toEqual(
      history.map(({ details }) => details),
    );
    expect(csv).not.toContain(';=');

    await press(page, 'Erase');
    expect(await page.isDisabled('text=Erase for good')).toBe(true);
    await fill(page, 'Type their id to confirm', 'cy');
    await confirm(page, 'Erase for good');
    await sees(page, 'No profile has this id');
    await sees(page, 'Erased', '.timeline');
    expect(await page.innerText('main')).not.toMatch(/Cy;|5550101/);
  });
});
