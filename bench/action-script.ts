import { median, printTable, timed, tokens } from './figures.js';
import { type Connection, type Interface, INTERFACES, overStdio, type Site } from './interfaces.js';

/** Calls that leave the site as they found it, so that they can be repeated. Arguments may use an earlier reply. */
export type Script = [name: string, args?: object | ((last: Record<string, unknown>) => object)][];

export interface ScriptOptions {
  rounds: number;
  /** How many actions get a row of their own. */
  rows: number;
  /** Another one gives other sites. */
  seed: number;
}

export type Costs = Map<string, ActionCost>;

interface ActionCost {
  ms: number;
  requests: number;
  tokens: number;
}

/** Fails when a tool has an action that the script leaves out, so that "every action" stays true. */
export async function requireEveryAction(site: Site, script: Script, except: string[]): Promise<void> {
  const server = await overStdio(site);
  const { tools } = await server.client.listTools().finally(() => server.close());
  const all = tools.flatMap(({ name, inputSchema }) => {
    const actions = (inputSchema.properties?.['action'] as { enum?: string[] } | undefined)?.enum;
    const area = name === 'automad_read' ? '' : `${name.replace('automad_', '')}.`;
    return actions ? actions.map((action) => area + action) : name;
  });
  const missing = all.filter((name) => !except.includes(name) && !script.some(([other]) => other === name));
  if (missing.length > 0) throw new Error(`The benchmark does not time ${missing.join(', ')}.`);
}

/** The median cost of the first use of each action in a script. */
async function runScript(
  connection: Connection,
  script: () => Script,
  rounds: number,
  requests: () => number,
): Promise<Costs> {
  const samples = new Map<string, ActionCost[]>();
  for (let round = 0; round < rounds; round++) {
    let last: Record<string, unknown> = {};
    for (const [name, args] of script()) {
      const before = requests();
      const { ms, result } = await timed(() =>
        connection.call(name, typeof args === 'function' ? args(last) : args),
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

/** Runs a script through one interface. The command line has nothing to warm up, so it gets one round. */
export async function costsThrough(
  way: Interface,
  site: Site,
  script: () => Script,
  rounds: number,
  requests: () => number = () => 0,
): Promise<Costs> {
  const connection = await INTERFACES[way](site);
  try {
    return await runScript(connection, script, way === 'Command line' ? 1 : rounds, requests);
  } finally {
    await connection.close();
  }
}

export type Column = [head: string, costs: Costs, key?: keyof ActionCost];

/** The slowest actions by the first column, and the rest in two rows. */
export function printCosts(title: string, columns: Column[], rowCount: number): void {
  const rows = [...columns[0]![1].keys()]
    .map((name) => ({ name, cells: columns.map(([, costs, key = 'ms']) => costs.get(name)![key]) }))
    .sort((a, b) => b.cells[0]! - a.cells[0]!);
  const rest = rows.splice(rowCount);
  const summary = (name: string, of: (values: number[]) => number): (string | number)[] => [
    `The other ${rest.length}: ${name}`,
    ...columns.map((_column, at) => of(rest.map(({ cells }) => cells[at]!))),
  ];
  printTable(
    title,
    ['Action', ...columns.map(([head]) => head)],
    [
      ...rows.map(({ name, cells }) => [name, ...cells]),
      ...(rest.length > 0
        ? [summary('median', median), summary('most', (values) => Math.max(...values))]
        : []),
    ],
  );
}
