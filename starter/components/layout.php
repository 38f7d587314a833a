<!DOCTYPE html>
<#
	The frame of every page. A template includes this file, then defines its own "content" snippet.
	Automad adds the language, charset, title, description, canonical link and Open Graph tags.
#>
<@~ words.php ~@>
<html class="scheme-@{ selectColorScheme | def('auto') | sanitize }"<@ if @{ colorAccent | match('/^#[0-9a-f]+$/i') } @> style="--brand: @{ colorAccent }"<@ end @>>
<head>
	<meta name="viewport" content="width=device-width, initial-scale=1">
	<link rel="stylesheet" href="/packages/@{ theme }/css/base.css">
	<link rel="stylesheet" href="/packages/@{ theme }/css/layout.css">
	<link rel="stylesheet" href="/packages/@{ theme }/css/blocks.css">
</head>
<body>
	<a class="skip-link" href="#page-content">@{ :wordSkip }</a>
	<@ header.php @>
	<main id="page-content" class="container">
		<@ content @>
	</main>
	<@ footer.php @>
</body>
</html>
