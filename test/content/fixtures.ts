/** One of every block type, written the way an agent would. */
export const EVERY_TYPE = `## Using \`<div>\` & friends

Plain **bold** *italic* ~~gone~~ [link](/blog?a=1&b=2), a bare <span> and \`a &amp; <b>\`.

- Item with \`<li>\`
  - Nested

| Tag | Use |
|-|-|
| \`<td>\` | Cell |

> Quoted \`<q>\`
> — Someone

> [!NOTE]
> Noted \`<aside>\`

\`\`\`html
<section>code</section>
\`\`\`

<details><summary>Raw</summary>

Inside **raw**

</details>

$$x < 2$$

---

![A "photo"](photo.png "Caption")

![Logo](logo.svg)

![Odd](<grüne wiese.png>)

::video {"url":"clip.mp4"}
::gallery {"files":["photo.png"]}
::imageSlideshow {"files":["photo.png"]}
::buttons {"primaryText":"Go","primaryLink":"/blog"}
::embed {"source":"https://vimeo.com/76979871"}
::tableOfContents
::pagelist {"type":"children","context":"/blog"}
::filelist {"glob":"*.png"}
::snippet {"snippet":"Title: @{ title }"}
::mail {"to":"hello@example.com"}
::component {"id":"promo"}
:::layoutSection
:::collapsibleSection {"title":"More"}
Deep text
:::
:::
`;

export const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);
