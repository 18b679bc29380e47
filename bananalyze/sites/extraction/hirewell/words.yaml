fields:
  url: url | Address of the job's own page.
  title: string | Job title as shown.
  company: string | Name of the hiring company.
  location: string | Location as shown, without the work arrangement.
  salary_min: integer | Lower end of the employer's yearly salary range, in whole US dollars. Null if the employer gives none.
  salary_max: integer | Upper end of the employer's yearly salary range, in whole US dollars. Null if the employer gives none.
  employment_type: string | Employment type as shown, such as "Full-time".
  posted: date | Date of posting, as YYYY-MM-DD.
  requirements: array | The required qualifications, each as written, without those that are only nice to have.
teams:
  Engineering: [Backend Engineer, iOS Developer, C++ Engineer, C# Developer, Site Reliability Engineer]
  Design: [Product Designer, UX Researcher, Brand Designer, Content Designer]
  Data: [Data Analyst, Analytics Engineer, Data Scientist, ML Engineer]
  Sales: [Account Executive, Solutions Consultant, Partnerships Manager]
  Marketing: [Growth Marketer, Copywriter, Events Manager, SEO Specialist]
  Finance: [Accountant, FP&A Analyst, Payroll Specialist, Controller]
  Support: [Support Specialist, Technical Writer, Customer Success Manager]
  Operations: [Recruiter, Supply Planner, Office Manager, Program Manager]
levels: ["", "", "Senior ", "Lead ", "Junior ", "Principal "]
companies: [Brightloom, Cobalt Freight, Driftline, Emberly Health, Fathom & Finch, Gridwell, Hollis Robotics,
  Juniper Pay, Kelpworks, Lumenary, Mosswood Labs, Nimbus Yard, Outrigger AI, Parcelly]
cities: ["Austin, TX", "Denver, CO", "Portland, OR", "Raleigh, NC", "Chicago, IL", "Boston, MA", "St. Paul, MN"]
arrangements: [Hybrid, On-site, Remote-friendly]
employment_types: [Full-time, Full-time, Part-time, Contract]
qualifications: [3+ years in a similar role, Clear written communication, Experience mentoring colleagues,
  Comfort with SQL and spreadsheets, A record of finishing projects without close supervision,
  Willingness to travel up to 10% of the time, Experience at a company of under 200 people,
  Working proficiency in Spanish, Familiarity with regulated industries, A portfolio or work samples]
queries:
  Search: "query Search($team: String!, $page: Int!) { search(team: $team, page: $page) { totalCount pageCount nodes { ...JobCard } } }"
  Job: "query Job($id: ID!) { job(id: $id) { ...JobCard id posted requirements extras } }"
fragment: "fragment JobCard on Job { url featured title company location arrangement employment_type salary_min salary_max }"
