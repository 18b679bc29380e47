from collections.abc import Iterator

from bananalyze.sites.extraction.site import Listing, Row, Scope, Site, Task, slug
from bananalyze.sites.extraction.web import Response, SiteRequest

FIELDS = ("name", "address", "phone", "fax")


class Larkvalley(Site):
    category, subcategory = "healthcare", "clinics"
    language = "en-US"

    def populate(self) -> None:
        self.services = {
            slug(service): {
                "name": service,
                "clinics": [
                    self._clinic(service, town)
                    for town in sorted(self.some("towns", self.random.randint(9, 18)))
                ],
            }
            for service in self.words["services"]
        }
        self.clinics = {
            clinic["url"]: clinic for item in self.services.values() for clinic in item["clinics"]
        }

    def _clinic(self, service: str, town: str) -> Row:
        name = f"{town} {service} {self.word('suffixes')}"
        suite = self.maybe(0.4, f", Suite {self.random.randint(100, 420)}") or ""
        street = f"{self.random.randint(10, 4999)} {self.word('streets')}{suite}"
        return {
            "url": f"/locations/{slug(name)}/",
            "name": name,
            "service": service,
            "town": town,
            "address": f"{street}, {town}, OR 97{self.random.randint(100, 899)}",
            "phone": self._phone(),
            "fax": self.maybe(0.65, self._phone()),
            "hours": self.word("hours"),
            "languages": self.word("languages"),
            "doctors": [self.person() for _ in range(3)],
        }

    def _phone(self) -> str:
        # 555-0100 to 555-0199 are reserved for fiction.
        return f"({self.random.choice((458, 503, 541, 971))}) 555-01{self.random.randint(10, 99)}"

    def route(self, request: SiteRequest) -> Response | None:
        match request.parts:
            case ["services", name, "locations"] if name in self.services:
                return self.render("results", self.services[name])
            case ["locations"]:
                return self.render("directory")
            case ["locations", _] if request.target in self.clinics:
                return self.render("location", self.clinics[request.target])
        return None

    def listings(self) -> list[Listing]:
        return [
            Listing(item["name"], f"/services/{key}/locations/", item["clinics"])
            for key, item in self.services.items()
        ]

    def tasks(self) -> Iterator[Task]:
        for number, (name, service) in enumerate(self.services.items()):
            clinic = self.random.choice(service["clinics"])
            goal = "Extract the contact details of the location that this page is about."
            yield Task("detail", clinic["url"], goal, FIELDS, [clinic])

            subject = "every location in the list of results."
            results = Scope(f"/services/{name}/locations/", service["clinics"], subject)
            if number != 0:
                yield results.links()
            if number != 1:
                yield results.table(FIELDS if number % 2 else FIELDS[:3])

        everything = Scope(
            "/locations/",
            list(self.clinics.values()),
            "every location in this directory, in all towns, each once.",
            ("accordions",),
        )
        yield everything.links()
        yield everything.table(("name", "phone"))
