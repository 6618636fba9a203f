"""The paper's rule for snippets: contiguous added functions of three lines or more that parse."""

import re

from stylo_audit.encoder.syntax import parser

MIN_LINES = 3
_DEF = re.compile(r"\s*(?:async\s+)?def\s+\w")


def function_spans(lines: list[str]) -> list[tuple[int, int]]:
    """Each `def` runs to the next one, to the end of its block, or to the end of the lines."""
    spans = []
    starts = [i for i, line in enumerate(lines) if "def" in line and _DEF.match(line)]
    for start, limit in zip(starts, [*starts[1:], len(lines)], strict=False):
        depth = len(lines[start]) - len(lines[start].lstrip())
        end = start + 1
        for i in range(start + 1, limit):
            code = lines[i].lstrip()
            if code and len(lines[i]) - len(code) <= depth and not code.startswith((")", "]")):
                break
            if code:
                end = i + 1
        if end - start >= MIN_LINES:
            spans.append((start, end))
    return spans


def parses(text: str) -> bool:
    return not parser().parse(text.encode()).root_node.has_error
