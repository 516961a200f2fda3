import { expect, test } from 'vitest';
import { people } from '../support/api';
import { choose, confirm, describeConsole, field, fill, press, sees, stat } from './support';

describeConsole('templates and campaigns in the console', (stage) => {
  stage.seed(async () => {
    await stage.api.upsert(
      people(300, (index) => ({ attributes: { plan: index < 40 ? 'pro' : 'free', orders: index } })),
    );
    await stage.api.prefer('u0000001', false);
    await stage.api.template('news', 'product');
  });

  test('marks an error at its line, previews for a chosen person, keeps versions and sends a test', async () => {
    const page = await stage.open('/templates/new');
    await fill(page, 'Template id', 'offer');
    await press(page, 'Add SMS');
    await fill(page, 'Text', 'Hi {{user.name}},\nuse {{code}}');
    await sees(page, /Line 2: .*code/, '.problem');
    expect(await page.getAttribute('.faulty', 'data-line')).toBe('2');

    await press(page, 'Add variable');
    await fill(page, 'Variable name', 'code');
    await fill(page, 'Sample code', 'é'.repeat(170));
    await fill(page, 'Preview for', 'u0000007');
    await sees(page, 'Hi Person 7', '.bubble');
    await sees(page, '2 segments');

    await page.reload();
    await press(page, 'Save template');
    await sees(page, 'Version 1', '.page-head');
    await fill(page, 'Subject', 'Second thoughts');
    await press(page, 'Save as version 2');
    await sees(page, 'Version 2', '.page-head');

    await press(page, 'Send a test');
    await choose(page, 'Channel', 'SMS');
    await fill(page, 'Phone number', '+12025550100');
    await fill(page, 'With the values of', 'u0000007');
    await fill(page, 'code', '0042');
    await confirm(page, 'Send test');

    await press(page, 'History');
    await press(page, 'Version 1');
    await sees(page, 'This is an earlier version');
    expect(await field(page, 'Subject').inputValue()).toContain('Welcome');
    await press(page, 'Outbox');
    await sees(page, /Hi Person 7,\s+use 0042/, '.bubble');
  });

  test('counts an audience as it is built, confirms the count, and explains who was skipped', async () => {
    const page = await stage.open('/campaigns/new', (await stage.keyFor('MARKETER')).secret);
    await fill(page, 'Campaign name', 'pro-news');
    await choose(page, 'Template', 'news');
    await sees(page, '300 people', '.audience-total');

    await press(page, 'Add condition');
    await sees(page, 'Finish every condition');
    await fill(page, 'Attribute', 'plan');
    await fill(page, 'Value', 'pro');
    await sees(page, '40 people', '.audience-total');
    await press(page, 'Add condition');
    await fill(page, 'Attribute', 'orders');
    await choose(page, 'Test', 'is below or before');
    await fill(page, 'Value', '25');

    await press(page, 'Review and launch');
    await sees(page, 'reach up to 25 people', 'dialog');
    expect((await stage.api.one('{ jobs(campaignId: "pro-news") { nodes { id } } }')).nodes).toEqual([]);
    await confirm(page, 'Send to 25 people');
    await sees(page, 'Completed', '.page-head');
    await stat(page, 'Sent', '24');
    await stat(page, 'To go', '0');
    await sees(page, 'opted out of everything', 'table');
  });

  test('follows a running campaign, and pauses, resumes and cancels it', async () => {
    const { id } = await stage.api.launch('news', ['SMS'], { campaignId: 'slow', ratePerSecond: 5 });
    const page = await stage.open(`/campaigns/${id}`);
    await stat(page, 'Time remaining', /\d (sec|min)/);
    await page.waitForSelector('.chart canvas');

    await press(page, 'Pause');
    await sees(page, 'Paused', '.page-head');
    await press(page, 'Resume');
    await confirm(page, 'Resume');
    await sees(page, 'Running', '.page-head');
    await press(page, 'Cancel campaign');
    expect((await stage.api.job(id)).status).toBe('RUNNING');
    await confirm(page, 'Cancel campaign');
    await sees(page, 'Cancelled', '.page-head');
    expect((await stage.api.job(id)).status).toBe('CANCELLED');
  });

  test('schedules a campaign for later', async () => {
    const page = await stage.open('/campaigns/new');
    await fill(page, 'Campaign name', 'later');
    await choose(page, 'Template', 'news');
    await choose(page, 'Start', 'At a set time');
    await fill(page, 'Date and time', '2099-01-02T09:30');
    await sees(page, 'Email', 'fieldset');
    await press(page, 'Review and launch');
    await confirm(page, 'Schedule for 300 people');
    await sees(page, 'Scheduled', '.page-head');
    const { nodes } = await stage.api.one('{ jobs(campaignId: "later") { nodes { startsAt channels } } }');
    expect(nodes).toEqual([{ startsAt: '2099-01-02T09:30:00.000Z', channels: ['EMAIL'] }]);
  });
});
