noun: package
nouns: packages
section: topic
title: name
columns:
  latest_version: Latest version
  licence: License | {} | licence
  weekly_downloads: Weekly downloads | {} | number of weekly downloads
card: [latest_version, weekly_downloads]
facets: [licence]
amount: weekly_downloads
details: [[name, dependencies], [latest_version, dependencies], [licence, weekly_downloads, dependencies]]
paging: [cursor, client-rendered]
injection: true
