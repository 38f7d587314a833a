/** Written after what each program puts out, with the traces that it leaves. */
export const WORD = `<html xmlns:o="urn:schemas-microsoft-com:office:office">
<head><meta name=Generator content="Microsoft Word 15"><title>Minutes draft</title>
<!--[if gte mso 9]><xml><o:DocumentProperties><o:Author>Ann</o:Author></o:DocumentProperties></xml><![endif]-->
<style><!--
p.MsoNormal {margin:0cm; font-family:"Calibri",sans-serif;}

body {color:red}
--></style></head>

<body lang=EN-GB><div class=WordSection1>

<p class=MsoTitle>Spring <span class=SpellE>fair</span><o:p></o:p></p>

<p class=MsoNormal>It is <b style='mso-bidi-font-weight:normal'>on Sunday, </b><i>rain</i> or
shine: 2 * 3 * 4 &lt;stalls&gt;. <a href="https://fair.example/?a=1&amp;b=2">More</a><o:p></o:p></p>

<p class=MsoNormal><o:p>&nbsp;</o:p></p>

<p class=MsoListParagraphCxSpFirst style='text-indent:-18.0pt;mso-list:l0 level1 lfo1'><![if !supportLists]><span
style='font-family:Symbol'><span style='mso-list:Ignore'>·<span style='font:7.0pt "Times New Roman"'>&nbsp;&nbsp;
</span></span></span><![endif]>Cakes<o:p></o:p></p>

<p class=MsoListParagraphCxSpLast style='mso-list:l0 level2 lfo1'><!--[if !supportLists]--><span
style='mso-list:Ignore'>o<span>&nbsp;</span></span><!--[endif]-->Lemon<o:p></o:p></p>

<p class=MsoListParagraph>1.<span style='font:7.0pt "Times New Roman"'>&nbsp;&nbsp; </span>Bake</p>

<p class=MsoListParagraph>2.<span style='font:7.0pt "Times New Roman"'>&nbsp;&nbsp; </span>Sell</p>

<table class=MsoTableGrid border=1>
 <tr>
  <td width=301><p class=MsoNormal>Tea<o:p></o:p></p></td>

    <td><p class=MsoNormal>£1<o:p></o:p></p></td>
 </tr>
</table>

<p class=MsoNormal><img width=10 src="file:///C:/Temp/clip_image001.png"></p>
</div></body></html>`;

const span = (text: string, style = 'font-weight:400') =>
  `<span style="font-size:11pt;font-family:Arial;${style};white-space:pre-wrap;">${text}</span>`;
export const DOCS =
  `<b style="font-weight:normal;" id="docs-internal-guid-1a2b"><h2 dir="ltr">${span('Plan')}</h2>` +
  `<p dir="ltr">${span('Go ')}${span('now', 'font-weight:700')}${span(' to ')}` +
  `<a href="https://www.google.com/url?q=https://a.example/x&amp;sa=D" style="text-decoration:none;">${span('the shop', 'text-decoration:underline')}</a></p><br>` +
  `<ol><li dir="ltr" aria-level="1"><p dir="ltr" role="presentation">${span('One', 'font-style:italic')}</p></li>` +
  `<ol><li dir="ltr" aria-level="2"><p dir="ltr">${span('Two')}</p></li></ol></ol></b><br class="Apple-interchange-newline">`;

export const FORM = `<form action="https://list.example/join" method="post">
  <label>Mail <input name="mail" type=email required></label>

    <textarea name="why">*one*

two</textarea>

Press **Join**
  <select><option>A<option>B</select><button>Join</button>
</form>`;
export const SCRIPT = `<div id="map"></div>
<script>
  const a = 1 < 2 && "</div>";

    draw('map', \`*x*\`);
</script>`;
export const TWEET = `<blockquote class="twitter-tweet"><p lang="en">Hello</p>&mdash; Ann</blockquote> <script async src="https://w.example/widgets.js"></script>`;

export const WEB_PAGE = `<article class="post">
    <header><h1 class="entry-title">A walk</h1></header>

    <div class="entry-content">
        <p>We set off<br>at <em>nine</em>.</p>

        <figure><a href="/blog"><img src="photo.png" alt="A hill"></a><figcaption>The <b>top</b></figcaption></figure>
        <blockquote><p>Onwards</p><cite>Ann</cite></blockquote>
        <pre><code class="language-js">if (a &lt; b)

    go();</code></pre>
        <table><thead><tr><th>Leg</th><th>km</th></tr></thead><tbody><tr><td>Up</td></tr></tbody></table>
        <details><summary>Kit</summary><ul><li>Boots<li>Map</ul></details>
        <hr>
        ${FORM}
    </div>
</article>`;
