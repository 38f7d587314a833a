import { getCollection } from 'krate/content';

export function generateStaticParams() {
  return getCollection('notes')
    .filter((note) => !note.data.draft)
    .map((note) => ({ slug: note.slug }));
}

export default function NotePage(props: { params?: { slug: string } }) {
  const note = getCollection('notes').find((item) => item.slug === props.params?.slug);
  if (!note) return <h1>Not found</h1>;
  return (
    <article>
      <Head>
        <title>{note.data.title}</title>
        <meta name="description" content={note.data.description} />
      </Head>
      <h1>{note.data.title}</h1>
      <time>{note.data.date}</time>
      <div dangerouslySetInnerHTML={{ __html: note.html }} />
    </article>
  );
}
