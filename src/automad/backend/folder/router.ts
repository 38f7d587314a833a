/**
 * What PHP's own server runs for every request. It serves no file, only what Automad renders, and only to a
 * caller with the token. Automad takes a constant that is already defined over its own configuration.
 */
export const ROUTER = String.raw`<?php
namespace {
	if (!hash_equals(getenv('PREVIEW_TOKEN'), $_SERVER['HTTP_X_PREVIEW_TOKEN'] ?? '')) {
		http_response_code(403);
		exit;
	}

	define('PREVIEW_SITE', getenv('PREVIEW_SITE'));
	// A folder of links to the site's folders. The sitemap, robots.txt and resized images land there.
	define('AM_BASE_DIR', strtr(__DIR__, '\\', '/') . '/site');
	define('AM_DIR_CACHE', '/cache');
	define('AM_DIR_TMP', __DIR__ . '/' . basename($_SERVER['HTTP_X_PREVIEW_CACHE']));
	define('AM_CACHE_ENABLED', true);
	define('AM_CACHE_LIFETIME', 86400);
	define('AM_CACHE_MONITOR_DELAY', 86400);
	define('AM_SERVER', getenv('PREVIEW_ORIGIN'));
	define('AM_BASE_URL', '');
	define('AM_INDEX', '');
	define('AM_DEBUG_ENABLED', false);
	define('AM_OPEN_BASEDIR_ENABLED', false);
	// This keeps the editing controls out of drafts, and closes the dashboard and all of the API that themes do not use.
	define('AM_MAINTENANCE_MODE_ENABLED', !preg_match('~^/_api/public/[a-z-]+(\?|$)~', $_SERVER['REQUEST_URI']));

	session_set_save_handler(new class implements SessionHandlerInterface {
		public function read($id): string {
			return empty($_SERVER['HTTP_X_PREVIEW_DRAFT']) ? '' : 'username|s:7:"preview";csrf|s:7:"preview";';
		}
		public function open($path, $name): bool { return true; }
		public function close(): bool { return true; }
		public function write($id, $data): bool { return true; }
		public function destroy($id): bool { return true; }
		public function gc($lifetime): int { return 0; }
	});

	$_SERVER['SCRIPT_NAME'] = '/index.php';
	$_SERVER['PATH_INFO'] = rawurldecode(explode('?', $_SERVER['REQUEST_URI'])[0]);
	ini_set('open_basedir', getenv('PREVIEW_FENCE'));
	chdir(AM_BASE_DIR);
	define('AUTOMAD', true);
	// Newer releases keep this class in another namespace.
	class_alias('Automad\Core\RemoteFile', 'Automad\System\RemoteFile');
	require AM_BASE_DIR . '/automad/init.php';
}

namespace Automad\Core {
	// Newer releases name the file and the line of an error only to someone who is signed in.
	function set_exception_handler(callable $handler): void {
		\set_exception_handler(function ($error) use ($handler) {
			$_SESSION['username'] = 'preview';
			$handler($error);
		});
	}

	// Automad downloads remote images, and some releases answer 500 when that fails.
	class RemoteFile {
		public function __construct(private string $url) {}

		public function getLocalCopy(): string {
			$copies = glob(PREVIEW_SITE . '/cache/downloads/*.' . hash('crc32', $this->url) . '*');
			$file = AM_BASE_DIR . '/cache/' . ($copies ? basename($copies[0]) : 'remote-image.png');
			if (!file_exists($file)) {
				$partial = $file . getmypid();
				if ($copies) {
					copy($copies[0], $partial);
				} else {
					$image = imagecreate(1200, 800);
					imagecolorallocate($image, 200, 200, 200);
					imagepng($image, $partial);
				}
				rename($partial, $file);
			}
			return $file;
		}
	}
}

namespace Automad\Engine\Processors {
	// Drawing a page's Open Graph image takes longer than rendering it, and no preview shows that image.
	function is_readable(string $file): bool {
		return str_contains($file, '/cache/images/og-') || \is_readable($file);
	}
}
`;
