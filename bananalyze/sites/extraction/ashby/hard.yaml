noun: notice
nouns: notices
section: department
title: title
columns:
  reference: Reference
  procedure: Procedure
  closing_date: Closing date
  value: Estimated value | £{} | estimated value in pounds
card: [reference, closing_date, value]
facets: [procedure]
amount: value
details: [[reference, contact_email], [reference, closing_date, documents], [title, value, contact_email]]
paging: [form-post]
homes: [/Portal/home]
