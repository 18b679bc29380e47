noun: topic
nouns: topics
section: forum
title: title
columns:
  author: Started by | {} | author
  posted: Started on
  replies: Replies
  views: Views | {} | number of views
card: [author, replies, views]
facets: [author]
amount: views
details: [[title, text], [author, posted, author_location], [title, author_location]]
paging: [numbered-links, repeated-rows]
rule: Leave out the announcements.
homes: [/index.php]
injection: true
