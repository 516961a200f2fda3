import { LIMITS } from '../limits';
import { Refusal, RefusalCode } from '../refusal';
import { Template } from '../template';
import { JsonObject } from '../vocabulary';
import { property } from './values';

export const VARIABLE_NAME_CHARACTERS = 64;

export function secrecyByName({ variables }: Template): Map<string, boolean> {
  return new Map(variables.map(({ name, secret }) => [name, secret]));
}

/** Refusals name the variable and never quote a value, which may be secret. */
export function checkVariables(template: Template, variables: unknown): JsonObject {
  const given = variables ?? {};
  if (!isPlainObject(given)) throw new Refusal('INVALID_INPUT', 'variables must be an object.', { field: 'variables' });

  let bytes = 1;
  for (const name of Object.keys(given)) {
    if (!template.variables.some((declared) => declared.name === name)) {
      throw refusal('UNDECLARED_VARIABLE', name, `is not declared by template ${template.id}`);
    }
    if (given[name] === undefined) continue;
    checkJson(given[name], name, 1);
    bytes += name.length + '"":,'.length + Buffer.byteLength(JSON.stringify(given[name]));
    if (bytes > LIMITS.variablesBytes) {
      throw refusal('LIMIT_EXCEEDED', name, `takes the variables past ${LIMITS.variablesBytes} bytes`);
    }
  }
  for (const { name, required } of template.variables) {
    if (required && property(given, name) == null) {
      throw refusal('MISSING_VARIABLE', name, `is required by template ${template.id}`);
    }
  }
  return given as JsonObject;
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === '[object Object]';
}

function checkJson(value: unknown, name: string, depth: number): void {
  if (typeof value === 'string' || typeof value === 'boolean' || value === null || Number.isFinite(value)) return;
  if (!Array.isArray(value) && !isPlainObject(value)) throw refusal('INVALID_INPUT', name, 'must be a JSON value');
  if (depth >= LIMITS.jsonDepth) throw refusal('LIMIT_EXCEEDED', name, `nests more than ${LIMITS.jsonDepth} deep`);
  for (const item of Array.isArray(value) ? value : Object.values(value)) checkJson(item, name, depth + 1);
}

function refusal(code: RefusalCode, name: string, fault: string): Refusal {
  const field = `variables.${name.slice(0, VARIABLE_NAME_CHARACTERS)}`;
  return new Refusal(code, `${field} ${fault}.`, { field });
}
