import { posix } from 'node:path';
import type { Place } from '../../audit/findings.js';
import type { Fault } from '../../audit/rules.js';
import { findInSources, type Source } from '../../audit/source-search.js';
import { Dependencies } from '../project/dependencies.js';
import { PAGE_FILE } from '../project/places.js';
import type { Route } from '../project/routes.js';
import type { Sources } from '../project/sources.js';

/** Krate writes these tags from the config, unless a page does. */
const FROM_CONFIG = /^seo\/(canonical|og|og-image|lang)$/;

/** Traces what is wrong with a built page back to an entry, the page, a component or a layout. */
export class Locator {
  private readonly dependencies: Dependencies;
  private readonly inputs = new Map<string, { code: string[]; entries: Map<string, string> }>();
  private readonly texts = new Map<string, Source>();

  constructor(private readonly sources: Sources) {
    this.dependencies = new Dependencies(sources);
  }

  placeOf(fault: Fault, { route, source }: Route): Place {
    const { code, entries } = source ? this.inputsOf(source) : { code: [], entries: undefined };
    const entry = entries?.get(posix.basename(route));
    const fromConfig = FROM_CONFIG.test(fault.rule);
    const files = [
      ...(entry ? [entry] : []),
      ...code,
      ...(fromConfig || fault.about ? [this.sources.config.file] : []),
    ];
    // A title in the output may have the site's name added to it.
    const wanted = fault.about ? { ...fault, text: fault.text?.split(/ [|·–-] /, 1)[0] } : fault;
    const match = findInSources(
      files.map((path) => this.read(path)),
      wanted,
    );
    if (match) return match.place;
    if (fromConfig) return { file: this.sources.config.file };
    const layout = fault.rule === 'a11y/landmark' && code.find((path) => /\/_layout\.\w+$/.test(path));
    return { file: layout || (fault.about && entry) || source };
  }

  private inputsOf(source: string): { code: string[]; entries: Map<string, string> } {
    let inputs = this.inputs.get(source);
    if (inputs) return inputs;
    const code = [source, ...this.dependencies.of(source)].filter((path) => PAGE_FILE.test(path));
    const entries = this.dependencies.contentOf(code).filter((path) => PAGE_FILE.test(path));
    inputs = { code, entries: new Map(entries.map((path) => [posix.parse(path).name, path])) };
    this.inputs.set(source, inputs);
    return inputs;
  }

  private read(file: string): Source {
    const source = this.texts.get(file) ?? {
      text: this.sources.project.masking().text(this.sources.text(file) ?? ''),
      place: { file },
    };
    this.texts.set(file, source);
    return source;
  }
}
