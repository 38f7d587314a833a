import { copyExampleSite } from '../scripts/example-site.js';
import { inOtherWords } from '../test/languages/support.js';
import { scratchFolder } from '../test/support/scratch.js';
import { generateAutomadSite } from './automad-site.js';
import { printTable, timed } from './figures.js';
import { SITEWRIGHT, startServer } from './servers.js';

const language = 'de';

interface Reply {
  pages: number;
  remaining: number;
  passages: { id: string; text: string }[];
}

/** Adds a language and publishes its translation, with every confirmation. It counts arguments and replies. */
async function translateSite(name: string, folder: string, joined?: boolean): Promise<(string | number)[]> {
  const server = await startServer([...SITEWRIGHT, folder], {
    AUTOMAD_WRITE_MODE: 'confirm-destructive',
  });
  let [calls, characters, text] = [0, 0, 0];
  async function call(action: string, args: object): Promise<Reply> {
    const answer = await server.call(action, args);
    calls += 1;
    characters += JSON.stringify({ action, ...args }).length + answer.length;
    const reply = JSON.parse(answer);
    return reply.allowed === 'pending' ? call(action, { ...args, confirm_token: reply.confirmToken }) : reply;
  }
  let pages = 0;
  const adding = await timed(async () => ({ pages } = await call('site.add_language', { language })));
  const translating = await timed(async () => {
    for (let remaining = 1; remaining > 0;) {
      const { passages } = await call('site.translations', { language, joined });
      const translations = inOtherWords(passages);
      text += [...passages.map((one) => one.text), ...Object.values(translations)]
        .join('')
        .replaceAll('\n', '').length;
      ({ remaining } = await call('site.translate', { language, passages: translations, publish: true }));
    }
  });
  await server.close();
  return [
    name,
    pages,
    calls,
    text,
    characters,
    `${Math.round((characters / text - 1) * 100)}%`,
    adding.ms,
    translating.ms,
  ];
}

export async function benchLanguages(): Promise<void> {
  printTable(
    'A second language, in a folder',
    [
      'Site',
      'Pages',
      'Calls',
      'Text, out and back',
      'All characters',
      'Beyond the text',
      'Adding ms',
      'Translating ms',
    ],
    [
      await translateSite('Example', copyExampleSite(scratchFolder())),
      await translateSite('Example, joined: false', copyExampleSite(scratchFolder()), false),
      await translateSite('Generated', generateAutomadSite(200)),
    ],
  );
}
