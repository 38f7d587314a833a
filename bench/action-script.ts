import { median, timed, tokens } from './figures.js';
import type { Server } from './servers.js';

/** Calls that leave the site as they found it, so that they can be repeated. Arguments may use an earlier reply. */
export type Script = [name: string, args?: object | ((last: Record<string, unknown>) => object)][];

export interface ActionCost {
  ms: number;
  requests: number;
  tokens: number;
}

/** Fails when a tool has an action that the script leaves out, so that "every action" stays true. */
export async function requireEveryAction(server: Server, script: Script, except: string[]): Promise<void> {
  const { tools } = await server.client.listTools();
  const all = tools.flatMap(({ name, inputSchema }) => {
    const actions = (inputSchema.properties?.['action'] as { enum?: string[] } | undefined)?.enum;
    const area = name === 'automad_read' ? '' : `${name.replace('automad_', '')}.`;
    return actions ? actions.map((action) => area + action) : name;
  });
  const missing = all.filter((name) => !except.includes(name) && !script.some(([other]) => other === name));
  if (missing.length > 0) throw new Error(`The benchmark does not time ${missing.join(', ')}.`);
}

/** The median cost of the first use of each action in a script. */
export async function runScript(
  server: Server,
  script: Script,
  rounds: number,
  requests: () => number = () => 0,
): Promise<Map<string, ActionCost>> {
  const samples = new Map<string, ActionCost[]>();
  for (let round = 0; round < rounds; round++) {
    let last: Record<string, unknown> = {};
    for (const [name, args] of script) {
      const before = requests();
      const { ms, result } = await timed(() =>
        server.call(name, typeof args === 'function' ? args(last) : args),
      );
      last = JSON.parse(result);
      const list = samples.get(name) ?? [];
      list[round] ??= { ms, requests: requests() - before, tokens: tokens(result) };
      samples.set(name, list);
    }
  }
  const medianOf = (list: ActionCost[], key: keyof ActionCost): number =>
    median(list.map((sample) => sample[key]));
  return new Map(
    [...samples].map(([name, list]) => [
      name,
      { ms: medianOf(list, 'ms'), requests: medianOf(list, 'requests'), tokens: medianOf(list, 'tokens') },
    ]),
  );
}
