export default function NotFoundPage() {
  return (
    <>
      <Head>
        <title>Page not found</title>
        <meta name="description" content="There is no page at this address." />
      </Head>
      <h1>Page not found</h1>
      <p>
        <Link href="/">Go to the home page</Link>
      </p>
    </>
  );
}
