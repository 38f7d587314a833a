<# The current page list as cards. They hold no headings, so that they fit below a heading of any level. #>
<ul class="cards">
	<@ foreach in pagelist @>
		<li class="card">
			<@ if @{ imageCover } @>
				<@ with @{ imageCover } { width: 720, height: 450, crop: true } @>
					<img src="@{ :fileResized | def(@{ :file }) }" width="720" height="450" alt="" loading="lazy">
				<@ else @>
					<img src="@{ imageCover }" width="720" height="450" alt="" loading="lazy">
				<@ end @>
			<@ end @>
			<div class="card-text">
				<@ if @{ template } = 'post' @><@ date.php @><@ end @>
				<a class="card-title" href="@{ url }">@{ title | stripTags }</a>
				<@ if @{ summary } @><div>@{ summary | stripTags }</div><@ end @>
			</div>
		</li>
	<@ end @>
</ul>
