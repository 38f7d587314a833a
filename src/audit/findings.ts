import { pageOf } from '../common/paging.js';
import { type Fault, type FixCall, type RuleId, RULES, type Severity } from './rules.js';

/** A file is fixed once, but pages that share a title are fixed one by one. */
const PAGES_NAMED = { ofAFile: 3, otherwise: 20 };
/** So many findings of each rule come before any rule's further ones, so that one rule cannot fill a reply. */
const FIRST_OF_A_RULE = 5;
/** More never fit, so no more fixes are worked out. */
const MOST_IN_A_REPLY = 200;
const RULE_ORDER = Object.keys(RULES);

/** Where to fix a fault, in the words of the site's own tools. */
export interface Place {
  /** Set for one of Automad's pages. */
  url?: string;
  document?: 'shared' | 'components';
  component?: string;
  field?: string;
  block_id?: string;
  theme?: string;
  file?: string;
  line?: number;
  col?: number;
}

export interface Finding extends Place {
  rule: RuleId;
  severity: Severity;
  message: string;
  hint: string;
  /** The calls that repair it, in their order. */
  fix?: FixCall[];
  /** How many pages show it, when more than one. */
  count?: number;
  /** The first of those pages, unless the fault is fixed on the one page that shows it. */
  pages?: string[];
}

export interface Entry {
  finding: Finding;
  fault: Fault;
  pages: Set<string>;
}

export interface Policy {
  failOn: Severity;
  /** A project's own level for a rule. */
  levelOf?(rule: RuleId): Severity | 'off' | undefined;
}

export interface Report {
  errors: number;
  warnings: number;
  failOn: Severity;
  failing: boolean;
  findings: Finding[];
  /** These two are set when findings are left out. */
  next?: number;
  byRule?: Record<string, number>;
}

function withPages({ finding, pages }: Entry): Finding {
  const others = [...pages].filter((page) => pages.size > 1 || page !== finding.url);
  return {
    ...finding,
    count: pages.size > 1 ? pages.size : undefined,
    pages:
      others.length > 0
        ? others.slice(0, finding.file ? PAGES_NAMED.ofAFile : PAGES_NAMED.otherwise)
        : undefined,
  };
}

/** Gathers faults into findings: one for each place to fix, however many pages show it. */
export class Findings {
  private readonly found = new Map<string, Entry>();

  constructor(private readonly policy: Policy = { failOn: 'error' }) {}

  get entries(): Entry[] {
    return [...this.found.values()];
  }

  add(fault: Fault, place: Place, shownOn?: string): void {
    const { rule, message, hint, severity } = fault;
    const level = this.policy.levelOf?.(rule) ?? severity ?? RULES[rule][0];
    if (level === 'off') return;
    const { url, document, component, field, block_id, theme, file, line, col } = place;
    const owner = rule === 'seo/duplicate-meta' ? undefined : url;
    // One tag of a template prints other text on every page, and is one fault all the same.
    const key = [rule, owner, document, component, field, block_id, theme, file, line ?? message, col].join(
      '\0',
    );
    const entry = this.found.get(key) ?? {
      finding: { rule, severity: level, ...place, message, hint: hint ?? RULES[rule][1] },
      fault,
      pages: new Set(),
    };
    this.found.set(key, entry);
    if (shownOn !== undefined) entry.pages.add(shownOn);
  }

  report(
    { offset = 0, limit }: { offset?: number; limit?: number },
    fixOf?: (entry: Entry) => Finding['fix'],
  ): Report {
    const byRule: Record<string, number> = {};
    const ranked = this.entries
      .sort((a, b) => b.pages.size - a.pages.size)
      .map((entry) => ({
        ...entry,
        isFurther: (byRule[entry.finding.rule] = (byRule[entry.finding.rule] ?? 0) + 1) > FIRST_OF_A_RULE,
      }))
      .sort(
        (a, b) =>
          a.finding.severity.localeCompare(b.finding.severity) ||
          Number(a.isFurther) - Number(b.isFurther) ||
          RULE_ORDER.indexOf(a.finding.rule) - RULE_ORDER.indexOf(b.finding.rule),
      );
    const errors = ranked.filter(({ finding }) => finding.severity === 'error').length;
    const { failOn } = this.policy;
    const inReach = ranked.slice(offset, offset + (limit ?? MOST_IN_A_REPLY));
    const { items } = pageOf(
      inReach.map((entry) => ({ ...withPages(entry), fix: fixOf?.(entry) })),
      0,
      limit,
    );
    const next = offset + items.length < ranked.length ? offset + items.length : undefined;
    return {
      errors,
      warnings: ranked.length - errors,
      failOn,
      failing: (failOn === 'error' ? errors : ranked.length) > 0,
      findings: items,
      next,
      byRule: next === undefined ? undefined : byRule,
    };
  }
}
