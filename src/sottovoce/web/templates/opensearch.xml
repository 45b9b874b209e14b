<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>Sottovoce</ShortName>
  <Description>Search through Sottovoce</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image type="image/svg+xml">{{ home }}static/icon.svg</Image>
  <Url type="text/html" method="get" template="{{ home }}search?q={searchTerms}"/>
</OpenSearchDescription>
