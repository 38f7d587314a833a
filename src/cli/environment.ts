import { existsSync } from 'node:fs';
import { refuse } from './command-line.js';
import { type Setting, type SettingName, SETTINGS } from './setting-table.js';

export type Environment = Record<string, string | undefined>;

type NamesWith<Part> = {
  [Name in SettingName]: (typeof SETTINGS)[Name] extends Part ? Name : never;
}[SettingName];
type ChoiceName = NamesWith<{ choices: readonly string[] }>;

/** ${input:x}, {env:X}, $SOME_NAME and %SOME_NAME%. A password may well be $UPERMAN, hence the underscore. */
const NAME = String.raw`(?:[A-Z][A-Z\d]*(?:_[A-Z\d]+)+|HOME|PWD|USER(?:PROFILE|NAME)?|PASS(?:WORD)?|TOKEN)`;
const REFERENCE = String.raw`(?:\$\{[A-Za-z_][^{}]*\}|\{(?:env|file):[^{}]+\}|\$(?:env:)?${NAME}\b|%${NAME}%)`;
const ANYWHERE = new RegExp(REFERENCE);
/** A secret may hold anything, so only a whole one counts, or a whole side of user:password. */
const AS_A_WHOLE = new RegExp(`(?:^|[:,]\\s*)${REFERENCE}(?:$|[:,])`);

/** A client passes a reference on as text when it has no value for it. */
export function refuseUnfilled(label: string, value: string, isSecret: boolean = false): void {
  const reference = (isSecret ? AS_A_WHOLE : ANYWHERE).exec(value)?.[0];
  if (!reference || existsSync(value)) return;
  refuse(
    `${label} is unfilled: it holds ${isSecret ? 'a placeholder' : `the placeholder ${reference}`}. Put the value in the client's configuration, or set the variable in the environment that the client starts from.`,
  );
}

/** Clients pass an empty string for a setting that the person left blank. A secret keeps its spaces. */
export function text(env: Environment, name: SettingName): string | undefined {
  const isSecret = SETTINGS[name].kind === 'secret';
  const value = env[name]?.trim();
  if (!value) return undefined;
  refuseUnfilled(name, value, isSecret);
  return isSecret ? env[name] : value;
}

export function choice<Name extends ChoiceName>(
  env: Environment,
  name: Name,
):
  | (typeof SETTINGS)[Name]['choices'][number]
  | (Name extends NamesWith<{ default: string }> ? never : undefined) {
  const setting: Setting & { choices: readonly string[] } = SETTINGS[name];
  const { choices } = setting;
  const value = text(env, name)?.toLowerCase() ?? setting.default;
  if (value !== undefined && !choices.includes(value))
    refuse(`${name} is "${env[name]}". Use one of: ${choices.join(', ')}.`);
  return value as never;
}

export function milliseconds(env: Environment, name: NamesWith<{ kind: 'number' }>): number {
  const byDefault = SETTINGS[name].default;
  const value = Number(text(env, name) ?? byDefault);
  return Number.isInteger(value) && value > 0 && value < 2 ** 31
    ? value
    : refuse(`${name} must be a number of milliseconds, such as ${byDefault}.`);
}
