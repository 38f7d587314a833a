import '../styles/site.css';

export default function Layout({ children }: { children: unknown }) {
  return (
    <div class="site">
      <header>
        <Link href="/" className="brand">Night Sky Notes</Link>
        <nav aria-label="Main">
          <Link href="/notes">Notes</Link>
          <Link href="/about">About</Link>
        </nav>
      </header>
      <main>{children}</main>
      <footer>An example project for Sitewright.</footer>
    </div>
  );
}
