noun: story
nouns: stories
section: section
title: headline
columns:
  town: Place
  published: Published | {} | day of first publication
  updated: Updated
card: [town, published]
facets: [town]
amount: published
details: [[headline, published, updated], [authors, updated], [headline, updated], [headline, body]]
paging: [infinite-scroll, sponsored-rows, repeated-rows]
rule: Leave out paid posts.
injection: true
