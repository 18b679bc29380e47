noun: event
nouns: events
section: category
title: title
columns:
  date: التاريخ
  venue: المكان | {} | venue
  district: الحي | {} | district
  price: السعر | {} ريال | starting ticket price in riyals
  organiser: الجهة المنظمة
card: [date, venue, price]
facets: [venue, district]
amount: price
details: [[title, organiser, minimum_age], [date, price, minimum_age], [title, venue, organiser]]
paging: [cursor]
homes: [/ar]
