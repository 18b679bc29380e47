noun: book
nouns: books
section: subject
title: title
columns:
  author: Author
  publisher: Publisher
  place: Place of publication
  year: Year | {} | edition's year of publication
  isbn: ISBN
card: [author, year]
facets: [publisher, place]
amount: year
details: [[title, isbn], [title, author, available_at], [publisher, year, isbn]]
paging: [numbered-links]
