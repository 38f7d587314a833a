import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { importFaults } from './folder-imports.js';

const faults = importFaults(
  Object.fromEntries(globSync('src/**/*.ts').map((file) => [file, readFileSync(file, 'utf8')])),
);
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
