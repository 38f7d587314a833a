import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { packagePath } from '../src/common/package.js';

/** A view may load nothing, so NAME.html gets NAME.ts inline. Returns the files that went into the views. */
export async function buildViews(): Promise<string[]> {
  const inputs: string[] = [];
  mkdirSync(packagePath('dist/views'));
  for (const page of readdirSync(packagePath('src/views')).filter((name) => name.endsWith('.html'))) {
    const { outputFiles, metafile } = await build({
      entryPoints: [packagePath('src/views', page.replace(/html$/, 'ts'))],
      bundle: true,
      minify: true,
      format: 'esm',
      write: false,
      metafile: true,
    });
    const script = `<script type="module">${outputFiles[0]!.text}</script></body>`;
    const html = readFileSync(packagePath('src/views', page), 'utf8').replace('</body>', () => script);
    writeFileSync(packagePath('dist/views', page), html);
    inputs.push(...Object.keys(metafile.inputs));
  }
  return inputs;
}
