"""Loopback servers for the addresses that the manual makes up."""

from contextlib import contextmanager


@contextmanager
def stand_ins():
    yield {}
