import { setTimeout as sleep } from 'node:timers/promises';
import { median, printTable, timed, tokens } from './figures.js';
import { PEER, SITEWRIGHT, startServer } from './servers.js';

const RUNS = 21;

/** From spawning a server to its tools/list reply, the servers taking turns. */
export async function benchStartUp(): Promise<void> {
  const servers = Object.entries({ Sitewright: SITEWRIGHT, ...(PEER && { Peer: PEER }) });
  const samples = servers.map(() => ({ ms: [] as number[], megabytes: 0, tokens: 0 }));
  for (let run = 0; run < RUNS; run++) {
    for (const [index, [, command]] of servers.entries()) {
      const { ms, result } = await timed(async () => {
        const server = await startServer(command, { AUTOMAD_MODE: 'docs' });
        return { server, list: await server.client.listTools() };
      });
      const sample = samples[index];
      sample?.ms.push(ms);
      if (sample && run === RUNS - 1) {
        await sleep(1000);
        Object.assign(sample, {
          megabytes: result.server.residentMegabytes(),
          tokens: tokens(JSON.stringify(result.list)),
        });
      }
      await result.server.close();
    }
  }
  printTable(
    'Start-up to tools/list',
    ['Server', 'ms', 'Resident MB when idle', 'Tokens in tools/list'],
    samples.map((sample, index) => [servers[index]?.[0], median(sample.ms), sample.megabytes, sample.tokens]),
  );
}
