<@ if @{ imageCover } @>
	<@ with @{ imageCover } { width: 1200, height: 750, crop: true } @>
		<img class="cover" src="@{ :fileResized | def(@{ :file }) }" width="1200" height="750" alt="@{ :caption | stripTags | replace('/"/', '&quot;') }">
	<@ else @>
		<# Not a local file, so it cannot be resized. #>
		<img class="cover" src="@{ imageCover }" width="1200" height="750" alt="">
	<@ end @>
<@ end @>
