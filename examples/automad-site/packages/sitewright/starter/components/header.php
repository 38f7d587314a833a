<# With language routing, the home page is the current language's top-level page, such as /de. #>
<@ with '/' @><@ set { :home: @{ :origUrl } } @><@ end @>
<header class="site-header container">
	<a class="site-name" href="@{ :home }">@{ sitename }</a>
	<@ newPagelist { type: 'children', context: @{ :home } } @>
	<@ if @{ :pagelistCount } @>
		<nav aria-label="@{ :wordMenu }">
			<ul class="menu">
				<@ foreach in pagelist @>
					<li><a href="@{ url }"<@ if @{ :current } @> aria-current="page"<@ else @><@ if @{ :currentPath } @> aria-current="true"<@ end @><@ end @>>@{ title | stripTags }</a></li>
				<@ end @>
			</ul>
		</nav>
	<@ end @>
	<@ if @{ :home } != '/' @>
		<@ newPagelist { type: 'children', context: '/', currentLanguageOnly: false } @>
		<nav aria-label="@{ :wordLanguages }">
			<ul class="pills">
				<@ foreach in pagelist @>
					<li><a href="@{ url }" hreflang="@{ :basename }"<@ if @{ :currentPath } @> aria-current="true"<@ end @>>@{ :basename | strtoupper }</a></li>
				<@ end @>
			</ul>
		</nav>
	<@ end @>
</header>
