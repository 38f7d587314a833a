interface Tool {
  name: string;
  use: string;
}

// In the order in which they are worth getting.
const tools: Tool[] = [
  { name: 'A red torch', use: 'keeps your eyes used to the dark' },
  { name: 'A star chart', use: 'shows what is up this month' },
  { name: 'Binoculars', use: 'turn faint smudges into star clusters' },
];

export default function AboutPage() {
  return (
    <>
      <Head>
        <title>About Night Sky Notes</title>
        <meta name="description" content="What this site covers, and the three things worth taking outside." />
      </Head>
      <h1>About</h1>
      <p class="lead">Each note covers one sight that is easy to find.</p>
      <h2>What to take outside</h2>
      <ul>
        {tools.map((tool) => (
          <li>
            <strong>{tool.name}</strong>: {tool.use}
          </li>
        ))}
      </ul>
    </>
  );
}
