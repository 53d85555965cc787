"""The stand-ins answer the questions in validation/answers/ as an H100 did."""

import csv
from collections import Counter
from pathlib import Path

import pytest
from conftest import ROOT, Cuda

SOURCE = ROOT / "validation/answers/answers.cu"
OTHER_ANSWERS = Path(__file__).with_name("other_answers.txt")


def numbered(answers):
    """By their questions. One that is asked again gets its count, as in "cudaFree(p) #2"."""
    asked, by_question = Counter(), {}
    for question, answer in answers:
        asked[question] += 1
        by_question[question + f" #{asked[question]}" * (asked[question] > 1)] = answer
    return by_question


def cards_answers():
    """The questions and answers of each version of CUDA and each topic."""
    answers = {}
    for major in (12, 13):
        with (ROOT / f"validation/measured/H100/cuda{major}_answers.csv").open() as file:
            for row in csv.DictReader(file):
                answers.setdefault((major, row["topic"]), []).append(
                    (row["question"], row["answer"])
                )
    return {key: numbered(listed) for key, listed in answers.items()}


def other_answers():
    """ppt's answer where it is known to differ, by version, topic and question."""
    lines = [line for line in OTHER_ANSWERS.read_text().splitlines() if line and line[0] != "#"]
    rows = [line.split(" | ") for line in lines]
    return {(int(major), topic, question): answer for major, topic, question, answer in rows}


CARDS = cards_answers()
OTHERS = other_answers()


@pytest.mark.parametrize(("major", "topic"), CARDS)
def test_each_answer_is_the_cards_or_is_known_to_differ(ppt, major, topic):
    flags = ["-Xlinker", Path(ppt.path).parents[1] / "lib/ppt/libcuda.so.1"]
    result = Cuda(ppt, (major,), gpu="H100", arch="sm_90").run(SOURCE, topic, flags=flags)
    expected = {
        question: OTHERS.get((major, topic, question), answer)
        for question, answer in CARDS[major, topic].items()
    }
    given = numbered(line.split("\t") for line in result.stdout.splitlines())
    given |= {question: "varies" for question in given if expected.get(question) == "varies"}
    assert given == expected, result.stderr


def test_each_known_difference_is_one():
    for (major, topic, question), answer in OTHERS.items():
        assert CARDS[major, topic][question] != answer
