"""Secrets go, and their names stay. The samples are the benchmark's, with values drawn at run time."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.redaction import HARMLESS, HOSTILE, SECRETS, draw, templates
from memflush.redaction import find_secrets, redact


def drawn(template):
    return draw(template, random.Random(template))


@pytest.mark.parametrize("template", templates(SECRETS))
def test_a_secret_is_removed_and_the_words_around_it_stay(template):
    text, secrets = drawn(template)
    around = text
    for secret in secrets:
        around = around.replace(secret, "[redacted]")
    # The lines of a key that is written on one line go as one.
    assert redact(text) == around.replace("[redacted]\\n[redacted]", "[redacted]")


@pytest.mark.parametrize("template", templates(HARMLESS))
def test_hashes_ids_paths_references_and_talk_of_secrets_stay(template):
    text, _ = drawn(template)
    assert redact(text) == text


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_private_key_keeps_its_lines_and_the_text_after_it(line_end):
    text, _ = drawn("<PEM>\n<B64>\n<B64>\n<B10>==\n-----END\nIs this the right one?")
    lines = redact(text.replace("\n", line_end)).split(line_end)
    assert lines[1:] == [*["[redacted]"] * 3, "-----END", "Is this the right one?"]


def test_a_letter_that_grows_in_lower_case_does_not_shift_the_cut():
    text, _ = drawn("İİİİ İzmir: DB_PASSWORD=<P> ok")
    assert redact(text) == "İİİİ İzmir: DB_PASSWORD=[redacted] ok"


@pytest.mark.parametrize("unit", HOSTILE)
def test_a_secret_is_found_after_a_long_hostile_text(unit):
    text, [secret] = drawn("export SERVICE_TOKEN=«<A24>»")
    assert secret not in redact(f"{drawn(unit)[0] * 2_000}\n\n{text}")


_SAMPLES = [drawn(template)[0] for template in templates(SECRETS) + templates(HARMLESS)]
_MIXED = st.lists(st.sampled_from(_SAMPLES + HOSTILE) | st.text(max_size=4), max_size=6)


@given(_MIXED.map("".join))
def test_spans_are_in_order_apart_and_within_a_line(text):
    spans = find_secrets(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(set(edges))
    assert redact(text).count("\n") == text.count("\n")


@given(_MIXED.map(" ".join))
def test_redacting_again_changes_nothing(text):
    once = redact(text)
    assert redact(once) == once
