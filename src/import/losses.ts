/** What each kind means, in the words of the reply. */
const KINDS = {
  missing_file: 'Files that could not be had',
  remote_image: 'Images that stay on another host',
  dead_link: 'Links that lead to nothing imported',
  dynamic_block: 'Blocks that the old site filled by itself, left out',
  shortcode: 'Shortcodes and components, left out; text inside them stays',
  embed: 'Embeds that became links',
  note_comment: 'Hidden comments in the text, left out',
  comments: 'Comments of readers, left out',
  other_item: 'Items that are no post or page, left out',
  trashed: 'Items from the trash, left out',
  duplicate: 'Repeated items, imported once',
  unused_file: 'Attachments that nothing uses, left out',
  field: 'Fields that have no place here',
  filled_in: 'Required fields that were filled in',
  not_imported: 'Entries that were not imported',
  date: 'Dates that could not be read',
  password: 'Protected by a password, and now out of sight',
  scheduled: 'Scheduled, and now drafts',
  unpublished: 'Not on the old site, and now drafts',
  hidden_parent: 'Public before, but now below a page that is not',
  renamed: 'Names that were taken',
  redirect: 'Old addresses without a redirect page',
  styling: 'Pages that lose colours, alignment or sizes',
  converted: 'Content that changed its form',
};
/** About 900 tokens. */
const SUMMARY_BYTES = 3000;
const EXAMPLE_CHARACTERS = 110;

export type LossKind = keyof typeof KINDS;

export interface Loss {
  kind: LossKind;
  /** The file and line in the source. */
  where: string;
  detail: string;
}

export interface LossCount {
  kind: LossKind;
  what: string;
  count: number;
  examples?: string[];
}

export class Losses {
  private readonly byKind = new Map<string, Loss[]>(Object.keys(KINDS).map((kind) => [kind, []]));

  add(kind: LossKind, where: string, detail: string): void {
    // A piece of a string would keep the whole of it in memory.
    this.byKind.get(kind)!.push({ kind, where, detail: Buffer.from(detail).toString() });
  }

  /** In an order that does not depend on which download ended first. */
  all(): Loss[] {
    const { compare } = new Intl.Collator('en', { numeric: true });
    return [...this.byKind.values()].flatMap((losses) =>
      losses.sort((a, b) => compare(a.where, b.where) || compare(a.detail, b.detail)),
    );
  }

  /** With as many examples as fit a reply. */
  summary(examples: number = 3): LossCount[] {
    if (examples === 3) this.all();
    const counts = [...this.byKind.values()].flatMap((losses) => {
      const kind = losses[0]?.kind;
      const distinct = [...new Map(losses.map((loss) => [loss.detail, loss])).values()].slice(0, examples);
      const shown = distinct.map(({ where, detail }) => clipped(`${detail.slice(0, 70)} (${where})`));
      return kind
        ? { kind, what: KINDS[kind], count: losses.length, ...(examples && { examples: shown }) }
        : [];
    });
    const fits = Buffer.byteLength(JSON.stringify(counts)) <= SUMMARY_BYTES;
    return fits || examples === 0 ? counts : this.summary(examples - 1);
  }
}

function clipped(text: string): string {
  const short = text.length > EXAMPLE_CHARACTERS ? `${text.slice(0, EXAMPLE_CHARACTERS)}…` : text;
  return short.toWellFormed();
}
