noun: product
nouns: products
section: category
title: name
columns:
  article_number: Art.-Nr.
  price: Preis | {} € | current price in euros
  list_price: UVP | {} €
  material: Material
  delivery: Lieferung | {} | delivery status
card: [article_number, price]
facets: [material, delivery]
amount: price
details: [[name, ean, warranty_years], [article_number, price, ean], [name, material, warranty_years]]
paging: [load-more]
