#!/usr/bin/env python3
"""Records what a card's runtime and driver say to the questions in answers/."""

import argparse
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measuring import table
from measuring.toolkit import MeasureError, Toolkit, find_card

SOURCE = Path(__file__).parent / "answers/answers.cu"
SIDE_BY_SIDE = 4
# These ask how much memory or how many SMs are free, so they need the card to themselves.
ALONE = ("neighbours", "room")


def answers_to(topic: str, program: Path, toolkit: Toolkit) -> list[table.Row]:
    rows = []
    with toolkit.attempt(topic):
        for line in toolkit.run([program, topic]).splitlines():
            question, answer = line.split("\t")
            rows.append({"topic": topic, "question": question, "answer": answer})
    return rows


def record(toolkit: Toolkit, program: Path | None, topics: list[str]) -> list[table.Row]:
    program = program or toolkit.build(SOURCE)
    topics = topics or toolkit.run([program]).split()
    answers = {topic: answers_to(topic, program, toolkit) for topic in topics if topic in ALONE}
    others = [topic for topic in topics if topic not in ALONE]
    with ThreadPoolExecutor(SIDE_BY_SIDE) as pool:
        found = pool.map(lambda topic: answers_to(topic, program, toolkit), others)
        answers.update(zip(others, found, strict=True))
    return [row for topic in topics for row in answers[topic]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the CSV file to write")
    parser.add_argument("topics", nargs="*", help="all by default")
    parser.add_argument("--device", type=int, default=0)
    parser.add_argument("--program", type=Path, help="answers.cu, if it is built already")
    options = parser.parse_args()
    try:
        card = find_card(options.device)
        with tempfile.TemporaryDirectory() as folder:
            toolkit = Toolkit(card, Path(folder))
            table.write(options.out, card, record(toolkit, options.program, options.topics))
    except MeasureError as error:
        print(error, file=sys.stderr)
        return 1
    return 1 if toolkit.failures else 0


if __name__ == "__main__":
    sys.exit(main())
