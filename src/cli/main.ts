import { parseArgs } from 'node:util';
import { describeError } from '../common/errors.js';
import { setLogLevel } from '../common/log.js';
import { serve } from './serve.js';
import { readSettings } from './settings.js';

async function main(): Promise<void> {
  const { positionals } = parseArgs({ allowPositionals: true });
  const [dir] = positionals[0] === 'mcp' ? positionals.slice(1) : positionals;
  const settings = readSettings(process.env, dir);
  setLogLevel(settings.logLevel);
  await serve(settings);
}

try {
  await main();
  process.exit(0);
} catch (error) {
  process.stderr.write(`sitewright: ${describeError(error).message}\n`);
  process.exit(1);
}
