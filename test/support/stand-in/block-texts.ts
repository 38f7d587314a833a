export interface TextVisitor {
  /** Returns the text to keep in its place. */
  text: (text: string) => string;
  component: (id: string) => void;
}

const MAIL_TEXTS =
  'to labelAddress errorAddress labelSubject errorSubject labelBody errorBody labelSend error success';

/** The keys that Automad searches and replaces in. Link targets and a page list's context are not among them. */
const TEXT_KEYS: Record<string, string[]> = {
  buttons: ['primaryText', 'secondaryText'],
  callout: ['title', 'text'],
  code: ['code'],
  collapsibleSection: ['title'],
  component: [],
  delimiter: [],
  embed: ['caption'],
  filelist: [],
  gallery: ['files'],
  header: ['text'],
  image: ['url', 'alt', 'caption'],
  imageSlideshow: ['files'],
  layoutSection: [],
  mail: MAIL_TEXTS.split(' '),
  nestedList: [],
  pagelist: [],
  paragraph: ['text'],
  quote: ['text', 'caption'],
  raw: ['code'],
  snippet: [],
  table: ['content'],
  tableOfContents: [],
  teX: ['code'],
  video: ['url', 'caption'],
};

/** Passes each text of the blocks to the visitor, in reading order, and returns the blocks with its answers. */
export function mapBlockTexts(blocks: any[], visitor: TextVisitor): any[] {
  const texts = (value: any): any => (Array.isArray(value) ? value.map(texts) : value && visitor.text(value));
  const listItems = (items: any[]): any[] =>
    items.map((item) => ({
      ...item,
      content: texts(item.content),
      ...(item.items && { items: listItems(item.items) }),
    }));
  return blocks.map((block) => {
    if (!block.data || Array.isArray(block.data)) return block;
    const keys = TEXT_KEYS[block.type];
    if (!keys) throw new Error(`Class "${block.type}" not found`);
    const data = { ...block.data };
    for (const key of keys) data[key] = texts(data[key]);
    if (block.type === 'component') visitor.component(data.id);
    if (block.type === 'nestedList') data.items = listItems(data.items);
    if (data.content?.blocks)
      data.content = { ...data.content, blocks: mapBlockTexts(data.content.blocks, visitor) };
    return { ...block, data };
  });
}
