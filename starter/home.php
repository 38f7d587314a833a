<@ components/layout.php @>

<@~ snippet content @>
	<header class="hero">
		<div>
			<h1>@{ headline | def(@{ title }) }</h1>
			<@ if @{ summary } @><p class="lead">@{ summary }</p><@ end @>
			<div class="blocks">@{ +hero }</div>
		</div>
		<@ components/cover.php @>
	</header>
	<div class="blocks wide">@{ +main }</div>
<@ end ~@>
