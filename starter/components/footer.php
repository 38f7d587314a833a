<footer class="site-footer">
	<div class="container">
		@{ +footer }
		<small>&copy; @{ :now | dateFormat('Y') } @{ sitename }</small>
	</div>
</footer>
