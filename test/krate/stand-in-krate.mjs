#!/usr/bin/env node
// Stands in for the Krate compiler: it renders pages with esbuild and prints Krate's documented formats.
// STAND_IN_RELEASE=0.4 picks the older formats. It has no hydration, plugins or checks.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { build } from 'esbuild';
import { marked } from 'marked';
import { parse } from 'yaml';

const root = process.cwd();
const old = process.env.STAND_IN_RELEASE === '0.4';
const [cross, play, arrow] = old ? ['✗', '▶', '→'] : ['x', '>', '->'];
const red = (text) => `\x1b[31m${text}\x1b[0m`;
const filesIn = (dir) =>
  (existsSync(dir) ? readdirSync(dir, { recursive: true }) : [])
    .map((name) => name.replaceAll('\\', '/'))
    .sort((a, b) => a.localeCompare(b));

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

const modules = {
  '@krate/core': 'export const defineConfig = (it) => it, defineContent = defineConfig;',
  '@krate/runtime': 'export const createSignal = (value) => [() => value, () => {}];',
  'krate/content': 'export const getCollection = (name) => globalThis.collections[name] ?? [];',
};

async function load(path) {
  const virtual = (bundler) => {
    bundler.onResolve({ filter: /^@?krate\// }, ({ path }) => ({ path, namespace: 'krate' }));
    bundler.onLoad({ filter: /./, namespace: 'krate' }, ({ path }) => ({ contents: modules[path] }));
  };
  const { outputFiles } = await build({
    entryPoints: [path],
    outdir: 'out',
    bundle: true,
    write: false,
    format: 'esm',
    jsx: 'transform',
    jsxFactory: 'h',
    jsxFragment: 'Fragment',
    tsconfigRaw: {},
    logLevel: 'silent',
    plugins: [{ name: 'krate', setup: virtual }],
  });
  const [script, style] = outputFiles;
  return {
    ...(await import(`data:text/javascript,${encodeURIComponent(script.text)}`)),
    css: style?.text ?? '',
  };
}

const escape = (text) => String(text).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
const markup = (children) =>
  [children]
    .flat(Infinity)
    .map((child) => child?.html ?? (child === false ? '' : escape(child ?? '')))
    .join('');
let head = '';
Object.assign(globalThis, {
  Fragment: ({ children }) => ({ html: markup(children) }),
  Head: ({ children }) => void (head += markup(children)),
  Link: ({ children, className, ...props }) => globalThis.h('a', { ...props, class: className }, children),
  h(tag, props, ...children) {
    if (typeof tag === 'function') return tag({ ...props, children });
    const attributes = Object.entries(props ?? {})
      .filter(([, value]) => ['string', 'number'].includes(typeof value))
      .map(([name, value]) => ` ${name}="${escape(value)}"`);
    const rest = `${props?.dangerouslySetInnerHTML?.__html ?? markup(children)}</${tag}>`;
    return { html: `<${tag}${attributes.join('')}>${/^(meta|link|img|input|br)$/.test(tag) ? '' : rest}` };
  },
});

function seoTags({ baseUrl, image } = {}, route) {
  if (!baseUrl) return '';
  const tags = {
    title: /<title>(.*)<\/title>/.exec(head)?.[1],
    type: 'website',
    url: baseUrl + route,
    image,
  };
  const metas = Object.entries(tags).map(([name, value]) =>
    value ? `<meta property="og:${name}" content="${value}">` : '',
  );
  return `<link rel="canonical" href="${baseUrl}${route}">${metas.join('')}`;
}

function readCollections(content = {}) {
  const entriesOf = (dir) =>
    filesIn(dir)
      .filter((name) => /\.mdx?$/.test(name))
      .map((name) => {
        const [, yaml = '', body] = /^(?:---\r?\n(.*?)---\r?\n)?(.*)$/s.exec(
          readFileSync(join(dir, name), 'utf8'),
        );
        return { slug: name.replace(/\.mdx?$/, ''), data: parse(yaml) ?? {}, body, html: marked.parse(body) };
      });
  return Object.fromEntries(
    Object.entries(content).map(([name, { dir }]) => [name, entriesOf(dir ?? `src/content/${name}`)]),
  );
}

async function buildPage(config, name) {
  const { pagesDir, outDir } = config;
  const page = await load(join(pagesDir, name));
  const layouts = [];
  for (let dir = dirname(`/${name}`); ; dir = dirname(dir)) {
    if (existsSync(join(pagesDir, dir, '_layout.tsx')))
      layouts.push(await load(join(pagesDir, dir, '_layout.tsx')));
    if (dir === '/') break;
  }
  const pattern = `/${name}`.replace(/(\/index)?\.\w+$/, '') || '/';
  return (page.generateStaticParams?.() ?? [{}]).flatMap((params) => {
    const route = pattern.replace(/\[(?:\.\.\.)?(\w+)\]/g, (whole, param) => params[param] ?? whole);
    head = '';
    const body = layouts.reduce((children, layout) => layout.default({ children }), page.default({ params }));
    const css = [page, ...layouts].map((module) => module.css).join('');
    const basics =
      '<meta charset="UTF-8"><meta name="viewport" content="width=device-width, initial-scale=1.0">';
    const tags = `${basics}${head}${seoTags(config.seo, route)}<style>${css}</style>`;
    const isErrorPage = /^\/(404|500)$/.test(route);
    const html = `<!DOCTYPE html>\n<html lang="en"><head>${tags}</head><body><div id="root">${markup(body)}</div></body></html>\n`;
    write(join(outDir, isErrorPage ? `${route}.html` : `${route}/index.html`), html);
    const mode = page.config?.isr ? 2 : page.config?.ssr ? 1 : 0;
    return isErrorPage ? [] : { route, source: join(root, pagesDir, name), mode, dynamicParams: true };
  });
}

function describe({ errors, message }) {
  const { location, text } = errors?.[0] ?? {};
  if (!location) return message;
  const place = `${join(root, location.file)}:${location.line}:${location.column + 1}`;
  return `${place}: ${old ? '' : '[KR1001] '}${text}\n    ${location.lineText}\n    ${' '.repeat(location.column)}^\n      hint: check the syntax`;
}

const config = { pagesDir: 'src/pages', outDir: 'dist', ...(await load('krate.config.ts')).default };
globalThis.collections = readCollections(config.content);
const names = filesIn(config.pagesDir).filter((name) => /(^|\/)[^_/][^/]*\.[jt]sx$/.test(name));
write(
  '.krate/types/routes.d.ts',
  `export type Route = ${names.map((name) => `"/${name.replace(/\.\w+$/, '')}"`).join(' | ')};\n`,
);
write('src/krate-env.d.ts', '// Generated.\n');

if (process.argv[2] === 'build') {
  console.log(`Building ${root} ${arrow} ${join(root, config.outDir)}`);
  rmSync(config.outDir, { recursive: true, force: true });
  if (existsSync('public')) cpSync('public', config.outDir, { recursive: true });
  const [pages, failures] = [[], []];
  for (const name of names) {
    const path = join(root, config.pagesDir, name);
    console.log(`  ${play} ${path}`);
    try {
      pages.push(...(await buildPage(config, name)));
    } catch (error) {
      failures.push(`  ${path}: bundling: ${describe(error)}`);
      console.error(`  ${red(`${cross} Error (${path}):`)} bundling: ${describe(error)}`);
    }
  }
  const sources = old ? pages : pages.map((page) => ({ ...page, source: relative(root, page.source) }));
  write(join(config.outDir, old ? '' : '.krate', 'manifest.json'), JSON.stringify({ pages: sources }));
  if (failures.length > 0) {
    console.error(
      `${red('Build error:')} build failed: ${failures.length} error(s):\n${old ? failures.join('\n') : ''}`,
    );
    process.exitCode = 1;
  } else {
    console.log('Done! (built in 1ms)');
  }
}
