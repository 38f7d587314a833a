// Writes how Automad spells letters in a URL, as the install named in the first argument has it.
import { execFileSync } from 'node:child_process';
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../src/common/package.js';

const PRINT_RULES = `require $argv[1] . '/autoload.php';
echo json_encode((fn () => $this->rules)->call(new Cocur\\Slugify\\Slugify()));`;

const vendor = join(process.argv[2] ?? '.', 'lib/vendor');
const rules: Record<string, string> = JSON.parse(
  execFileSync('php', ['-r', PRINT_RULES, vendor], { encoding: 'utf8' }),
);
const lettersBySpelling: Record<string, string> = {};
for (const [letters, spelling] of Object.entries(rules)) {
  const key = spelling.toLowerCase();
  lettersBySpelling[key] = key in lettersBySpelling ? `${lettersBySpelling[key]}|${letters}` : letters;
}
writeFileSync(
  packagePath('src/automad/model/spellings.json'),
  `${JSON.stringify(lettersBySpelling, null, 2)}\n`,
);
copyFileSync(join(vendor, 'cocur/slugify/LICENSE'), packagePath('src/automad/model/spellings.LICENSE'));
