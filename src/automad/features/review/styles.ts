export const STYLES = `
:root {
  color-scheme: light dark;
  --paper: light-dark(#f6f5f1, #16181b); --card: light-dark(#fff, #1f2226); --well: light-dark(#f1f0eb, #17191c);
  --ink: light-dark(#1d2125, #e9eaec); --soft: light-dark(#5b626a, #a3aab3); --line: light-dark(#e0ded6, #33373d);
  --green: light-dark(#14693a, #72d69b); --red: light-dark(#b3261e, #ff9c94); --amber: light-dark(#8a5300, #f2bd62);
  --blue: light-dark(#1f57ad, #93bbff);
}
* { box-sizing: border-box }
body { margin: 0; background: var(--paper); color: var(--ink); font: 16px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif; overflow-wrap: anywhere }
main { max-width: 1240px; margin: auto; padding: clamp(20px, 5vw, 56px) clamp(12px, 3vw, 32px) }
h1, h2, h3, p, ul, dl, dd, figure { margin: 0; padding: 0 }
ul { list-style: none }
a { color: inherit; font-weight: 600; text-decoration-color: color-mix(in srgb, currentColor 35%, transparent); text-underline-offset: 3px }
b { font-weight: 600 }
summary, label { cursor: pointer }
summary { color: var(--soft); font-size: 14px; padding-top: 8px }
.public, .solved, .add { --tone: var(--green) } .gone, .conflict, .delete { --tone: var(--red) }
.changed, .problem, .side-effect, .replace, .caption { --tone: var(--amber) } .moved, .move, .redirect, .site, .sample { --tone: var(--blue) } .unseen { --tone: var(--soft) }
.aside, .where, footer, .limits { color: var(--soft); font-size: 14px }

.top { margin-bottom: 28px }
.top .site { color: var(--soft); font-size: 13px; font-weight: 600; letter-spacing: .06em; text-transform: uppercase }
h1 { font: 600 clamp(30px, 5vw, 44px)/1.15 "Iowan Old Style", Charter, Georgia, serif; margin: 6px 0 12px }
h1::first-letter { text-transform: uppercase }
.lead { font-size: clamp(17px, 2.2vw, 20px); max-width: 44em }
.verdict, .badge, .count { display: inline-block; border-radius: 99px; font-weight: 600; color: var(--tone, var(--soft)); background: color-mix(in srgb, var(--tone, var(--soft)) 13%, transparent) }
.verdict { margin-top: 16px; padding: 5px 14px; font-size: 15px }
.badge { padding: 2px 11px; font-size: 13px }
.count { min-width: 24px; padding: 0 8px; font: 600 13px/22px system-ui, sans-serif; text-align: center; vertical-align: 2px }

.group, article, .files li { background: var(--card); border: 1px solid var(--line); border-radius: 12px }
.group { padding: 16px 20px; margin-bottom: 14px }
.groups { display: flex; flex-wrap: wrap; gap: 0 14px }
.groups .group { flex: 1 1 300px; min-width: 0 }
.group h2 { font-size: 15px; color: var(--tone); margin-bottom: 4px }
.group li { padding: 7px 0 } .group li:last-child { padding-bottom: 0 }
.group li + li, .group details li { border-top: 1px solid var(--line) }
.group > .aside { margin-top: 8px }
.group li p { color: var(--soft); font-size: 14px }
.group .where { display: inline-block } .group li > :first-child { margin-right: 4px }
.group.conflict, .group.problem { border-color: color-mix(in srgb, var(--tone) 45%, transparent); background: color-mix(in srgb, var(--tone) 5%, var(--card)) }
.limits { max-width: 60em; padding: 4px 0 0 20px; list-style: disc }

.pages, .files { margin-top: 44px }
.pages { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: baseline; gap: 16px }
.pages > h2, .files h2 { font: 600 26px/1.2 "Iowan Old Style", Charter, Georgia, serif }
.legend { display: flex; gap: 16px; font-size: 14px; color: var(--soft) }
.legend span::before { content: ""; display: inline-block; width: 18px; height: 12px; margin-right: 6px; border: 2px solid var(--mark); border-radius: 3px; box-sizing: border-box }
.added { --mark: #0c9b4d } .changed { --mark: #e88600 } .removed { --mark: #e0342a }
.legend .removed::before, .mark.removed { border-style: dashed }
article { width: 100%; padding: clamp(14px, 2.4vw, 24px); display: grid; grid-template-columns: minmax(0, 1fr); gap: 14px; scroll-margin: 12px }
article > header { display: flex; flex-wrap: wrap; align-items: center; gap: 0 12px }
article > header .where { width: 100% }
h3 { font-size: 21px; line-height: 1.3 }
article > details { margin-top: -14px }

.change { display: grid; grid-template-columns: 190px minmax(0, 1fr); gap: 2px 20px; padding: 9px 0; border-top: 1px solid var(--line) }
dt { font-size: 14px; line-height: 24px; font-weight: 600 } dt span { white-space: nowrap; font-weight: 400; color: var(--soft) }
dd { max-width: 52em; white-space: pre-line }
ins, del { padding: 1px 3px; border-radius: 4px; box-decoration-break: clone; -webkit-box-decoration-break: clone; color: var(--tone); background: color-mix(in srgb, var(--tone) 14%, transparent) }
ins { --tone: var(--green); text-decoration: none; font-weight: 500 } del { --tone: var(--red) }
del + ins, del + del, ins + ins { margin-left: 4px }

.pictures, .both, article > .pair { background: var(--well); border-radius: 10px; padding: clamp(8px, 1.5vw, 16px) }
.controls { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: center; gap: 8px; margin-bottom: 12px; font-size: 14px }
.controls input { accent-color: var(--ink); margin: 0 6px 0 0; vertical-align: -2px }
.tabs { display: flex; padding: 3px; border-radius: 9px; background: var(--line) }
.tabs label { position: relative; padding: 4px 14px; border-radius: 7px; font-weight: 600 }
.tabs input { position: absolute; opacity: 0 }
.tabs label:has(:checked) { background: var(--card) }
.tabs label:has(:focus-visible) { outline: 2px solid var(--blue) }
.pictures:has(.phone:checked) .desktop, .pictures:has(.phone:not(:checked)) .mobile, .pictures:has(.marking:not(:checked)) .mark { display: none }
.panel > .aside { margin-bottom: 10px }
.pair { display: flex; justify-content: center; align-items: start; gap: clamp(8px, 1.5vw, 16px) }
figure { flex: 1; min-width: 0; max-width: 760px } .mobile figure { max-width: 340px }
.both { display: grid; grid-template-columns: minmax(0, 640px) minmax(0, 195px); justify-content: center; gap: 16px }
.both .mobile figcaption { visibility: hidden; white-space: nowrap; overflow: hidden }
figcaption { margin-bottom: 6px; font-size: 12px; font-weight: 700; letter-spacing: .06em; text-transform: uppercase; color: var(--soft) }
.after figcaption { color: var(--ink) }
.frame, .sheet, .instead { border: 1px solid var(--line); border-radius: 8px; overflow: hidden; background: var(--card) }
.mobile .frame { border-radius: 14px }
.band { position: relative; overflow: hidden } .band img { display: block; width: 100%; height: auto }
.mark { position: absolute; box-sizing: content-box; margin: -5px; padding: 3px; border: 2px solid var(--mark); border-radius: 5px; background: color-mix(in srgb, var(--mark) 9%, transparent); box-shadow: 0 0 0 1px #fff9 }
.mark.place { margin: 2px 0 0; padding: 0; border: 0; border-top: 2px dotted var(--mark); border-radius: 0; box-shadow: none }
.before .place { --mark: #0c9b4d } .after .place { --mark: #e0342a }
.gap { padding: 4px; font-size: 12px; text-align: center; color: var(--soft); background: var(--well) }
.gap::before { content: "··· " } .gap::after { content: " ···" }
.instead { padding: 32px 20px; text-align: center; color: var(--amber) }

.sheet { padding: 14px 18px; font-size: 15px; display: grid; grid-template-columns: minmax(0, 1fr); gap: 8px }
.sheet .added, .sheet .removed { margin: 0 -10px; padding: 3px 7px; border-left: 3px solid var(--mark); background: color-mix(in srgb, var(--mark) 9%, transparent) }
.sheet .heading { font-weight: 700; line-height: 1.25; font-size: 17px } .sheet .h1 { font-size: 24px } .sheet .h2 { font-size: 20px }
.sheet ul, .sheet ol { list-style: revert; margin: 0; padding-left: 22px }
.sheet blockquote { margin: 0; padding-left: 14px; border-left: 2px solid var(--line); font-style: italic }
.sheet img { max-width: 100%; border-radius: 6px } .sheet pre { margin: 0; white-space: pre-wrap; font-size: 13px }
.sheet table { border-collapse: collapse } .sheet th, .sheet td { padding: 3px 10px; border: 1px solid var(--line); text-align: left }
.sheet .other { font-size: 14px; color: var(--soft) }

.files ul { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 260px), 1fr)); gap: 14px; margin: 16px 0 }
.files li { padding: 10px 12px 12px } .files li p { font-size: 14px; color: var(--soft) }
.thumbs { display: flex; justify-content: center; align-items: center; gap: 6px; height: 140px; margin-bottom: 8px; border-radius: 8px; background: var(--well); color: var(--soft); font-weight: 700; text-transform: uppercase }
.thumbs img { min-width: 0; max-height: 100%; object-fit: contain; border-radius: 4px }
.delete img, .replace img:first-child:not(:last-child) { opacity: .55 }
footer { margin-top: 40px }

@media (max-width: 640px) {
  .change { grid-template-columns: minmax(0, 1fr) }
  .desktop .pair, article > .pair { flex-direction: column; align-items: stretch }
  .both { grid-template-columns: minmax(0, 1fr); gap: 0 } .both .mobile figure { max-width: 260px }
}
@media print {
  * { print-color-adjust: exact } .controls { display: none } .pictures .panel { display: block !important; margin-bottom: 12px } .band, .group { break-inside: avoid }
}`;
