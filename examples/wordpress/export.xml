<?xml version="1.0" encoding="UTF-8"?>
<!-- A made-up export in the form that WordPress writes, for docs/import.md. -->
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:wp="http://wordpress.org/export/1.2/">
<channel>
  <title>Fernhollow Notes</title>
  <link>https://old.example</link>
  <wp:base_blog_url>https://old.example</wp:base_blog_url>
  <item>
    <title>Growing Basil</title>
    <link>https://old.example/2020/05/growing-basil/</link>
    <content:encoded><![CDATA[<p>Basil wants <strong>warmth</strong> above all.</p>
<img src="https://old.example/wp-content/uploads/2020/05/basil.jpg" alt="Pots of herbs on a sill">

[contact-form-7 id="12"]]]></content:encoded>
    <wp:post_id>1</wp:post_id>
    <wp:post_date>2020-05-17 10:00:00</wp:post_date>
    <wp:post_name>growing-basil</wp:post_name>
    <wp:status>publish</wp:status>
    <wp:post_type>post</wp:post_type>
    <category domain="category" nicename="herbs">herbs</category>
  </item>
  <item>
    <title>Drying Mint</title>
    <link>https://old.example/?p=2</link>
    <content:encoded><![CDATA[<p>Hang it up in the dark, as you would <a href="https://old.example/2020/05/growing-basil/">basil</a>.</p>]]></content:encoded>
    <wp:post_id>2</wp:post_id>
    <wp:post_date>2020-06-02 09:00:00</wp:post_date>
    <wp:post_name>drying-mint</wp:post_name>
    <wp:status>draft</wp:status>
    <wp:post_type>post</wp:post_type>
  </item>
</channel>
</rss>
