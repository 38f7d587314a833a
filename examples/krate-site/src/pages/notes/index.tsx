import { getCollection } from 'krate/content';

export default function NotesPage() {
  const notes = getCollection('notes').filter((note) => !note.data.draft);
  return (
    <>
      <Head>
        <title>All notes</title>
        <meta name="description" content="Every guide on Night Sky Notes, from the Moon to the Pleiades." />
      </Head>
      <h1>Notes</h1>
      <ul class="cards">
        {notes.map((note) => (
          <li>
            <a href={`/notes/${note.slug}`}>{note.data.title}</a>
            <p>{note.data.description}</p>
          </li>
        ))}
      </ul>
    </>
  );
}
