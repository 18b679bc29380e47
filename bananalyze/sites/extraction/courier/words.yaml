fields:
  url: url | Address of the story's own page.
  headline: string | The headline as a reader sees it.
  authors: array | The name of each author in the byline, without job titles.
  published: date | The day of first publication, not of any update, as YYYY-MM-DD.
  updated: date | The day of the latest update, as YYYY-MM-DD.
  body: string | All paragraphs of the story in order, without the summary under the headline, captions, adverts or links to other stories.
  rank: integer | The story's place in the list, from 1.
sections:
  Local: [new footbridge, market square plan, library reopening, parking charges]
  Business: [cannery expansion, late trading hours, start-up hub, harbour dues rise]
  Politics: [boundary review, budget amendment, mayoral referendum, tourist levy]
  Environment: [sea wall, wetland reserve, wind farm, river clean-up]
  Transport: [night ferry, tram extension, cycle lane, bus fare cap]
  Education: [school merger, nautical college, free breakfast scheme, four-term year]
  Sport: [stadium lease, regatta route, lido repairs, youth league]
  Culture: [folk festival, maritime museum, cinema rescue, sculpture trail]
frames: ["{town} backs {topic}", "Row over {topic} divides {town}", "What the {topic} means for {town}",
  "{town} delays decision on {topic}", "‘It’s about time’: {town} welcomes {topic}",
  "Questions remain over {town}’s {topic}"]
paragraphs:
  - "The {topic} drew {count} people to a meeting in {town} this week, the largest turnout that organisers could recall."
  - "“We have talked about this for {years} years,” said {person}, who chairs the residents’ association. “People want an answer.”"
  - "Officials put the cost at £{count},000, and said that none of it would come from reserves."
  - "Not everyone is convinced. {person}, who runs a shop in {town}, said the figures did not add up."
  - "A report published last month found that {years} of the 20 streets surveyed would be affected."
  - "A further consultation on the {topic} opens in the autumn and will run for {years} weeks."
adverts: [Five things every homeowner should know about heat pumps, The savings account that locals are switching to,
  Why this coastal retreat sells out each spring, How one family halved its grocery bill]
