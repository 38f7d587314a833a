/** Descriptions are plain text, so what Markdown would interpret is escaped. */
export function escape(text: string = ''): string {
  return text.replace(/[\\`*<>|[]/g, '\\$&').replaceAll('\n', ' ');
}

export function table(head: string[], rows: string[][]): string {
  if (rows.length === 0) return '';
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export function code(text: string): string {
  return `\`${text}\``;
}
