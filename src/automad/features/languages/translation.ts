import { blocksOf } from '../../content/blocks.js';
import { targetsIn } from '../../content/references/references.js';
import {
  asStored,
  componentsIn,
  type Fields,
  type PageUrl,
  sameContent,
  textOf,
} from '../../model/document.js';
import { LEDGER_FIELD, SOURCE_FIELD } from '../../model/field-kinds.js';
import { childUrl, lastSegment, parentUrl } from '../../model/page-urls.js';
import { automadSlugOf, freeName } from '../../model/slug.js';
import { type Aim, aimed } from './aim.js';
import { type Language, type Pair, sourceFields } from './language.js';
import { COMPONENTS_LEDGER_FIELD, ledgerText, parseLedger } from './ledger.js';
import { type Merged, mergeDocument } from './merge-document.js';
import type { Passage, TextRules } from './merge-texts.js';

/** The fields that no page takes from its source. */
const OWN_FIELDS = ['slug', 'lang', SOURCE_FIELD, LEDGER_FIELD, COMPONENTS_LEDGER_FIELD];

const FORM_TEXTS = {
  labelAddress: 'Your email address',
  labelSubject: 'Subject',
  labelBody: 'Message',
  labelSend: 'Send',
  errorAddress: 'Enter your email address.',
  errorSubject: 'Enter a subject.',
  errorBody: 'Enter a message.',
  error: 'Your message could not be sent.',
  success: 'Your message has been sent.',
};

/** A translated document as it should be now. */
export interface Update extends Merged {
  /** True when the source's structure, settings or links have changed. */
  differs: boolean;
}

export interface PageUpdate extends Update {
  pair: Pair;
  /** Where the translation is, or will be. Undefined for a page that has none and gets none. */
  url?: PageUrl;
}

export interface Updates {
  pages: PageUpdate[];
  /** Its fields are those of the whole document of components. */
  components: Update;
}

function split(fields: Fields): [own: Fields, others: Fields] {
  const entries = Object.entries(fields);
  const part = (isOwn: boolean): Fields =>
    Object.fromEntries(entries.filter(([name]) => OWN_FIELDS.includes(name) === isOwn));
  return [part(true), part(false)];
}

/** Where each source page's translation is, with free addresses for the `added` ones. */
function counterpartsOf(
  { pairs, orphans, pages, home, sourceHome }: Language,
  added: ReadonlySet<Pair>,
): Map<string, PageUrl> {
  // Links to a translation stay, although its source was deleted.
  const counterparts = new Map(orphans);
  const taken = new Set(pages.keys());
  for (const pair of pairs) {
    const { ref } = pair.source;
    if (pair.target) counterparts.set(ref, pair.target.ref);
    if (pair.target || !added.has(pair)) continue;
    const parent = counterparts.get(parentUrl(ref)) ?? home;
    const name = automadSlugOf(lastSegment(ref));
    const isFree = !taken.has(childUrl(parent, name));
    const names = isFree
      ? []
      : [...taken].flatMap((url) => (parentUrl(url) === parent ? lastSegment(url) : []));
    counterparts.set(ref, ref === sourceHome ? home : childUrl(parent, freeName(name, names)));
    taken.add(counterparts.get(ref)!);
  }
  return counterparts;
}

export interface Work {
  /** The pages that get a translation now. */
  added?: ReadonlySet<Pair>;
  translationOf?: (passage: Passage, pair?: Pair) => string | undefined;
  /** Updates from an earlier pass that still hold. */
  settled?: ReadonlyMap<Pair, PageUpdate>;
}

/** Works out what the pages and components of a language should hold. It writes nothing. */
export function updatesOf(
  language: Language,
  { added = new Set(), translationOf, settled }: Work = {},
): Updates {
  const { code, home, sourceHome, pairs, pages, embedded, context } = language;
  const counterparts = counterpartsOf(language, added);
  const sources = new Map([...counterparts].map(([source, target]) => [target as string, source]));
  const addressed = new RegExp(`${home}(?:/[\\w.-]+)*`, 'g');
  const rulesFor = (pair?: Pair): TextRules => ({
    translationOf: (passage) => translationOf?.(passage, pair),
    neutral: (text) => text.replace(addressed, (url) => sources.get(url) ?? url),
  });
  const copyOf = (id: string): string => `${id}-${code}`;
  const links = [
    ...pairs.map(({ source }) => sourceFields(source)),
    { components: [...embedded.values()] },
  ].flatMap((fields) => targetsIn(fields, 'link'));
  const aim: Aim = {
    site: language.addresses,
    origin: undefined,
    pageFor: (url) =>
      counterparts.get(url) ?? (url === '/' ? home : counterparts.get(pages.get(url)?.redirect ?? '')),
    componentFor: (id) => (embedded.has(id) ? copyOf(id) : undefined),
    patternFor: (pattern) => pattern.replace(new RegExp(`${sourceHome}(?![\\w-])`, 'g'), home),
    formTexts: FORM_TEXTS,
    anchors: new Set(links.flatMap((link) => link.split('#').slice(1))),
  };

  const homePage = pairs[0]!.target;
  const stored = componentsIn(language.components.fields);
  const idOf = (component: Fields): string => textOf(component['id']);
  const asFields = (find: (id: string) => Fields | undefined): Fields =>
    Object.fromEntries([...embedded.keys()].map((id) => [`+${id}`, { blocks: blocksOf(find(id)) }]));
  const copies = asFields((id) => stored.find((component) => idOf(component) === copyOf(id)));
  const isLost = !homePage || !stored.some((component) => idOf(component).endsWith(copyOf('')));
  const parts = mergeDocument(
    {
      source: aimed(
        asFields((id) => embedded.get(id)),
        aim,
      ),
      target: copies,
      ledger: isLost ? new Map() : parseLedger(textOf(homePage?.fields[COMPONENTS_LEDGER_FIELD]), home),
    },
    rulesFor(),
    context,
  );
  const all = new Map(stored.map((component) => [idOf(component), component]));
  for (const [id, { name }] of embedded) {
    const fresh = { id: copyOf(id), name: `${textOf(name)} (${code})`, collapsed: false };
    all.set(copyOf(id), { ...(all.get(copyOf(id)) ?? fresh), blocks: blocksOf(parts.fields[`+${id}`]) });
  }
  const components = {
    ...parts,
    fields: { ...language.components.fields, components: [...all.values()] },
    differs: !sameContent(parts.fields, copies),
  };

  const shared = aimed(language.shared, aim);
  const updateOf = (pair: Pair): PageUpdate => {
    const { source, summary, target } = pair;
    const url = counterparts.get(source.ref);
    const [own, others] = split(target?.fields ?? { slug: lastSegment(url ?? '') });
    const merged = mergeDocument(
      {
        source: {
          ...shared,
          ...aimed(split(asStored(sourceFields(source)))[1], { ...aim, origin: summary }),
        },
        target: others,
        ledger: target ? parseLedger(textOf(own[LEDGER_FIELD]), target.ref) : new Map(),
      },
      rulesFor(pair),
      context,
    );
    const fields = {
      ...merged.fields,
      ...own,
      [SOURCE_FIELD]: source.ref,
      [LEDGER_FIELD]: ledgerText(merged.ledger),
    };
    return { ...merged, pair, url, fields, differs: !sameContent(merged.fields, others) };
  };
  return { pages: pairs.map((pair) => settled?.get(pair) ?? updateOf(pair)), components };
}
