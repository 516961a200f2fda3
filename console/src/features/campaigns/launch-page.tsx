import { FormEvent, useState } from 'react';
import { useNavigate } from 'react-router-dom';
import type { CampaignInput, Channel } from '../../generated/graphql';
import { humanize } from '../../lib/format';
import { links } from '../../lib/links';
import { useDraftForm } from '../../lib/use-form';
import { variablesOf } from '../../lib/values';
import { useSession } from '../../session/session';
import { Button } from '../../ui/button';
import { ConfirmButton } from '../../ui/dialog';
import { Checkbox, TextField } from '../../ui/fields';
import { Card, Page, Tabs } from '../../ui/layout';
import { Empty } from '../../ui/states';
import { useCategories } from '../categories/use-categories';
import { LivePreview } from '../messages/live-preview';
import { VariableValues } from '../messages/variable-values';
import { channelsOf, TemplateField, useTemplateOutline } from '../templates/template-field';
import { audienceOf } from './audience';
import { LiveAudienceCount } from './audience-count';
import { FilterBuilder } from './filter-builder';
import { LaunchDialog } from './launch-dialog';
import { BLANK_LAUNCH, campaignInput } from './launch-form';
import { ScheduleFields } from './schedule-fields';

export function LaunchPage(): JSX.Element {
  const { viewer } = useSession();
  const navigate = useNavigate();
  const { mayUse } = useCategories();
  const form = useDraftForm('campaign', BLANK_LAUNCH);
  const { values, bind, set } = form;
  const [reviewed, setReviewed] = useState<CampaignInput>();
  const [wantedPreview, setPreview] = useState<Channel>();

  const template = useTemplateOutline(values.templateId);
  const allowed = !template || mayUse(template.category);
  const offered = template ? channelsOf(template) : [];
  const usable = offered.filter((channel) => viewer.channels.includes(channel));
  const channels = usable.filter((channel, index) => values.channels?.includes(channel) ?? index === 0);
  const previewed = channels.find((channel) => channel === wantedPreview) ?? channels[0];
  const audience = audienceOf(values.rules);

  function review(event: FormEvent): void {
    event.preventDefault();
    if (template && audience) setReviewed(campaignInput(values, template, channels, audience));
  }

  function launched(jobId: string): void {
    form.discard();
    navigate(links.job(jobId));
  }

  return (
    <Page
      title="New campaign"
      parent={['Campaigns', '/campaigns']}
      actions={
        form.changed && (
          <ConfirmButton
            label="Start over"
            question="Clear this campaign?"
            danger
            onConfirm={async () => form.discard()}
          >
            Everything that you entered is lost.
          </ConfirmButton>
        )
      }
    >
      <div className="columns">
        <form className="stack loose" onSubmit={review}>
          <Card title="Message">
            <div className="fields">
              <TextField label="Campaign name" placeholder="summer-sale" required {...bind('campaignId')} />
              <TemplateField
                problems={allowed ? [] : ['Your role may only send templates that people can opt out of.']}
                value={values.templateId}
                onChange={(templateId) => set({ templateId, channels: null })}
              />
            </div>
            {template && (
              <fieldset className="row">
                <legend>Channels</legend>
                {offered.map((channel) => (
                  <Checkbox
                    key={channel}
                    label={humanize(channel) + (usable.includes(channel) ? '' : ' (no provider)')}
                    disabled={!usable.includes(channel)}
                    value={channels.includes(channel)}
                    onChange={(on) =>
                      set({ channels: on ? [...channels, channel] : channels.filter((other) => other !== channel) })
                    }
                  />
                ))}
              </fieldset>
            )}
            <VariableValues declared={template?.variables ?? []} {...bind('variables')} />
          </Card>
          <Card title="Audience">
            <FilterBuilder {...bind('rules')} />
            <div className="handset">
              <LiveAudienceCount audience={audience} channels={channels} />
            </div>
          </Card>
          <Card title="Schedule">
            <ScheduleFields form={form} />
          </Card>
          <div>
            <Button kind="primary" type="submit" disabled={!allowed || (template && channels.length === 0)}>
              Review and launch
            </Button>
          </div>
        </form>
        <div className="sticky">
          <Card title="Preview">
            {channels.length > 1 && (
              <Tabs<Channel>
                label="Channel"
                tabs={channels.map((channel) => [channel, humanize(channel)])}
                value={previewed}
                onChange={setPreview}
              />
            )}
            {template && previewed ? (
              <LivePreview
                input={{
                  templateId: template.id,
                  channel: previewed,
                  variables: variablesOf(template.variables, values.variables, true),
                }}
              />
            ) : (
              <Empty title="Nothing to show yet">Choose a template and a channel.</Empty>
            )}
          </Card>
        </div>
      </div>
      {reviewed && <LaunchDialog input={reviewed} onLaunched={launched} onClose={() => setReviewed(undefined)} />}
    </Page>
  );
}
