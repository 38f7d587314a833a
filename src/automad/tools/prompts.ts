import type { Prompt } from '../../actions/declare.js';
import type { AutomadSite } from '../steps/site.js';
import { docSlugs, pageUrls, themeKeys } from './completions.js';

/** A tool call, written out so that it can be made as it stands. */
function call(tool: string, action: string, args: object = {}): string {
  return `automad_${tool} ${JSON.stringify({ action, ...args })}`;
}

/** Each step is a sentence, followed by its calls. */
function workflow(goal: string, steps: string[][]): string {
  const numbered = steps.map((lines, index) => `${index + 1}. ${lines.join('\n   ')}`);
  return [goal, 'Replace each <placeholder> with what an earlier step gave you.', ...numbered].join('\n\n');
}

const createBlogPost: Prompt<AutomadSite> = {
  name: 'create_blog_post',
  description: 'Draft, fill and publish a post',
  arguments: [
    { name: 'title', description: 'Title of the post', required: true },
    { name: 'parent', description: 'URL of the blog page', complete: pageUrls },
    { name: 'summary', description: 'What the post is about' },
  ],
  text: ({ title, parent, summary }) => {
    const blog = parent || '<blog url>';
    const url = '<new url>';
    const about = summary ? ` It is about: ${JSON.stringify(summary)}.` : '';
    return workflow(`Write a blog post titled ${JSON.stringify(title)}.${about}`, [
      [
        `Learn the site's templates, fields and tags${parent ? '' : ', and find the blog page. If there is none, ask me where the post goes'}.`,
        call('read', 'site.info'),
        call('read', 'pages.list', { context: parent || '/', depth: 1 }),
      ],
      [
        'If there are earlier posts, read one for its template, fields and tone.',
        call('read', 'pages.get', { url: '<earlier post>' }),
      ],
      [
        'Create the post as a draft. The reply has its URL.',
        call('pages', 'create', { target_url: blog, title, template: '<template>', publish: false }),
      ],
      [
        'Fill in the fields of that template. The title is printed already, so headings start at ##. Reuse tags that exist, and invent no facts.',
        call('pages', 'update', { url, fields: { '+main': '<markdown>' }, tags: ['<tag>'], publish: false }),
      ],
      ['Show me the text. Once I agree, publish it.', call('pages', 'publish', { url })],
      [
        'Check the page, fix what is found, and tell me its URL and whether visitors get it.',
        call('read', 'site.check', { url }),
      ],
    ]);
  },
};

const translateSite: Prompt<AutomadSite> = {
  name: 'translate_site',
  description: 'Add a language, or bring its translation up to date',
  arguments: [{ name: 'language', description: 'Its code, such as de', required: true }],
  text: ({ language }) =>
    workflow(`Translate this site into the language ${JSON.stringify(language)}.`, [
      ['See which languages it has.', call('read', 'site.info')],
      [
        'If this one is not among them, add it. Pass from if the site is not in English, and show me the confirmation first.',
        call('site', 'add_language', { language }),
      ],
      ['Get the passages.', call('read', 'site.translations', { language })],
      [
        'Translate them line by line, in one tone, and keep names. Marks such as <a1>…</a1> and <b>…</b> stay around the words that they belong to. Repeat these two steps until none remain. Ask me before you replace one that is listed as corrected.',
        call('site', 'translate', { language, passages: '<id to translation>', publish: true }),
      ],
      [
        'Check the site, fix what is found, and tell me which pages are still drafts.',
        call('read', 'site.check'),
      ],
    ]),
};

const scaffoldTheme: Prompt<AutomadSite> = {
  name: 'scaffold_theme',
  description: 'Create a theme from the starter, adapt it and activate it',
  arguments: [
    { name: 'name', description: 'Name of the theme', required: true },
    { name: 'author', description: 'Its author' },
  ],
  text: ({ name, author }) => {
    const theme = '<slug>';
    const file = { theme, path: '<path>', content: '<content>' };
    return workflow(`Create an Automad theme named ${JSON.stringify(name)}.`, [
      [
        'Copy the starter. The reply has the slug of the new theme.',
        call('theme', 'scaffold', { name, author: author || undefined }),
      ],
      [
        'Read the template syntax, which is neither Twig nor Liquid, and see what the theme has.',
        call('read', 'docs.get', { slug: 'template-syntax' }),
        call('read', 'theme.files', { theme }),
      ],
      [
        'Ask me what should differ. For a part that is missing, generate a first version.',
        call('read', 'theme.generate', { kind: '<kind>' }),
      ],
      [
        'Preview each file, then save it. For a small change to a file that exists, use edit.',
        call('read', 'theme.diff', file),
        call('theme', 'write', file),
      ],
      ['Validate, and fix every error.', call('read', 'theme.validate', { theme })],
      ['Build only if the theme has a package.json or composer.json.', call('theme', 'build', { theme })],
      [
        'Switch the site to it. Show me the confirmation first, with any pages that it names.',
        call('theme', 'activate', { theme }),
      ],
    ]);
  },
};

const analyzeTheme: Prompt<AutomadSite> = {
  name: 'analyze_theme',
  description: 'Review a theme and rank its fixes',
  arguments: [{ name: 'theme', description: 'Name or vendor/name', required: true, complete: themeKeys }],
  text: ({ theme }) =>
    workflow(`Review the Automad theme ${JSON.stringify(theme)}. Change nothing.`, [
      ['See how it is built.', call('read', 'theme.analyze', { theme })],
      ['Find its mistakes.', call('read', 'theme.validate', { theme })],
      [
        'See what editors get: look for unclear labels and missing translations.',
        call('read', 'theme.schema', { theme }),
      ],
      ['Read each file that has an error.', call('read', 'theme.read', { theme, path: '<path>' })],
      [
        'List the fixes with file and line: first what breaks a page or the dashboard, then what visitors see, then what hinders editors.',
      ],
    ]),
};

const checkHeadlessSetup: Prompt<AutomadSite> = {
  name: 'check_headless_setup',
  description: 'Find out whether the site can feed another front end',
  arguments: [],
  text: () =>
    workflow('Find out whether this Automad site is ready to serve as a headless CMS. Change nothing.', [
      ['See whether the site can be reached.', call('read', 'site.health')],
      ['Read the cache, debug and language settings.', call('read', 'config.get')],
      ['Read what Automad offers.', call('read', 'docs.get', { slug: 'headless' })],
      ['See which fields there are, and which drafts a front end would not get.', call('read', 'site.info')],
      ['Tell me what is ready, what is in the way, and the request that returns these fields.'],
    ]),
};

const findDocs: Prompt<AutomadSite> = {
  name: 'find_docs',
  description: 'Answer a question from the offline manual',
  arguments: [{ name: 'topic', description: 'A question or keywords', required: true, complete: docSlugs }],
  text: ({ topic }) =>
    workflow(`Explain this about Automad v2: ${JSON.stringify(topic)}.`, [
      [
        'Search the manual. If nothing fits, try other English words.',
        call('read', 'docs.search', { query: topic }),
      ],
      ['Read the best one or two pages.', call('read', 'docs.get', { slug: '<slug>' })],
      ['Answer briefly, with an example from those pages, and name them. Say so if they do not cover it.'],
    ]),
};

export const automadPrompts: Prompt<AutomadSite>[] = [
  createBlogPost,
  translateSite,
  scaffoldTheme,
  analyzeTheme,
  checkHeadlessSetup,
  findDocs,
];
