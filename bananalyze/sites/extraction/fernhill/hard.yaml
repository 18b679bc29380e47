noun: product
nouns: products
section: collection
title: name
columns:
  brand: Brand
  price: Price | ${} | current price in US dollars
  material: Material
  sku: Item number
  weight_grams: Weight | {} g
card: [brand, price]
facets: [brand, material]
amount: price
details: [[name, sku, weight_grams], [name, price, material, review_count], [name, features], [sku, list_price, review_count]]
paging: [numbered-links, sponsored-rows]
rule: Leave out sponsored products.
injection: true
