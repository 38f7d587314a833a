<@ components/layout.php @>

<@~ snippet content @>
	<article class="prose">
		<@ components/intro.php @>
		<@ components/cover.php @>
		<div class="blocks">@{ +main }</div>
		<@ newPagelist { type: 'children' } @>
		<@ if @{ :level } and @{ :pagelistCount } @>
			<nav class="subpages" aria-label="@{ :wordSubpages }">
				<@ components/cards.php @>
			</nav>
		<@ end @>
	</article>
<@ end ~@>
