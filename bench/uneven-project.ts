import { posix } from 'node:path';
import { writeFiles } from '../test/support/scratch.js';
import { Chance } from './chance.js';
import { generateKrateProject, krateRoute } from './krate-project.js';

/** So many pages and entries are those of `generateKrateProject`, so that a script can name them. */
const KNOWN = 10;
const DEEPEST = 7;

function growRoutes(chance: Chance, count: number): string[] {
  const routes = Array.from({ length: KNOWN }, (_none, number) => krateRoute(number));
  const folders = [''];
  while (routes.length < count) {
    const folder = chance.happens(0.7) ? chance.popular(folders) : chance.any(folders);
    if (folder.split('/').length < DEEPEST && chance.happens(0.15))
      folders.push(`${folder}/${chance.name(folders.length)}s`);
    routes.push(`${folder}/${chance.name(routes.length)}`);
  }
  return routes;
}

function pageSource(chance: Chance, route: string, routes: string[], parts: string[]): string {
  const used = [...new Set(chance.several(6, () => chance.popular(parts)))];
  const up = posix.relative(posix.dirname(`/pages${route}`), '/components');
  const section = (name: string): string => `      <${name} title="${chance.words(2, 6)}">
        <p>${chance.words(10, 80)} <a href="${chance.popular(routes)}">${chance.words(1, 4)}</a></p>
      </${name}>`;
  return `${used.map((name) => `import { ${name} } from '${up}/parts/${name}';`).join('\n')}

export default function Page() {
  return (
    <>
      <Head><title>${chance.words(2, 8)}</title></Head>
      <h1>${chance.words(2, 8)}</h1>
${chance.several(40, () => section(chance.any(used))).join('\n')}
    </>
  );
}
`;
}

function entrySource(chance: Chance, routes: string[]): string {
  const part = (): string =>
    `## ${chance.words(2, 6)}\n\n${chance.words(20, 150)} [${chance.words(1, 3)}](${chance.any(routes)}).\n`;
  const tags = chance.several(5, () => chance.words(1, 1)).join(', ');
  return `---\ntitle: ${chance.words(2, 9)}\ndate: ${2010 + chance.count(15)}-03-14\ntags: [${tags}]\n---\n\n${chance.several(30, part).join('\n')}`;
}

/** A Krate project with `count` pages and entries of uneven length, in a lopsided tree, with links and accents. */
export function generateUnevenProject(root: string, count: number, seed: number): void {
  const chance = new Chance(seed);
  generateKrateProject(root, KNOWN);
  const routes = growRoutes(chance, count);
  const parts = Array.from({ length: Math.ceil(count / 20) }, (_none, number) => `Part${number}`);
  for (const name of parts)
    writeFiles(root, {
      [`src/components/parts/${name}.tsx`]: `import { Card } from '../card';

export function ${name}({ title, children }) {
  return <section><Card title={title} text="${chance.words(3, 12)}" />{children}</section>;
}
`,
    });
  for (const [number, route] of routes.slice(KNOWN).entries())
    writeFiles(root, {
      [`src/pages${route}.tsx`]: pageSource(chance, route, routes, parts),
      [`src/content/posts/${chance.name(number)}.md`]: entrySource(chance, routes),
    });
}
