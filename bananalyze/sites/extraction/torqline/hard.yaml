noun: part
nouns: parts
section: family
title: part_number
columns:
  material: Material
  thread: Thread size
  length_mm: Length under head | {} mm
  pack_quantity: Pieces per pack
  pack_price: Price per pack | ${} | price per pack in US dollars
card: [material, pack_price]
facets: [material, thread]
amount: pack_price
details: [[part_number, length_mm, head_width_mm], [thread, pack_quantity, head_width_mm], [part_number, pack_price, head_width_mm]]
