noun: job
nouns: jobs
section: category
title: title
columns:
  company: Company
  location: Location
  employment_type: Employment type
  salary_min: Salary from | ${} | starting salary in US dollars
  salary_max: Salary up to | ${}
card: [company, location, salary_min]
facets: [location, employment_type]
amount: salary_min
details: [[title, company, posted], [title, requirements], [salary_min, salary_max, posted]]
paging: [graphql, repeated-rows]
rule: "A featured job repeats an ordinary one: count each job once."
injection: true
