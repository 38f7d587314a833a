import { stringify } from 'yaml';
import type { Agent } from '../support/agent.js';

export interface Case {
  /** The action, and after a dash what sets this case apart from its others. */
  name: string;
  args?: object | ((setting: Setting) => object | Promise<object>);
  /** Writes that come first, and stay out of the snapshot. */
  after?: [action: string, args: object][];
}

export interface Setting {
  agent: Agent;
  root: string;
  media?: string;
}

export const actionOf = ({ name }: Case) => name.split('-')[0]!;

const TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)/g;
const VARYING_FIELDS: Record<string, string> = {
  confirmToken: '<token>',
  confirm_token: '<token>',
  durationMs: '<duration>',
  latencyMs: '<duration>',
};

/** Calls and their whole replies, as YAML, in which a diff can be read. */
export class Transcript {
  text = '';

  constructor(private readonly setting: Setting) {}

  async call(action: string, args: object = {}) {
    const reply = await this.setting.agent.call(action, args);
    this.record(action, args, reply);
    return reply;
  }

  async fail(action: string, args: object = {}) {
    this.record(action, args, await this.setting.agent.fail(action, args));
  }

  private record(action: string, args: object, reply: unknown) {
    const steady = (key: string, value: unknown) => VARYING_FIELDS[key] ?? this.steadyText(value);
    const body = stringify(JSON.parse(JSON.stringify(reply, steady)), { lineWidth: 0 });
    this.text += `${this.text && '\n'}# ${action} ${JSON.stringify(args, steady)}\n${body}`;
  }

  private steadyText(value: unknown) {
    if (typeof value !== 'string') return value;
    return value
      .replaceAll(this.setting.root, '<root>')
      .replaceAll(this.setting.media ?? '<media>', '<media>')
      .replace(/<(root|media)>\S+/g, (path) => path.replaceAll('\\', '/'))
      .replace(/^.*[\\/]reviews[\\/]/, '<state>/reviews/')
      .replace(/^.*[\\/]imports[\\/]\w+/, '<state>/imports/<hash>')
      .replace(TIME, '<time>')
      .replace(/\b\d+(\.\d+)?ms\b/g, '<duration>');
  }
}

export async function argumentsOf({ args = {} }: Case, setting: Setting): Promise<object> {
  return typeof args === 'function' ? args(setting) : args;
}
