<@ components/layout.php @>

<@~ snippet content @>
	<div class="not-found">
		<div class="not-found-code" aria-hidden="true">404</div>
		<h1>@{ :wordNotFound }</h1>
		<p class="lead">@{ :wordNotFoundText }</p>
		<a class="button" href="@{ :home }">@{ :wordHome }</a>
	</div>
<@ end ~@>
