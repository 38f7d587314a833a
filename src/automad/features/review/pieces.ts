export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Something that a visitor sees: the text of a block, an image, or a coloured or framed area. */
export interface Piece extends Box {
  kind: 'text' | 'image' | 'area';
  /** The words, the image's address, or the element's name. */
  key: string;
  /** Its styles, but none that depends on where it lies. */
  look: string;
}

export interface Layout {
  width: number;
  height: number;
  pieces: Piece[];
}

/** Runs in the page, and returns its `Layout`. */
export const READ_LAYOUT = String.raw`(() => {
  for (const animation of document.getAnimations()) try { animation.finish(); } catch { animation.cancel(); }
  const root = document.documentElement;
  const [width, height] = [root.clientWidth, Math.max(root.scrollHeight, document.body?.scrollHeight ?? 0)];
  const TEXT = ['color', 'font-family', 'font-size', 'font-weight', 'font-style', 'line-height', 'letter-spacing', 'text-align', 'text-transform', 'text-decoration-line'];
  const AREA = ['background-color', 'border-width', 'border-color', 'border-radius', 'box-shadow', 'filter'];
  const OPAQUE = /^(img|svg|video|iframe|canvas|input|textarea|select|hr)$/;
  const pieces = [];
  const lookOf = (style, names) => names.map((name) => style.getPropertyValue(name)).join();
  const boxOf = ({ left, top, right, bottom }) => {
    const [x, y] = [Math.max(0, left + scrollX), Math.max(0, top + scrollY)];
    return { x, y, width: Math.min(width, right + scrollX) - x, height: bottom + scrollY - y };
  };
  const range = document.createRange();
  const visit = (element, block) => {
    const style = getComputedStyle(element);
    if (style.display === 'none' || style.opacity === '0' || pieces.length > 20000) return;
    const isSeen = style.display === 'contents' || element.checkVisibility({ visibilityProperty: true });
    const box = boxOf(element.getBoundingClientRect());
    if (style.overflow !== 'visible' && (box.width < 2 || box.height < 2)) return;
    const name = element.localName;
    const backdrop = /url\("(?!data:)(.*?)"\)/.exec(style.backgroundImage)?.[1];
    const isFramed = style.backgroundColor !== 'rgba(0, 0, 0, 0)' || style.borderWidth !== '0px';
    const add = (kind, key, look) => isSeen && pieces.push({ kind, key, look, ...box });
    if (OPAQUE.test(name)) {
      const key = element.currentSrc || element.src || name + (element.placeholder ?? element.innerHTML.slice(0, 300));
      return add('image', key, lookOf(style, AREA));
    }
    // Automad shows a blurred copy behind an image that is loading.
    if (backdrop && !name.startsWith('am-')) add('image', backdrop, '');
    else if (isFramed && !name.startsWith('am-img')) add('area', name, lookOf(style, AREA));
    const own = /^(inline|contents)$/.test(style.display) ? block : {};
    for (const node of [...(element.shadowRoot?.childNodes ?? []), ...element.childNodes]) {
      if (node.nodeType === Node.ELEMENT_NODE) visit(node, own);
      if (node.nodeType !== Node.TEXT_NODE || !isSeen || !node.data.trim()) continue;
      range.selectNode(node);
      const next = boxOf(range.getBoundingClientRect());
      if (next.width <= 0 || next.height <= 0) continue;
      if (!own.piece) pieces.push((own.piece = { kind: 'text', key: '', look: '', ...next }));
      const { piece } = own;
      const [x, y] = [Math.min(piece.x, next.x), Math.min(piece.y, next.y)];
      piece.width = Math.max(piece.x + piece.width, next.x + next.width) - x;
      piece.height = Math.max(piece.y + piece.height, next.y + next.height) - y;
      Object.assign(piece, { x, y, key: piece.key + node.data.replace(/\s+/g, ' ').trim() + ' ' });
      piece.look += lookOf(style, TEXT);
    }
  };
  visit(root, {});
  return JSON.stringify({ width, height, pieces: pieces.filter((piece) => piece.width > 0 && piece.height > 0) });
})()`;
