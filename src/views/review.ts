import type { ReviewData } from '../actions/views.js';
import { connectToHost, viewDataOf } from './host.js';

const AT_ONCE = 4;
const status = document.querySelector('[role=status]')!;
const holder = document.querySelector('#review')!;

/** The file holds no script, and its text has been escaped by the server. */
function show(html: string): void {
  holder.replaceChildren(
    ...new DOMParser().parseFromString(html, 'text/html').querySelectorAll('style, main'),
  );
}

async function fetchPart({ stage, revision }: ReviewData, part: number): Promise<string> {
  const data = await viewDataOf<ReviewData>('automad_review', { stage, part });
  if (data?.revision !== revision) throw new Error('This review has been replaced or removed');
  return data.text;
}

async function load(first: ReviewData): Promise<void> {
  const texts = [first.text];
  while (texts.length < first.parts) {
    show(texts.join(''));
    status.textContent = `Loading pictures, ${Math.round((100 * texts.length) / first.parts)}%`;
    const next = Array.from(
      { length: Math.min(AT_ONCE, first.parts - texts.length) },
      (_, at) => texts.length + at,
    );
    texts.push(...(await Promise.all(next.map((part) => fetchPart(first, part)))));
  }
  show(texts.join(''));
  status.textContent = '';
}

// A view has no address of its own, so following a link would leave it.
holder.addEventListener('click', (event) => {
  const link = (event.target as Element).closest('a');
  if (!link) return;
  event.preventDefault();
  document.getElementById(link.hash.slice(1))?.scrollIntoView({ behavior: 'smooth' });
});

await connectToHost<ReviewData>((data) => {
  if (!data) status.textContent = 'The reply in the chat tells where the review is, or why there is none.';
  else
    load(data).catch((error: Error) => {
      status.textContent = `Only the start is shown. ${error.message}. Open the file, or ask for a new review.`;
    });
});
