import type { SourceFiles } from './source-files.js';

const FILES = {
  'theme.json': '{\n  "masks": { "page": [], "shared": ["+main"] }\n}\n',
  'page.php': `<@ components/layout.php @>

<@~ snippet content @>
	<h1>@{ title }</h1>
	@{ +main }
<@ end ~@>
`,
  'page_not_found.php': `<@ components/layout.php @>

<@~ snippet content @>
	<h1>Page not found</h1>
<@ end ~@>
`,
  'components/layout.php': `<!DOCTYPE html>
<html>
<head>
	<meta name="viewport" content="width=device-width, initial-scale=1">
	<link rel="stylesheet" href="/packages/@{ theme }/style.css">
</head>
<body>
	<main><@ content @></main>
</body>
</html>
`,
  'style.css': `/* Automad adds the stylesheet of the blocks, which reads these. */
:root {
  --am-block-max-width: none;
  --am-container-padding: 1rem;
}

body {
  margin: var(--am-container-padding);
}
`,
};

/** The least that makes a working theme: one template, the page for a 404, and no design. */
export function blankTheme(): SourceFiles {
  const files = Object.entries(FILES).map(
    ([path, text]) => [path, { bytes: Buffer.from(text), executable: false }] as const,
  );
  return { files: new Map(files), skipped: [] };
}
