/** Templates for the generated parts. Each takes a name that is safe in a tag and in a class attribute. */

export function nav(name: string): string {
  return `<# The page tree as nested lists. Hidden pages are left out. #>
<@~ snippet ${name}Level @>
	<# Without a context, this lists the children of the page that the loop is at. #>
	<@ newPagelist { type: 'children' } @>
	<@ if @{ :pagelistCount } @>
		<ul>
			<@ foreach in pagelist @>
				<li<@ if @{ :currentPath } @> class="is-open"<@ end @>>
					<a href="@{ url }"<@ if @{ :current } @> aria-current="page"<@ end @>>@{ title }</a>
					<@ ${name}Level @>
				</li>
			<@ end @>
		</ul>
	<@ end @>
<@ end @>

<@~ snippet ${name} @>
	<nav class="${name}" aria-label="Main">
		<# "with" also restores the caller's page list afterwards. #>
		<@ with '/' @><@ ${name}Level @><@ end @>
	</nav>
<@ end ~@>
`;
}

export function breadcrumbs(name: string): string {
  return `<# The way from the home page to the current one. The home page shows none. #>
<@~ snippet ${name} @>
	<@ if @{ :level } > 0 @>
		<# "with" restores the caller's page list afterwards. #>
		<@ with @{ :origUrl } @>
			<@ newPagelist { type: 'breadcrumbs', excludeHidden: false } @>
			<nav class="${name}" aria-label="Breadcrumb">
				<ol>
					<@ foreach in pagelist @>
						<li><a href="@{ url }"<@ if @{ :current } @> aria-current="page"<@ end @>>@{ title }</a></li>
					<@ end @>
				</ol>
			</nav>
		<@ end @>
	<@ end @>
<@ end ~@>
`;
}

function pageItems(name: string): string {
  return `<ul class="${name}">
	<@ foreach in pagelist @>
		<li>
			<h3><a href="@{ url }">@{ title }</a></h3>
			<@ if @{ date } @>
				<time datetime="@{ date | dateFormat('Y-m-d') }">@{ date | dateFormat('j F Y', @{ :lang }) }</time>
			<@ end @>
			<@ if @{ metaDescription } @><p>@{ metaDescription }</p><@ end @>
		</li>
	<@ end @>
</ul>`;
}

export function pagelist(name: string): string {
  return `<# The pages below the current one, newest first, ten at a time. #>
<@~ snippet ${name} @>
	<# Anything but a number as the page would answer 500. #>
	<@ set { :page: 1 } @>
	<@ if @{ ?page | match('/^[1-9][0-9]{0,5}$/') } @><@ set { :page: @{ ?page } } @><@ end @>
	<@ newPagelist { type: 'children', sort: 'date desc', limit: 10, page: @{ :page } } @>
	${pageItems(name).replaceAll('\n', '\n\t')}
	<@ if @{ :paginationCount } > 1 @>
		<nav aria-label="Pagination">
			<@ for 1 to @{ :paginationCount } @>
				<a href="?<@ queryStringMerge { page: @{ :i } } @>"<@ if @{ :i } = @{ :page } @> aria-current="page"<@ end @>>@{ :i }</a>
			<@ end @>
		</nav>
	<@ end @>
<@ end ~@>
`;
}

export function block(name: string): string {
  return `<# A layout for the pagelist block. The block's settings choose the pages. #>
${pageItems(name)}
`;
}

/** `field` is the name in the form that follows a type prefix, as in textPromoBox. */
export function component(name: string, field: string): string {
  return `<# A section that editors fill in the dashboard. It is left out while its text is empty. #>
<@ if @{ text${field} } @>
	<section class="${name}">
		<@ if @{ heading${field} } @><h2>@{ heading${field} }</h2><@ end @>
		@{ text${field} | markdown }
	</section>
<@ end @>
`;
}

export function snippet(name: string): string {
  return `<# To override this snippet, define it again below the include. #>
<@~ snippet ${name} @>
	<div class="${name}">@{ title }</div>
<@ end ~@>
`;
}
