import type { Element } from 'domhandler';

// A document carries more than its readers are meant to get, and without its styles all of that would show.

const WORD_COMMENT = /\b(?:MsoCommentReference|MsoCommentText|msocom(?:anchor|off|txt))\b/i;
const DOCS_COMMENT_LINK = /^#cmnt\d+$/;
const DOCS_BACK_LINK = /^#cmnt_ref\d+$/;

function firstElementIn({ children }: Element): Element | undefined {
  return children.find((child): child is Element => 'attribs' in child);
}

/** Google Docs exports a comment as a box at the end, which starts with a link back to its place. */
function isDocsComment(element: Element): boolean {
  const paragraph = element.name === 'div' ? firstElementIn(element) : undefined;
  const link = paragraph && firstElementIn(paragraph);
  return DOCS_BACK_LINK.test(link?.attribs['href'] ?? '');
}

/** What an element holds, if its writer did not mean that for readers. */
export function unpublishedPart(element: Element): string | undefined {
  const { class: classes = '', style = '', href = '' } = element.attribs;
  if (
    WORD_COMMENT.test(classes) ||
    /mso-element:\s*comment/i.test(style) ||
    DOCS_COMMENT_LINK.test(href) ||
    isDocsComment(element)
  )
    return "reviewers' comments";
  if (/\bmsoDel\b/i.test(classes)) return 'tracked deletions';
  return /display:\s*none/i.test(style) && style.includes('mso-') ? 'hidden text' : undefined;
}

/** Word's tracked insertion is plain text once it is accepted. */
export function isTrackedInsertion({ name, attribs }: Element): boolean {
  return name === 'ins' && !!attribs['cite']?.startsWith('mailto:');
}
