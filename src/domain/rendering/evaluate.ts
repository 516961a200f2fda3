import { BlockStep, PrintStep, Step } from './compile';
import { checkSize, Part, POSTAL_SLOT, Run, spend, UNSUBSCRIBE_SLOT } from './run';
import { checkLink, isBlank, isTruthy, missing, toText } from './values';

/** Of fixed length, and in the GSM alphabet so that a masked SMS keeps its encoding. */
export const MASK = '******';

/** Runs the steps without copying any fixed text. */
export function evaluate(steps: readonly Step[], run: Run, parts: Part[] = []): Part[] {
  spend(run, steps.length + 1);
  for (const step of steps) {
    if (step.kind === 'text') {
      checkSize((run.bytes += step.bytes));
      parts.push(step.text);
    } else if (step.kind === 'print') print(step, run, parts);
    else if (step.kind === 'each') loop(step, run, parts);
    else branch(step, run, parts);
  }
  return parts;
}

export function evaluateToText(steps: readonly Step[], run: Run): string {
  let text = '';
  for (const part of evaluate(steps, run)) text += typeof part === 'string' ? part : run.values[part];
  return text;
}

function print(step: PrintStep, run: Run, parts: Part[]): void {
  const { label, recipientPath, secret } = step.value;
  const value = step.value.evaluate(run);
  let text = toText(value, label);
  if (recipientPath && isBlank(text)) throw missing(recipientPath);
  if (text === '') {
    run.route += 'e';
    return;
  }
  checkSize((run.bytes += Buffer.byteLength(text)));
  if (step.startsLink) checkLink(text, label);
  if (secret && run.request.masked) text = MASK;

  const { values } = run;
  const footerSlot =
    text === values[UNSUBSCRIBE_SLOT] ? UNSUBSCRIBE_SLOT : text === values[POSTAL_SLOT] ? POSTAL_SLOT : -1;
  // Nobody sees what stands in a comment, so that does not take the footer's place.
  if (footerSlot >= 0 && !step.inComment) {
    run.route += footerSlot === UNSUBSCRIBE_SLOT ? 'u' : 'p';
    parts.push(footerSlot);
  } else if (step.repeats && footerSlot < 0 && text === values[values.length - 1]) {
    run.route += 'r';
    parts.push(values.length - 1);
  } else {
    run.route += 'v';
    parts.push(values.push(text) - 1);
  }
}

function branch(step: BlockStep, run: Run, parts: Part[]): void {
  const value = step.value.evaluate(run);
  const isWith = step.kind === 'with';
  const holds = isTruthy(value) || (value === 0 && (isWith || step.includeZero));
  run.route += holds ? 't' : 'f';
  if (holds && isWith) run.frames[step.level] = { value };
  evaluate(holds ? step.body : step.otherwise, run, parts);
}

function loop(step: BlockStep, run: Run, parts: Part[]): void {
  const source = step.value.evaluate(run);
  const collection = (typeof source === 'object' && source ? source : []) as Record<string, unknown>;
  const keys = Array.isArray(collection) ? undefined : Object.keys(collection);
  const count = (keys ?? (collection as unknown as unknown[])).length;
  run.route += `${count},`;
  if (count === 0) evaluate(step.otherwise, run, parts);
  for (let index = 0; index < count; index++) {
    const key = keys ? keys[index] : index;
    run.frames[step.level] = { value: collection[key], key, index, first: index === 0, last: index === count - 1 };
    evaluate(step.body, run, parts);
  }
}
