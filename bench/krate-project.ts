import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const PAGES_PER_SECTION = 50;

const CONFIG = `import { defineConfig } from '@krate/core';

export default defineConfig({
  content: {
    posts: { schema: { title: { type: 'string', required: true }, date: 'date', order: 'number', tags: 'string[]' } },
  },
});
`;

const LAYOUT = `export default function Layout({ children }) {
  return <main>{children}</main>;
}
`;

const CARD = `export function Card(props: { title: string; text: string }) {
  return (
    <section>
      <h2>{props.title}</h2>
      <p>{props.text}</p>
    </section>
  );
}
`;

function page(number: number): string {
  const cards = Array.from(
    { length: 8 },
    (_, index) => `  { title: 'Point ${index}', text: 'What point ${index} is about.' },`,
  );
  return `import { Card } from '../../components/card';

interface Point {
  title: string;
  text: string;
}

const points: Point[] = [
${cards.join('\n')}
];

export default function Page() {
  return (
    <>
      <Head>
        <title>Page ${number}</title>
        <meta name="description" content="All about topic ${number}." />
      </Head>
      <h1>Heading ${number}</h1>
      {points.map((point) => (
        <Card title={point.title} text={point.text} />
      ))}
    </>
  );
}
`;
}

function entry(number: number): string {
  const body = `## Part\n\n${'A sentence of ordinary length fills this paragraph. '.repeat(8)}\n\n`.repeat(4);
  return `---\ntitle: Post ${number}\ndate: 2026-01-15\norder: ${number}\ntags: [news, topic-${number % 20}]\n---\n\n${body}`;
}

/** The route of page `number`, counted from 0. Its source holds "Heading <number>" once. */
export function krateRoute(number: number): string {
  return `/section-${Math.floor(number / PAGES_PER_SECTION)}/page-${number}`;
}

/** Writes a Krate project with `count` pages, and `count` entries "post-<number>" in the collection "posts". */
export function generateKrateProject(root: string, count: number): void {
  const write = (path: string, text: string): void => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  write('krate.config.ts', CONFIG);
  write('src/pages/_layout.tsx', LAYOUT);
  write('src/components/card.tsx', CARD);
  for (let number = 0; number < count; number++) {
    write(`src/pages${krateRoute(number)}.tsx`, page(number));
    write(`src/content/posts/post-${number}.md`, entry(number));
  }
}
