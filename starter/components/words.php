<# The theme's own words. To add a language, copy the German part. #>
<@~ set {
	:locale: 'en',
	:datePattern: 'j F Y',
	:wordSkip: 'Skip to content',
	:wordMenu: 'Main menu',
	:wordLanguages: 'Languages',
	:wordBreadcrumbs: 'Breadcrumbs',
	:wordSubpages: 'In this section',
	:wordTags: 'Tags',
	:wordAll: 'All',
	:wordEmpty: 'Nothing here yet.',
	:wordPages: 'Pages',
	:wordMorePosts: 'More posts',
	:wordNewer: 'Newer',
	:wordOlder: 'Older',
	:wordNotFound: 'Page not found',
	:wordNotFoundText: 'This page has moved or never existed.',
	:wordHome: 'Go to the home page'
} ~@>
<@~ if @{ :lang | match('/^de(-|$)/i') } ~@>
	<@~ set {
		:locale: 'de',
		:datePattern: 'j. F Y',
		:wordSkip: 'Zum Inhalt springen',
		:wordMenu: 'Hauptmenü',
		:wordLanguages: 'Sprachen',
		:wordBreadcrumbs: 'Navigationspfad',
		:wordSubpages: 'In diesem Bereich',
		:wordTags: 'Schlagwörter',
		:wordAll: 'Alle',
		:wordEmpty: 'Hier steht noch nichts.',
		:wordPages: 'Seiten',
		:wordMorePosts: 'Weitere Beiträge',
		:wordNewer: 'Neuer',
		:wordOlder: 'Älter',
		:wordNotFound: 'Seite nicht gefunden',
		:wordNotFoundText: 'Diese Seite ist umgezogen oder hat nie existiert.',
		:wordHome: 'Zur Startseite'
	} ~@>
<@~ end ~@>
