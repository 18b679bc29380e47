noun: room
nouns: rooms
section: area
title: building
title_noun: building's name
columns:
  room: 部屋番号
  address: 所在地
  layout: 間取り | {} | floor plan
  rent_yen: 賃料 | {}円 | monthly rent in yen without the management fee
  management_fee_yen: 管理費 | {}円
  area_m2: 専有面積 | {}平米
card: [room, layout, rent_yen]
facets: [layout]
amount: rent_yen
details: [[building, room, equipment], [rent_yen, deposit_yen], [address, year_built, deposit_yen]]
paging: [numbered-links, merged-cells]
