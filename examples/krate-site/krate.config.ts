import { defineConfig } from '@krate/core';

export default defineConfig({
  output: 'static',
  // Krate makes each page's canonical link and Open Graph tags from these.
  seo: {
    baseUrl: 'https://example.com',
    siteName: 'Night Sky Notes',
    description: 'Short guides to what you can see from a garden or a balcony.',
    image: 'https://example.com/og.png',
  },
  content: {
    notes: {
      schema: {
        title: { type: 'string', required: true },
        description: { type: 'string', required: true },
        date: { type: 'date', required: true },
        tags: 'string[]',
        draft: 'boolean',
      },
    },
  },
  checks: { budget: { js: 100 } },
});
