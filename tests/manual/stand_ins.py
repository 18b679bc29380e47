"""Loopback servers for the addresses that the manual makes up."""

from contextlib import contextmanager

from tests.llm.scripted import say, scripted_endpoint


@contextmanager
def stand_ins():
    with scripted_endpoint() as model:
        model.otherwise = say('{"name": "A guess"}')
        yield {"http://127.0.0.1:8080/v1": model.url}
