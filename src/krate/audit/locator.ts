import { posix } from 'node:path';
import type { Place } from '../../audit/findings.js';
import type { Fault } from '../../audit/rules.js';
import { findInSources, type Source } from '../../audit/source-search.js';
import type { KrateProject } from '../project/project.js';
import type { KrateConfig } from '../config/config.js';
import { Dependencies } from '../project/dependencies.js';
import { PAGE_FILE, type Route } from '../project/routes.js';

/** Krate writes these tags from the config, unless a page does. */
const FROM_CONFIG = /^seo\/(canonical|og|og-image|lang)$/;

/** Traces what is wrong with a built page back to an entry, the page, a component or a layout. */
export class Locator {
  private readonly dependencies: Dependencies;
  private readonly inputs = new Map<string, { code: string[]; entries: Map<string, string> }>();
  private readonly sources = new Map<string, Source>();

  constructor(
    private readonly project: KrateProject,
    private readonly config: KrateConfig,
  ) {
    this.dependencies = new Dependencies(project, config);
  }

  placeOf(fault: Fault, { route, source }: Route): Place {
    const { code, entries } = source ? this.inputsOf(source) : { code: [], entries: undefined };
    const entry = entries?.get(posix.basename(route));
    const fromConfig = FROM_CONFIG.test(fault.rule);
    const files = [
      ...(entry ? [entry] : []),
      ...code,
      ...(fromConfig || fault.about ? [this.config.file] : []),
    ];
    // A title in the output may have the site's name added to it.
    const wanted = fault.about ? { ...fault, text: fault.text?.split(/ [|·–-] /, 1)[0] } : fault;
    const match = findInSources(
      files.map((path) => this.read(path)),
      wanted,
    );
    if (match) return match.place;
    if (fromConfig) return { file: this.config.file };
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
    const { project } = this;
    const source = this.sources.get(file) ?? {
      text: project.hasFile(file) ? new TextDecoder().decode(project.workspace.read(file)) : '',
      place: { file },
    };
    this.sources.set(file, source);
    return source;
  }
}
