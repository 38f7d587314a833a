<# The summary is the page's first paragraph, so Automad also uses it as the meta description. #>
<header class="intro">
	<@ if @{ :level } > 1 @>
		<@ newPagelist { type: 'breadcrumbs', excludeCurrent: true, excludeHidden: false } @>
		<nav aria-label="@{ :wordBreadcrumbs }">
			<ol class="breadcrumbs">
				<@ foreach in pagelist @>
					<li><a href="@{ url }">@{ title | stripTags }</a></li>
				<@ end @>
			</ol>
		</nav>
	<@ end @>
	<h1>@{ title }</h1>
	<@ if @{ summary } @><p class="lead">@{ summary }</p><@ end @>
</header>
