import {
  CampaignEvent,
  campaignStream,
  checkSchedule,
  control,
  evolveCampaign,
  Plan,
  repeatedJob,
  ScheduleInput,
} from '../domain/campaign';
import { categoryNamed } from '../domain/category';
import { checkId } from '../domain/checks';
import { Audience, checkAudience } from '../domain/filter';
import { Refusal } from '../domain/refusal';
import { checkVariables } from '../domain/rendering/variables';
import { Channel, Priority } from '../domain/vocabulary';
import { randomId } from '../platform/random';
import { catalog } from '../projections/catalog/projection';
import { findJobs, jobStates, JobView } from '../projections/deliveries/jobs';
import { CampaignPayload } from '../projections/drafts';
import { countAudience, estimateAudience } from '../projections/recipients/audience';
import { Service } from '../projections/service';
import { Caller, checkRemit } from './caller';
import { execute, fold, shown } from './execute';
import { checkChannel, fingerprintOf } from './send';
import { usableTemplate } from './templates';

export interface CampaignInput extends ScheduleInput, Audience {
  campaignId: string;
  templateId: string;
  channels: Channel[];
  priority: Priority;
  variables?: unknown;
  dedupe: boolean;
  autoPause: boolean;
}

async function planOf(service: Service, input: CampaignInput, caller: Caller): Promise<Plan> {
  const { priority, dedupe, autoPause } = input;
  const channels = [...new Set(input.channels)];
  if (priority === 'CRITICAL') throw new Refusal('INVALID_INPUT', 'input.priority CRITICAL is kept for single sends.');
  if (channels.length === 0) throw new Refusal('INVALID_INPUT', 'input.channels is empty.');
  const snapshot = await service.catalog();
  const template = await usableTemplate(snapshot, input.templateId);
  checkRemit(caller, categoryNamed(snapshot.categories, template.category, 'category'), priority);
  for (const channel of channels) checkChannel(service, snapshot, template, channel);
  const payload: CampaignPayload = { ...checkAudience(input), variables: checkVariables(template, input.variables) };
  const schedule = checkSchedule(input, service.clock.now());

  const { maxRecipients = Infinity } = schedule;
  const estimatedRecipients =
    maxRecipients === Infinity
      ? await estimateAudience(service, payload)
      : (await countAudience(service, payload)).total;
  if (estimatedRecipients > maxRecipients) {
    throw new Refusal(
      'AUDIENCE_TOO_LARGE',
      `The filter matches ${estimatedRecipients} recipients; input.maxRecipients is ${maxRecipients}.`,
    );
  }
  return {
    ...{ templateId: template.id, templateVersion: template.version, category: template.category },
    ...{ channels, priority, dedupe, autoPause, estimatedRecipients, ...schedule },
    sealed: service.keyring.system.seal(payload),
  };
}

async function isSettled(service: Service, jobId: string | undefined): Promise<boolean> {
  const [state] = jobId === undefined ? [] : await jobStates(service, [jobId]);
  return state !== undefined && state.settledAt !== null;
}

export async function launchCampaign(service: Service, input: CampaignInput, caller: Caller): Promise<JobView> {
  const campaignId = checkId(input.campaignId, 'input.campaignId');
  const fingerprint = fingerprintOf(service, input);
  let jobId = '';
  const position = await execute<CampaignEvent>(service, {
    stream: campaignStream(campaignId),
    actor: caller.actor,
    async decide(past) {
      const jobs = fold(past, evolveCampaign, []);
      const repeated = repeatedJob(jobs, fingerprint, await isSettled(service, jobs[jobs.length - 1]?.jobId));
      jobId = repeated ?? randomId(8);
      return repeated
        ? []
        : [{ type: 'JobLaunched', jobId, campaignId, fingerprint, plan: await planOf(service, input, caller) }];
    },
  });
  await shown(service, catalog, position);
  return (await findJobs(service, [jobId]))[0];
}

export function unknownJob(id: string): Refusal {
  return new Refusal('UNKNOWN_JOB', `id "${id}" names no job.`);
}

async function controlJob(service: Service, event: Parameters<typeof control>[1], caller: Caller): Promise<JobView> {
  const snapshot = await service.catalog();
  const job = await snapshot.job(event.jobId);
  if (!job) throw unknownJob(event.jobId);
  checkRemit(caller, categoryNamed(snapshot.categories, job.plan.category, 'category'), job.plan.priority);
  const position = await execute<CampaignEvent>(service, {
    stream: campaignStream(job.campaignId),
    actor: caller.actor,
    decide: async (past) => control(fold(past, evolveCampaign, []), event, await isSettled(service, job.id)),
  });
  await shown(service, catalog, position);
  return (await findJobs(service, [job.id]))[0];
}

export function pauseJob(service: Service, jobId: string, caller: Caller, reason = 'REQUESTED'): Promise<JobView> {
  return controlJob(service, { type: 'JobPaused', jobId, reason }, caller);
}

export function resumeJob(service: Service, jobId: string, caller: Caller): Promise<JobView> {
  return controlJob(service, { type: 'JobResumed', jobId }, caller);
}

export function cancelJob(service: Service, jobId: string, caller: Caller): Promise<JobView> {
  return controlJob(service, { type: 'JobCancelled', jobId }, caller);
}
