import { isRecord } from '../../common/records.js';
import { StaticModule } from '../source/static-value.js';
import { parseIfValid, SCRIPT_FILE } from '../source/syntax.js';
import type { KrateConfig } from '../config/config.js';
import type { Mode } from './manifest.js';

const DECLARES_SETTINGS = /\bexport\s+const\s+(config|revalidate|dynamic|dynamicParams)\b/;
const STREAMS = /<Suspense\b|\.runtime(\.[jt]sx?)?["']/;
const SET_ON_FUNCTION = /\bgenerateStaticParams\.dynamicParams\s*=\s*(true|false)/;

export interface PageMode {
  mode: Mode;
  /** False when only the generated values of the route's params are served. */
  dynamicParams: boolean;
}

/** How a page asks to be rendered, by its own source. */
export function pageModeOf(path: string, text: string, { values, legacy }: KrateConfig): PageMode {
  const script = SCRIPT_FILE.test(path) ? text : '';
  const file = DECLARES_SETTINGS.test(script) ? parseIfValid(path, script) : undefined;
  const page = file && new StaticModule(file);
  const declared = page?.export('config');
  const config = isRecord(declared) ? declared : {};
  const [revalidate, dynamic] = legacy ? [] : [page?.export('revalidate'), page?.export('dynamic')];
  const allStatic = values['output'] === 'static';
  const wishes: [Mode, boolean][] = [
    ['ssg', allStatic || revalidate === false || dynamic === 'force-static'],
    ['isr', config['isr'] === true || (typeof revalidate === 'number' && revalidate > 0)],
    ['ssr', config['ssr'] === true || revalidate === 0 || dynamic === 'force-dynamic'],
    ['streaming', config['streaming'] === true || STREAMS.test(script)],
  ];
  const open = page?.export('dynamicParams') ?? config['dynamicParams'] ?? SET_ON_FUNCTION.exec(script)?.[1];
  return {
    mode: wishes.find(([, wished]) => wished)?.[0] ?? 'ssg',
    dynamicParams: open === undefined ? !allStatic : open !== false && open !== 'false',
  };
}
