/** What an embed block stores. Newer releases render `source`, older ones the rest. */
export interface Embed {
  service: string;
  source: string;
  embed: string;
  /** A ratio. With a width of 0, the height is in pixels. */
  width: number;
  height: number;
}

interface Service {
  /** Of a page or a player, without the scheme and "www.". The first group that matched is the id. */
  address: RegExp;
  /** The page, spelled in the one way that Automad is sure to recognise. */
  source(id: string, url: URL): string;
  player(id: string, url: URL): string;
  size: [width: number, height: number];
}

/** Where a YouTube video starts and ends, and its playlist. */
function playback({ searchParams }: URL): string {
  const [, hours = 0, minutes = 0, seconds = 0] =
    /^(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s?)?$/.exec(searchParams.get('t') ?? searchParams.get('start') ?? '') ??
    [];
  const options = {
    start: String(Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds) || ''),
    end: searchParams.get('end') ?? '',
    list: searchParams.get('list') ?? '',
  };
  return new URLSearchParams(Object.entries(options).filter(([, value]) => value)).toString();
}

function withQuery(address: string, query: string): string {
  return query ? `${address}${address.includes('?') ? '&' : '?'}${query}` : address;
}

const SERVICES: Record<string, Service> = {
  codepen: {
    address: /^codepen\.io\/((?:team\/)?[\w-]+\/(?:pen|embed)\/[\w-]+)/,
    source: (id) => `https://codepen.io/${id.replace(/\/embed(?=\/[^/]+$)/, '/pen')}`,
    player: (id) => `https://codepen.io/${id.replace(/\/pen(?=\/[^/]+$)/, '/embed')}?default-tab=result`,
    size: [2, 1],
  },
  dailymotion: {
    address: /^(?:dailymotion\.com\/(?:embed\/)?video|dai\.ly)\/(\w+)/,
    source: (id) => `https://www.dailymotion.com/video/${id}`,
    player: (id) => `https://www.dailymotion.com/embed/video/${id}`,
    size: [16, 9],
  },
  facebook: {
    address:
      /^facebook\.com\/(?:plugins\/post\.php\?href=https:\/\/www\.facebook\.com\/)?(?!plugins\/)([\w.-]+\/[\w./-]+)/,
    source: (id) => `https://www.facebook.com/${id}`,
    player: (id) => `https://www.facebook.com/plugins/post.php?href=https://www.facebook.com/${id}&width=500`,
    size: [0, 500],
  },
  giphy: {
    address: /^giphy\.com\/(?:gifs|videos|embed)\/(?:[^/?]*-)?([a-zA-Z\d]+)\/?(?:\?|$)/,
    source: (id) => `https://giphy.com/gifs/${id}`,
    player: (id) => `https://giphy.com/embed/${id}`,
    size: [5, 4],
  },
  github: {
    address: /^gist\.github\.com\/([\w-]+\/\w+)/,
    source: (id) => `https://gist.github.com/${id}`,
    // A gist has no player, only a script.
    player: (id) =>
      `data:text/html,${encodeURIComponent(`<base target=_blank><script src=https://gist.github.com/${id}.js></script>`)}`,
    size: [2, 1],
  },
  imgur: {
    address: /^(?:i\.)?imgur\.com\/((?:(?:a|gallery)\/)?[\w-]+)/,
    source: (id) => `https://imgur.com/${id.replace(/^a\//, 'gallery/')}`,
    player: (id) => `https://imgur.com/${id.replace(/^\w+\/(?:.*-)?/, 'a/')}`,
    size: [1, 1],
  },
  instagram: {
    address: /^instagram\.com\/(?:[\w.]+\/)?(?:p|reel)\/([\w-]+)/,
    source: (id) => `https://www.instagram.com/p/${id}/`,
    player: (id) => `https://www.instagram.com/p/${id}/embed`,
    size: [4, 5],
  },
  mixcloud: {
    address: /^mixcloud\.com\/(?:widget\/iframe\/\?.*feed=\/)?(?!widget\/)([\w%-]+(?:\/[\w%-]+)*)/,
    source: (id) => `https://www.mixcloud.com/${id}/`,
    player: (id) => `https://www.mixcloud.com/widget/iframe/?hide_cover=1&feed=/${id}/`,
    size: [0, 180],
  },
  soundcloud: {
    address: /^(?:w\.soundcloud\.com\/player\/\?url=https:\/\/)?soundcloud\.com\/([\w-]+(?:\/[\w-]+)*)/,
    source: (id) => `https://soundcloud.com/${id}`,
    player: (id) => `https://w.soundcloud.com/player/?url=https://soundcloud.com/${id}`,
    size: [0, 180],
  },
  twitter: {
    address: /^(?:twitter|x)\.com\/(\w+\/status\/\d+)/,
    source: (id) => `https://twitter.com/${id}`,
    player: (id) => `https://twitter.com/${id}`,
    size: [0, 0],
  },
  vimeo: {
    // An unlisted video plays only with the key after its id, which Automad drops.
    address: /^(?:vimeo\.com(?:\/channels\/[\w-]+)?|player\.vimeo\.com\/video)\/(\d+)(?!\d|\/\w|.*[?&]h=)/,
    source: (id) => `https://vimeo.com/${id}`,
    player: (id) => `https://player.vimeo.com/video/${id}`,
    size: [16, 9],
  },
  youtube: {
    address:
      /^(?:youtu\.be\/|youtube(?:-nocookie)?\.com\/(?:(?:embed|shorts|live|v)\/|watch\/?\?(?:.*&)?v=))(?!videoseries)([\w-]+)/,
    source: (id, url) =>
      withQuery(
        url.hostname === 'youtu.be' ? `https://youtu.be/${id}` : `https://www.youtube.com/watch?v=${id}`,
        playback(url),
      ),
    player: (id, url) => withQuery(`https://www.youtube.com/embed/${id}`, playback(url)),
    size: [16, 9],
  },
};

export const EMBED_SERVICES: string[] = Object.keys(SERVICES);

/** The embed for the address of a page or a player. Undefined for one that Automad cannot show. */
export function embedAt(address: unknown): Embed | undefined {
  if (typeof address !== 'string') return undefined;
  const url = URL.parse(address.trim().replace(/^(?:https?:)?(?:\/\/)?/i, 'https://'));
  if (!url) return undefined;
  const plain = url.host.replace(/^(?:www|m|mobile)\./, '') + url.pathname + url.search;
  for (const [service, rules] of Object.entries(SERVICES)) {
    const id = rules.address.exec(plain)?.[1];
    if (!id) continue;
    const [width, height] = rules.size;
    return { service, source: rules.source(id, url), embed: rules.player(id, url), width, height };
  }
  return undefined;
}

/** The keys that make an embed show the same thing on every release, given the data that it had `before`. */
export function completedEmbed(
  data: Record<string, unknown>,
  before: Record<string, unknown>,
): Partial<Embed> {
  const isNew = (key: string): boolean => !!data[key] && data[key] !== before[key];
  const follows = isNew('source') ? 'source' : isNew('embed') || !data['source'] ? 'embed' : undefined;
  const found = embedAt(data[follows ?? 'source']);
  if (!found) {
    if (data['height'] !== undefined) return {};
    return isNew('embed') ? { width: 16, height: 9 } : {};
  }
  if (!follows && data['embed'] && data['service']) return {};
  const { service, source, embed, width, height } = found;
  // A player that shows the same thing may have been chosen on purpose, such as one without cookies.
  const ownPlayer = /\/(embed|player|widget|plugins)\/|\/\/player\./.test(String(data['embed']));
  const keepsPlayer = ownPlayer && embedAt(data['embed'])?.embed === embed;
  const keepsSize = isNew('height') || (service === before['service'] && !!data['height']);
  return { service, source, ...(!keepsPlayer && { embed }), ...(!keepsSize && { width, height }) };
}
