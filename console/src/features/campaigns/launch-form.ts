import type { CampaignInput, Channel, Priority } from '../../generated/graphql';
import { instantOf, numberOf } from '../../lib/format';
import { TypedValues, variablesOf } from '../../lib/values';
import type { TemplateOutline } from '../templates/template-field';
import type { Audience, Rules } from './audience';

export interface LaunchForm {
  campaignId: string;
  templateId: string;
  /** Until some are chosen, the template's first alone, so that nobody pays for SMS by an oversight. */
  channels: Channel[] | null;
  variables: TypedValues;
  rules: Rules;
  timing: 'NOW' | 'AT' | 'LOCAL';
  startsAt: string;
  expiresAt: string;
  fallbackTimeZone: string;
  ratePerSecond: string;
  maxRecipients: string;
  priority: Priority;
  dedupe: boolean;
  autoPause: boolean;
}

export const BLANK_LAUNCH: LaunchForm = {
  campaignId: '',
  templateId: '',
  channels: null,
  variables: {},
  rules: { all: [], anyOf: [] },
  timing: 'NOW',
  startsAt: '',
  expiresAt: '',
  fallbackTimeZone: '',
  ratePerSecond: '',
  maxRecipients: '',
  priority: 'BULK',
  dedupe: true,
  autoPause: true,
};

export function campaignInput(
  form: LaunchForm,
  template: TemplateOutline,
  channels: Channel[],
  audience: Audience,
): CampaignInput {
  const { priority, dedupe, autoPause, timing, startsAt } = form;
  return {
    ...{
      campaignId: form.campaignId.trim(),
      templateId: template.id,
      channels,
      priority,
      dedupe,
      autoPause,
      ...audience,
    },
    variables: variablesOf(template.variables, form.variables),
    sendAt: timing === 'AT' ? instantOf(startsAt) : undefined,
    localSendAt: timing === 'LOCAL' ? startsAt : undefined,
    expiresAt: instantOf(form.expiresAt),
    fallbackTimeZone: form.fallbackTimeZone.trim() || undefined,
    ratePerSecond: numberOf(form.ratePerSecond),
    maxRecipients: numberOf(form.maxRecipients),
  };
}
