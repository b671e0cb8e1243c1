"""Answering questions as a script would: by adding a reading's options to the same command."""

import re

MOST_QUESTIONS = 3


def results_of_every_reading(run, command, depth=0):
    """The JSON results that the command leads to, each with how many questions came first."""
    ended = run(*command, "--json")
    assert ended.status != 70, ended.err
    if ended.status != 2:
        yield ended.json, depth
    elif ended.out and depth < MOST_QUESTIONS:
        for reading in ended.json["question"]["readings"]:
            yield from results_of_every_reading(run, [*command, *reading["options"]], depth + 1)


def offered(ended):
    """The options of each reading of the question that a command with --json ended on.

    A statement loses its file's fingerprint.
    """
    assert ended.status == 2, ended.out
    options = (" ".join(reading["options"]) for reading in ended.json["question"]["readings"])
    return [re.sub(r"#[0-9a-f]{6}$", "", one) for one in options]
