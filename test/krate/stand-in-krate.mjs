#!/usr/bin/env node
// Stands in for the Krate compiler, and renders pages with esbuild. With STAND_IN_RELEASE=0.4 it prints as the
// real 0.3.0 does, and otherwise as the source of 0.5 does. It has no hydration or plugins. Of the checks it runs
// the custom ones, in a form of its own: a module's default export gives the findings for a page's HTML.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { build } from 'esbuild';
import { marked } from 'marked';
import { parse } from 'yaml';

const root = process.cwd();
const old = process.env.STAND_IN_RELEASE === '0.4';
const [cross, tick, play, arrow] = old ? ['✗', '✓', '▶', '→'] : ['x', '+', '>', '->'];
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

const isServer = (path) => existsSync(path) && readFileSync(path, 'utf8').startsWith('// @server');

async function load(path) {
  const virtual = (bundler) => {
    bundler.onResolve({ filter: /^@?krate\// }, ({ path }) => ({ path, namespace: 'krate' }));
    bundler.onLoad({ filter: /./, namespace: 'krate' }, ({ path }) => ({ contents: modules[path] }));
  };
  const { outputFiles, metafile } = await build({
    metafile: true,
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
  for (const [importer, { imports }] of Object.entries(metafile.inputs)) {
    const server = !isServer(importer) && imports.find((imported) => isServer(imported.path));
    if (server) {
      throw new Error(
        `composition rule violation: client component ${join(root, importer)} cannot import server component ${join(root, server.path)}\n` +
          '  Hint: A server component may be imported only by another one.',
      );
    }
  }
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
  const pattern = `/${name}`.replace(old ? /^$/ : /\/\([^/]+\)/g, '').replace(/(\/index)?\.\w+$/, '') || '/';
  let all;
  try {
    all = page.generateStaticParams?.() ?? [{}];
  } catch (error) {
    const where = `generateStaticParams (${basename(name)}): generateStaticParams execution`;
    throw {
      alone: `generateStaticParams resolution failed:\n  ${where}: execution failed:\n\n${String(error)}\n`,
    };
  }
  return all.flatMap((params) => {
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
    console.log(`    ${tick} ${route.slice(1) || '.'}/index.html`);
    const mode = page.config?.isr ? 2 : page.config?.ssr ? 1 : 0;
    return isErrorPage ? [] : { route, source: join(pagesDir, name), mode };
  });
}

function describe({ errors, message }) {
  const { location, text } = errors?.[0] ?? {};
  if (!location) return message;
  const place = `${join(root, location.file)}:${location.line}:${location.column + 1}`;
  return `${place}: ${old ? '' : '[KR1001] '}${text}\n${location.lineText}\n${' '.repeat(location.column)}^`;
}

/** Prints the findings as Krate's gate does, and returns how many are errors. */
async function runChecks({ checks, outDir }, pages) {
  const rules = await Promise.all((checks?.custom ?? []).map(load));
  let errors = 0;
  for (const { route } of pages) {
    const html = readFileSync(join(outDir, route, 'index.html'), 'utf8');
    const shown = rules
      .flatMap((rule) => rule.default(html))
      .filter(({ severity }) => severity === 'error' || process.argv.includes('--verbose'));
    if (shown.length > 0) console.log(`  ${route}`);
    for (const { rule, severity, message, hint } of shown) {
      console.log(`    ${severity === 'error' ? cross : '!'} ${rule.padEnd(20)}  ${message}`);
      if (hint) console.log(`        ${old ? '↳' : '->'} hint: ${hint}`);
      errors += Number(severity === 'error');
    }
  }
  return errors;
}

const written = await load('krate.config.ts').catch((error) => {
  const path = join(root, 'krate.config.ts');
  console.error(
    `${red('Config error:')} parsing config ${path}: config uses imports/requires but could not be executed. Underlying error: execution failed:\n\n${String(error)}\n`,
  );
  process.exit(1);
});
const config = { pagesDir: 'src/pages', outDir: 'dist', ...written.default };
globalThis.collections = readCollections(config.content);
const names = filesIn(config.pagesDir).filter((name) => /(^|\/)[^_/][^/]*\.[jt]sx$/.test(name));
write(
  '.krate/types/routes.d.ts',
  `export type Route = ${names.map((name) => `"/${name.replace(/\.\w+$/, '')}"`).join(' | ')};\n`,
);
write('src/krate-env.d.ts', '// Generated.\n');

if (process.argv[2] === 'build') {
  console.log(`  Building ${root} ${arrow} ${join(root, config.outDir)}`);
  rmSync(config.outDir, { recursive: true, force: true });
  if (existsSync('public')) cpSync('public', config.outDir, { recursive: true });
  const [pages, failures] = [[], []];
  for (const name of names) {
    const path = join(root, config.pagesDir, name);
    console.log(`  ${play} ${path}`);
    try {
      pages.push(...(await buildPage(config, name)));
    } catch (error) {
      const text = error.alone ?? `bundling page ${path}: ${describe(error)}`;
      failures.push(error.alone ? `  ${text}` : `  ${path}: ${text}`);
      console.error(`\n  ${red(error.alone ? `${cross} Error:` : `${cross} Error (${path}):`)} ${text}`);
    }
  }
  const findings = await runChecks(config, pages);
  if (findings > 0) {
    failures.push(`  checks: ${findings} error(s)`);
    console.error(`  ${red(`${cross} Checks:`)} ${findings} error(s)`);
  }
  if (existsSync('middleware.ts')) {
    await load('middleware.ts').catch(({ errors: [{ text, location }] }) => {
      console.error(`✘ [ERROR] ${text}\n\n    middleware.ts:${location.line}:${location.column}:\n`);
      console.error(`  ${red('Middleware error:')} ${text}`);
      failures.push(`  middleware: middleware build failed: ${text}`);
    });
  }
  write(join(config.outDir, old ? '' : '.krate', 'manifest.json'), JSON.stringify({ pages }));
  if (failures.length > 0) {
    console.error(
      `${red('Build error:')} build failed: ${failures.length} error(s):\n${old ? failures.join('\n') : ''}`,
    );
    process.exitCode = 1;
  } else {
    console.log('  Done! (built in 1ms)');
  }
}
