import type { Agent } from '../support/agent.js';

/** Stands in for a translator: capitals, with marks, entities and addresses left alone. */
export function shouted(text: string) {
  return text.replace(
    /(<[^<>]*>|&\w+;|https?:\S+|@\{.*?\})|[^<&h@]+|./g,
    (part, kept) => kept ?? part.toUpperCase(),
  );
}

export function translationsOf(passages: { id: string; text: string }[]) {
  return Object.fromEntries(passages.map(({ id, text }) => [id, shouted(text)]));
}

export async function translateAll(agent: Agent, more: object = {}) {
  const { stage } = more as { stage?: string };
  const { passages } = await agent.call('site.translations', { language: 'de', stage });
  return agent.confirm('site.translate', {
    language: 'de',
    passages: translationsOf(passages),
    publish: true,
    ...more,
  });
}

/** As in a real translation, no word stays the same. */
export function inOtherWords(passages: { id: string; text: string }[]) {
  const next = (letter: string) => String.fromCodePoint(65 + ((letter.codePointAt(0)! - 64) % 26));
  return Object.fromEntries(passages.map(({ id, text }) => [id, shouted(text).replace(/[A-Z]/g, next)]));
}
