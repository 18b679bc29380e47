fields:
  url: url | Address of the location's own page on this site, not a map or telephone link.
  name: string | Name of the location as shown.
  address: string | Street, any suite, town, state and ZIP code on one line, as shown.
  phone: phone_number | The location's own phone number, not the appointment line of the whole network.
  fax: phone_number | The location's fax number. Null if it has none.
  doctors: array | Name of each provider at the location, without "MD".
services: [Primary Care, Pediatrics, Urgent Care, Cardiology, Orthopedics, Imaging, Women's Health, Physical Therapy]
suffixes: [Clinic, Center, Associates]
languages: [English, "English, Spanish", "English, Spanish, Vietnamese", "English, Somali"]
hours: ["Monday to Friday, 8 am to 5 pm", "Every day, 8 am to 8 pm", "Monday to Saturday, 7:30 am to 6 pm"]
