<@ components/layout.php @>

<@~ snippet content @>
	<@ components/intro.php @>
	<div class="blocks wide">@{ +main }</div>

	<# A page number that is not a number would make Automad answer 500. #>
	<@ set { :pageNumber: 1 } @>
	<@ if @{ ?page | match('/^[1-9][0-9]?[0-9]?$/') } @><@ set { :pageNumber: @{ ?page } } @><@ end @>
	<# Automad escapes a query value once more than it does a tag. #>
	<@ set { :wantedTag: @{ ?tag | replace('/&.039;/', "'") | replace('/&amp;(?=(amp|lt|gt|quot);)/', '&') } } @>
	<@ newPagelist { type: 'children', sort: 'date desc', filter: @{ :wantedTag }, limit: 12, page: @{ :pageNumber } } @>

	<nav class="filters" aria-label="@{ :wordTags }">
		<ul class="pills">
			<li><a href="@{ url }"<@ if not @{ ?tag } @> aria-current="true"<@ end @>>@{ :wordAll }</a></li>
			<@ foreach in filters @>
				<li><a href="@{ url }?<@ queryStringMerge { tag: @{ :filter }, page: 1 } @>"<@ if @{ :wantedTag } = @{ :filter } @> aria-current="true"<@ end @>>@{ :filter }</a></li>
			<@ end @>
		</ul>
	</nav>

	<@ if @{ :pagelistDisplayCount } @>
		<@ components/cards.php @>
	<@ else @>
		<div class="lead">@{ :wordEmpty }</div>
	<@ end @>

	<@ if @{ :paginationCount } > 1 @>
		<nav class="pagination" aria-label="@{ :wordPages }">
			<ul class="pills">
				<@ for 1 to @{ :paginationCount } @>
					<li><a href="@{ url }?<@ queryStringMerge { page: @{ :i } } @>"<@ if @{ :i } = @{ :pageNumber } @> aria-current="page"<@ end @>>@{ :i }</a></li>
				<@ end @>
			</ul>
		</nav>
	<@ end @>
<@ end ~@>
