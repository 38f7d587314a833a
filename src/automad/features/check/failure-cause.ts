import type { Place } from '../../../audit/findings.js';
import { type Fault, todo } from '../../../audit/rules.js';
import type { Failure } from '../../backend/render-failure.js';
import { dataOf, typeOf, walkBlocks } from '../../content/blocks.js';
import type { ContentContext } from '../../content/escaping.js';
import { textOf } from '../../model/document.js';
import type { Code } from '../../templates/syntax/problems.js';
import { type CheckedPage, type Part, partsShownOn, type SiteWide } from './content.js';
import { AS_FIGURE, failingImage, resizedImagesOf } from './remote-images.js';
import { blockFaults, type Placed } from './stored-rules.js';
import type { Themes } from './themes.js';

const FAILS_IN_ITS_FILE = new Set<Code>(['PHP_SYNTAX', 'REMOVED_API']);
const FAILS_IN_THE_ENGINE = new Set<Code>([
  'INVALID_PIPE_ARGUMENT',
  'INVALID_OPTION_VALUE',
  'INCLUDE_CYCLE',
  'ENDLESS_RECURSION',
]);
const RUNS_TEMPLATES = /^(snippet|pagelist|filelist)$/;
const MOST_SUSPECTS = 5;

/** Finds the block or the line of a theme behind a 500. Automad tells no more than the type of block that failed. */
export class FailureCauses {
  /** A failing block takes down every page that lists its own, so all pages are searched once for each type. */
  private readonly elsewhere = new Map<string, Placed[]>();

  constructor(
    private readonly themes: Themes,
    private readonly siteWide: SiteWide,
    private readonly context: ContentContext,
    private readonly allPages: () => Promise<CheckedPage[]>,
  ) {}

  /** Its fault is the 500 itself where nothing explains that better. */
  async causeOf(failure: Failure, page: CheckedPage): Promise<Placed> {
    const { file, line, blockType, inLoop } = failure;
    const fault: Fault = { rule: 'site/server-error', message: `Automad answers 500: ${failure.message}` };
    const template = this.themes.templateOf(page);
    if (file) {
      const place = { ...this.themes.placeOfFile(file, page), line };
      const known = template.errors.find(
        (error) => FAILS_IN_ITS_FILE.has(error.code) && error.place.file === place.file,
      );
      return known ?? { fault, place };
    }
    const own = partsShownOn(page, this.siteWide);
    const inTheme = template.errors.find(({ code }) => FAILS_IN_THE_ENGINE.has(code));
    if (blockType === undefined)
      return inTheme ?? this.faultyBlocks(own, '')[0] ?? { fault, place: template.place };
    // A page list block swallows the failure, and leaves the engine on the listed page, where it fails again.
    const mayBeListed = inLoop || blocksOfType(own, blockType).length === 0;
    return (
      this.faultyBlocks(own, blockType)[0] ??
      (blockType === 'snippet' ? this.faultySnippet(own, fault, page) : undefined) ??
      (mayBeListed ? await this.listedBlock(page, blockType) : undefined) ??
      (RUNS_TEMPLATES.test(blockType) ? inTheme : undefined) ??
      anyBlock(own, blockType, fault) ?? { fault, place: template.place }
    );
  }

  /** The blocks that are known to fail, and after them those that download an image. */
  private faultyBlocks(parts: Part[], blockType: string): Placed[] {
    const faulty = parts.flatMap((part) => {
      const ofType = new Set(blocksOfType([part], blockType).map(({ place }) => place.block_id));
      return blockFaults(part, this.context).filter(
        ({ fault, place }) => fault.severity === 'error' && (!blockType || ofType.has(place.block_id)),
      );
    });
    const remote = blocksOfType(parts, blockType).flatMap(({ block, place }) =>
      resizedImagesOf(block).flatMap((url) =>
        url.includes('://') ? { fault: failingImage(url), place } : [],
      ),
    );
    return [...faulty, ...remote];
  }

  private faultySnippet(parts: Part[], fault: Fault, page: CheckedPage): Placed | undefined {
    for (const { block, place } of blocksOfType(parts, 'snippet')) {
      const snippet = textOf(dataOf(block)['snippet']);
      const problem = this.themes
        .problemsIn(snippet, page)
        .find(({ code }) => FAILS_IN_THE_ENGINE.has(code) || code === 'UNSAFE_VALUE');
      if (!problem) continue;
      const repair = { data: { snippet: todo(`this, repaired: ${snippet}`) } };
      return { fault: { ...fault, hint: `${problem.message} ${problem.fix}`, repair }, place };
    }
    return undefined;
  }

  private async listedBlock(page: CheckedPage, blockType: string): Promise<Placed | undefined> {
    const found =
      this.elsewhere.get(blockType) ??
      this.faultyBlocks(
        (await this.allPages()).flatMap(({ parts }) => parts),
        blockType,
      );
    this.elsewhere.set(blockType, found);
    return found.find(({ place }) => place.url?.startsWith(`${page.summary.url}/`)) ?? found[0];
  }
}

function blocksOfType(parts: Part[], blockType: string): { block: unknown; place: Place }[] {
  return parts.flatMap(({ value, holdsBlocks, place }) =>
    (holdsBlocks ? walkBlocks(value) : []).flatMap(({ block, handle }) =>
      typeOf(block) === blockType ? { block, place: { ...place, block_id: handle } } : [],
    ),
  );
}

function anyBlock(parts: Part[], blockType: string, fault: Fault): Placed | undefined {
  const [first, ...others] = blocksOfType(parts, blockType);
  const rest = others.slice(0, MOST_SUSPECTS).map(({ place }) => place.block_id);
  const hint = `It fails in a block of the type ${blockType}${rest.length > 0 ? `: this one, or ${rest.join(', ')}` : ''}. Repair it with pages.edit and set.`;
  if (!first) return undefined;
  const asFigure = others.length === 0 && resizedImagesOf(first.block).length > 0;
  return { fault: { ...fault, ...(asFigure ? AS_FIGURE : { hint }) }, place: first.place };
}
