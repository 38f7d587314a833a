import { readFileSync } from 'node:fs';
import { selectAll } from 'css-select';
import { getAttributeValue, textContent } from 'domutils';
import { parseDocument } from 'htmlparser2';
import type { Agent } from '../support/agent.js';

export const stage = 'spring-launch';

export async function stageAll(agent: Agent, calls: [string, object][]) {
  for (const [action, args] of calls) await agent.call(action, { ...args, stage });
}

/** Asks for the review, and reads its file as a person would. */
export async function review(agent: Agent) {
  const reply = await agent.call('automad_review', { stage }, { timeout: 120_000 });
  const html = readFileSync(reply.path, 'utf8');
  const reading = (root: any) => ({
    all: (selector: string) => selectAll(selector, root) as any[],
    texts: (selector: string) => selectAll(selector, root).map((node: any) => textContent(node).trim()),
    values: (selector: string, name: string) =>
      selectAll(selector, root).map((node: any) => getAttributeValue(node, name)!),
  });
  const whole = reading(parseDocument(html));
  const section = (title: string) => {
    const found = whole.all('article').find((one) => reading(one).texts('h3')[0] === title);
    if (!found) throw new Error(`No section ${title} among ${whole.texts('h3').join(', ')}`);
    return reading(found);
  };
  return { reply, html, ...whole, section };
}
