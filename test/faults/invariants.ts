import { isDeepStrictEqual } from 'node:util';
import { expect } from 'vitest';
import type { Agent } from '../support/agent.js';
import { fileHashesOf } from '../support/site-files.js';
import { snapshotOf } from '../support/site-snapshot.js';

type Snapshot = ReturnType<typeof snapshotOf>;

const isWithin = (url: string, top: string) => url === top || url.startsWith(top === '/' ? '/' : `${top}/`);
const parentOf = (url: string) => url.slice(0, url.lastIndexOf('/')) || '/';
const chainOf = (pages: Snapshot, url: string) =>
  pages.filter((page) => page.url.startsWith('/') && isWithin(url, page.url));
const isPublic = (pages: Snapshot, url: string) =>
  chainOf(pages, url).every(({ published }) => published && !published.private);
const isPrivate = (pages: Snapshot, url: string) =>
  chainOf(pages, url).some(({ draft, published }) => (published ?? draft)?.private);

/** Where the moves that a diff shows take a URL. */
function moverOf(diff: string) {
  const moves = [...diff.matchAll(/^(?:move|rename) (\/\S*) to (\/[^\s,]*)/gm)];
  return (url: string) =>
    moves.reduce((at, [, from, to]) => (isWithin(at, from!) ? to + at.slice(from!.length) : at), url);
}

/** The parts of a diff that are about one document, under any of its URLs. */
function sectionsOf(diff: string, urls: string[]) {
  const moved = moverOf(diff);
  return diff
    .split(/^(?=--- )/m)
    .filter((section) => {
      const name = /^(?:--- a|\+\+\+ b)\/(\S*)/m.exec(section)?.[1];
      return (
        name !== undefined &&
        [name, `/${name}`].some((url) => urls.includes(url) || urls.includes(moved(url)))
      );
    })
    .join('');
}

function expectShown(diff: string, before: Snapshot, after: Snapshot) {
  const moved = moverOf(diff);
  const kept = new Set<string>();
  for (const old of before) {
    const next = after.find(({ url }) => url === moved(old.url));
    if (!next) expect(diff).toMatch(new RegExp(`^-${old.url}( |$)`, 'm'));
    kept.add(moved(old.url));
    const shown = sectionsOf(diff, [old.url, moved(old.url)]);
    // What a live site does to a version behind a draft can only be announced.
    const isAnnounced =
      diff.includes(`${moved(old.url)}: Automad updates`) || shown.includes('does not reveal');
    const versions = [
      [old.draft ?? old.published, next?.draft ?? next?.published],
      ...(isAnnounced || !old.published ? [] : [[old.published, next?.published]]),
    ];
    for (const [was, is] of versions) {
      const changed = is
        ? Object.keys({ ...was, ...is }).filter((name) => !isDeepStrictEqual(was?.[name], is[name]))
        : [];
      // Taking a first publication back leaves a private one on a live site, as the preview of the publication said.
      const isHiddenAgain = next?.draft && is?.private && !next.draft.private;
      for (const name of changed.filter(
        (other) => other !== 'slug' && !(isHiddenAgain && other === 'private'),
      ))
        expect(shown, `${name} of ${old.url}`).toContain(name);
    }
  }
  for (const { url } of after.filter((page) => !kept.has(page.url)))
    expect(diff).toMatch(new RegExp(`^\\+(\\+\\+ b)?${url}( |$)`, 'm'));
  const stayed = (urls: string[], parent: string) =>
    urls.filter(
      (url) =>
        parentOf(url) === parent &&
        before.some((page) => page.url === url) &&
        after.some((page) => page.url === url) &&
        moved(url) === url,
    );
  for (const { url } of after.filter((page) => !diff.includes(`${page.url.slice(1)} (order of children)`))) {
    const [was, is] = [before, after].map((pages) =>
      stayed(
        pages.map((page) => page.url),
        url,
      ),
    );
    expect(is, `the order under ${url}`).toEqual(was);
  }
}

/**
 * Makes calls as a careful agent would: a dry run, the call, and a confirmation if one is asked for. It checks each
 * against the disk, and returns the id of the change, if there was one.
 */
export function checkedCaller(agent: Agent, root: string) {
  const done: string[] = [];
  const privateInTrash = new Set<string>();
  const otherFiles = (hashes: object) =>
    Object.entries(hashes).filter(([path]) => !/\/(data|index|components)$/.test(path));

  async function checked(name: string, args: object) {
    const send = async (more: object) =>
      JSON.parse((await agent.raw(name, { ...args, ...more })).content[0].text);
    const [before, files] = [snapshotOf(root), fileHashesOf(root)];
    const { diff } = await send({ dry_run: true });
    expect(fileHashesOf(root)).toEqual(files);
    let reply = await send({});
    const wasAsked = reply.allowed === 'pending';
    if (wasAsked) {
      expect([reply.diff, fileHashesOf(root)]).toEqual([diff, files]);
      reply = await send({ confirm_token: reply.confirmToken });
    }
    done.push(JSON.stringify({ diff, reply }));
    const after = snapshotOf(root);
    if (!reply.change_id) {
      expect(after).toEqual(before);
      return undefined;
    }
    expectShown(diff, before, after);
    expect(otherFiles(fileHashesOf(root))).toEqual(otherFiles(files));

    const moved = moverOf(diff);
    const wasPrivate = before.filter(({ url }) => isPrivate(before, url)).map(({ url }) => moved(url));
    const restored = diff.startsWith('restore')
      ? [...privateInTrash].filter((url) => !before.some((page) => page.url === url))
      : [];
    const exposed = after.filter(
      ({ url }) => [...wasPrivate, ...restored].includes(url) && isPublic(after, url),
    );
    if (!wasAsked) expect(exposed).toEqual([]);
    for (const { url } of before.filter((page) => !after.some((other) => other.url === moved(page.url))))
      privateInTrash[wasPrivate.includes(url) ? 'add' : 'delete'](url);
    return reply.change_id as string;
  }

  return async (name: string, args: object) => {
    done.push(`${name} ${JSON.stringify(args)}`);
    return checked(name, args).catch((error: Error) => {
      error.message += `\n${done.slice(-8).join('\n')}`;
      throw error;
    });
  };
}
