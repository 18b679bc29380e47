noun: company
nouns: companies
section: sector
title: name
title_noun: current name
columns:
  company_number: Number
  status: Status
  net_assets: Net assets | {} GBP | figure for net assets in pounds
card: [company_number, net_assets]
facets: [status]
amount: net_assets
details: [[name, directors], [company_number, incorporated], [net_assets, incorporated, directors]]
