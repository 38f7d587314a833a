import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { parse } from 'yaml';

export interface KnowledgePage {
  /** The path below the folder without ".md", such as "guides/routing". */
  slug: string;
  title: string;
  tags: string[];
  /** The address of the upstream documentation on this topic. */
  reference?: string;
  /** Markdown, without the frontmatter. */
  body: string;
}

const FRONTMATTER = /^---\n(.*?)\n---\n/s;

function readPage(folder: string, path: string): KnowledgePage {
  // Git may check the pages out with CRLF.
  const source = readFileSync(join(folder, path), 'utf8').replaceAll('\r\n', '\n');
  const [head = '', yaml = ''] = FRONTMATTER.exec(source) ?? [];
  const slug = path.slice(0, -'.md'.length).replaceAll(sep, '/');
  const about = (parse(yaml, { schema: 'failsafe' }) ?? {}) as Partial<KnowledgePage>;
  const { title = slug, tags = [], reference } = about;
  return { slug, title, tags, reference, body: source.slice(head.length).trim() };
}

export function readPages(folder: string): KnowledgePage[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.md'))
    .map((path) => readPage(folder, path))
    .sort((a, b) => (a.slug < b.slug ? -1 : 1));
}
