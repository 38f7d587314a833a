<@ components/layout.php @>

<@~ snippet content @>
	<@ if not @{ +main | match('/<h1/') } @>
		<@ components/intro.php @>
	<@ end @>
	<div class="blocks wide landing">@{ +main }</div>
<@ end ~@>
