<@ if @{ date } @>
	<time datetime="@{ date | dateFormat('Y-m-d') }">@{ date | dateFormat(@{ :datePattern }, @{ :locale }) }</time>
<@ end @>
