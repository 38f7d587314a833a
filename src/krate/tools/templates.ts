import type { PlacedCollection } from '../content/collections.js';
import { jsxString, jsxText, stringLiteral } from '../source/ast/tokens.js';

export const PAGE_TEMPLATES = ['static', 'content-list', 'detail', 'blank'] as const;
export const TIERS = ['client', 'static', 'server'] as const;

export const LAYOUT = `export default function Layout({ children }) {
  return <main>{children}</main>;
}
`;

export const API_ROUTE = `export function GET() {
  return Response.json({ ok: true });
}
`;

/** `title` and `description` are JSX already. */
function head(title: string, description: string): string {
  return `<Head>
        <title>${title}</title>
        <meta name="description" content=${description} />
      </Head>`;
}

/** Code for the entries that visitors may see. Krate leaves it to the page to hold drafts back. */
function publishedEntries({ name, fields }: PlacedCollection): string {
  const typed = 'draft' in fields || Object.keys(fields).length === 0;
  // The parser of Krate 0.3 takes no object type in a cast.
  const data = typed ? 'entry.data' : '(entry.data as any)';
  return `getCollection(${stringLiteral(name)}).filter((entry) => !${data}.draft)`;
}

/** Code for the first of these fields that an entry has, or else its slug. */
function firstField({ fields }: PlacedCollection, ...names: string[]): string {
  const declared = names.filter(
    (name) => name in fields || (name !== 'name' && Object.keys(fields).length === 0),
  );
  const needed = declared.findIndex((name) => fields[name]?.required);
  const reads = declared.map((name) => `entry.data.${name}`);
  return (needed < 0 ? [...reads, 'entry.slug'] : reads.slice(0, needed + 1)).join(' || ');
}

export function blankPage(component: string): string {
  return `export default function ${component}() {\n  return <div></div>;\n}\n`;
}

export function staticPage(component: string, title: string): string {
  return `export default function ${component}() {
  return (
    <>
      ${head(jsxText(title), jsxString(title))}
      <h1>${jsxText(title)}</h1>
    </>
  );
}
`;
}

/** A page with params. It has one example of them, so that a build makes something to look at. */
export function dynamicPage(component: string, title: string, params: string[]): string {
  const isName = (param: string): boolean => /^[a-z_$][\w$]*$/i.test(param);
  const each = (value: string, separator: string): string =>
    params.map((param) => `${isName(param) ? param : stringLiteral(param)}: ${value}`).join(separator);
  const shown = params.map(
    (param) => `{props.params${isName(param) ? `.${param}` : `[${stringLiteral(param)}]`}}`,
  );
  return `// One object for each page to build.
export function generateStaticParams() {
  return [{ ${each("'example'", ', ')} }];
}

export default function ${component}(props: { params: { ${each('string', '; ')} } }) {
  return (
    <>
      ${head(jsxText(title), jsxString(title))}
      <h1>${jsxText(title)}</h1>
      <p>${shown.join(' / ')}</p>
    </>
  );
}
`;
}

/** `base` is the address below which the entries have their pages, with a slash at its end. */
export function listPage(
  component: string,
  title: string,
  collection: PlacedCollection,
  base: string,
): string {
  return `import { getCollection } from 'krate/content';

export default function ${component}() {
  const entries = ${publishedEntries(collection)};
  return (
    <>
      ${head(jsxText(title), jsxString(title))}
      <h1>${jsxText(title)}</h1>
      <ul>
        {entries.map((entry) => (
          <li>
            <a href={\`${base.replace(/[`$\\]/g, '\\$&')}\${entry.slug}\`}>{${firstField(collection, 'title', 'name')}}</a>
          </li>
        ))}
      </ul>
    </>
  );
}
`;
}

export function detailPage(component: string, collection: PlacedCollection, param: string): string {
  const title = `{${firstField(collection, 'title', 'name')}}`;
  return `import { getCollection } from 'krate/content';

export const dynamicParams = false;

export function generateStaticParams() {
  return ${publishedEntries(collection)}.map((entry) => ({ ${param}: entry.slug }));
}

export default function ${component}(props: { params?: { ${param}: string } }) {
  const entry = getCollection(${stringLiteral(collection.name)}).find((item) => item.slug === props.params?.${param});
  if (!entry) return <h1>Not found</h1>;
  return (
    <article>
      ${head(title, `{${firstField(collection, 'description', 'title', 'name')}}`)}
      <h1>${title}</h1>
      <div dangerouslySetInnerHTML={{ __html: entry.html }} />
    </article>
  );
}
`;
}

/** The tier is marked by a comment, which every release of Krate reads. */
export function componentSource(
  name: string,
  kebab: string,
  tier: (typeof TIERS)[number],
  withCss: boolean,
): string {
  const client = tier === 'client';
  const header = [
    client ? "import { createSignal } from '@krate/runtime';" : `// @${tier}`,
    ...(withCss ? [`import './${kebab}.css';`] : []),
  ];
  const body = client
    ? `const [count, setCount] = createSignal(0);
  return (
    <button type="button" class="krate-${kebab}" onClick={() => setCount((value) => value + 1)}>
      ${name}: {count()}
    </button>
  );`
    : `return <div class="krate-${kebab}">${name}</div>;`;
  return `${header.join('\n')}

export function ${name}() {
  ${body}
}

export default ${name};
`;
}
