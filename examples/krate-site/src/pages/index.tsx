import Magnification from '../components/magnification/magnification';

export default function HomePage() {
  return (
    <>
      <Head>
        <title>Night Sky Notes</title>
        <meta name="description" content="Short guides to what you can see from a garden or a balcony." />
      </Head>
      <h1>Look up tonight</h1>
      <p class="lead">You need no telescope to start: only a clear evening and twenty minutes in the dark.</p>
      <p>
        <Link href="/notes">Read the notes</Link>
      </p>
      <h2>Try an eyepiece</h2>
      <Magnification />
    </>
  );
}
