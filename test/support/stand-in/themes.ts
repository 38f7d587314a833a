import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';

/** A theme is a folder with a theme.json and a PHP file, outside any other theme. */
export function themesOf(root: string) {
  const cwd = join(root, 'packages');
  const folders = globSync('*/**/theme.json', { cwd, ignore: '**/node_modules' })
    .map((file) => dirname(file))
    .sort()
    .map((key) => ({ key, files: globSync('*.php', { cwd: join(cwd, key) }).sort() }))
    .filter(({ files }) => files.length > 0);
  const themes = folders.filter(({ key }) => !folders.some((other) => key.startsWith(`${other.key}/`)));
  return Object.fromEntries(
    themes.map(({ key, files }) => [
      key,
      {
        templates: files
          .filter((name) => name !== 'page_not_found.php')
          .map((name) => `/srv/packages/${key}/${name}`),
      },
    ]),
  );
}
