import { mapBlockTexts } from './block-texts.js';
import type { Disk } from './disk.js';
import { quoted, search, searchIndex } from './search-index.js';

type Rewrite = (text: string) => string;

/** Rewrites both versions of the components, and of those that they embed in turn. */
function rewriteComponents(disk: Disk, ids: Set<string>, text: Rewrite) {
  const file = disk.shared('components');
  // Looping over a set also reaches what is added to it meanwhile.
  for (const id of ids) {
    const rewritten = (component: any) =>
      component.id === id
        ? {
            ...component,
            blocks: mapBlockTexts(component.blocks, { text, component: (inner) => void ids.add(inner) }),
          }
        : component;
    const versions = Object.entries({ draft: file.current, published: file.published })
      .filter(([, state]) => state?.components)
      .map(([name, state]) => [name, { ...state, components: state.components.map(rewritten) }]);
    file.save(Object.fromEntries(versions));
  }
}

function rewriteLinks(disk: Disk, index: ReturnType<typeof searchIndex>, from: string, to: string) {
  // A closing bracket ends no link, so Automad misses most of those in Markdown.
  const source = `(?<=^|["(\\s])${quoted(from)}(?=["/,?#\\s]|$)`;
  const text: Rewrite = (value) => value.replace(new RegExp(source, 'gims'), () => to);
  const embedded = new Set<string>();
  const component = (id: string) => void embedded.add(id);
  for (const { path, fieldResultsArray } of search(index, source)) {
    const rewritten = (state: any = {}) => {
      const fields = { ...state };
      for (const { field } of fieldResultsArray) {
        const value = fields[field] ?? '';
        fields[field] = value.blocks
          ? { ...value, blocks: mapBlockTexts(value.blocks, { text, component }) }
          : text(value);
      }
      return fields;
    };
    const file = path === null ? disk.shared('data') : disk.data(path);
    // With Automad's fault: a page that was never published gains an empty published version.
    file.save({ draft: rewritten(file.current), published: rewritten(file.published) });
  }
  rewriteComponents(disk, embedded, text);
}

/** What Automad rewrites by itself once a page's folder has moved: first its path, then its URL. */
export function updateLinks(disk: Disk, before: { url: string; path: string }, path: string) {
  const index = searchIndex(disk);
  rewriteLinks(disk, index, `/pages${before.path.slice(0, -1)}`, `/pages${path.slice(0, -1)}`);
  rewriteLinks(disk, index, before.url, disk.urlOf(path)!);
}
