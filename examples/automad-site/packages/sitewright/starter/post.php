<@ components/layout.php @>

<@~ snippet content @>
	<article class="prose">
		<@ components/intro.php @>
		<div class="byline">
			<@ components/date.php @>
			<@ if @{ tags } @>
				<ul class="pills" aria-label="@{ :wordTags }">
					<@ foreach in tags @>
						<li><a href="@{ :parent }?<@ queryStringMerge { tag: @{ :tag } } @>">@{ :tag }</a></li>
					<@ end @>
				</ul>
			<@ end @>
		</div>
		<@ components/cover.php @>
		<div class="blocks">@{ +main }</div>
		<@ newPagelist { type: 'siblings', sort: 'date desc' } @>
		<@ if @{ :pagelistCount } > 1 @>
			<nav class="neighbours" aria-label="@{ :wordMorePosts }">
				<@ with prev @><a class="newer" href="@{ url }"><small>@{ :wordNewer }</small> @{ title | stripTags }</a><@ end @>
				<@ with next @><a class="older" href="@{ url }"><small>@{ :wordOlder }</small> @{ title | stripTags }</a><@ end @>
			</nav>
		<@ end @>
	</article>
<@ end ~@>
