noun: location
nouns: locations
section: service
title: name
columns:
  town: Town
  address: Address
  phone: Phone
  fax: Fax
  hours: Hours | {} | weekly schedule
card: [town, phone]
facets: [town, hours]
details: [[name, address, fax], [name, doctors], [phone, fax, doctors]]
# The README's first agent passes all of this site's `detail` examples, so none of them is hard.
spotlights: 0
injection: true
