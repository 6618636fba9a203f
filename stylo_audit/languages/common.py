"""Patterns and habits that several languages share."""

HASH_COMMENT = r"#.*"
SLASH_COMMENT = r"//.*|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"

DOUBLE_QUOTED = r'"(?:[^"\\\n]++|\\(?s:.))*+"?'
SINGLE_QUOTED = r"'(?:[^'\\\n]++|\\(?s:.))*+'?"
TRIPLE_QUOTED = r'"""(?s:.*?)(?:"""|\Z)'
BACKQUOTED = r"`(?:[^`\\]++|\\(?s:.))*+`?"
CHARACTER = r"'(?:[^'\\\n]|\\.[^'\n]{0,8})'"

CONTROL = r"(?!(?:if|else|for|foreach|while|do|switch|case|catch|try|return|throw|new|await)\b)"
"""Keeps a statement from being taken for the head of a function."""
TYPED_HEAD = (
    rf"{CONTROL}(?:[\w<][\w:<>,.?\[\]]*+[ *&]++(?=[\w<]))+"
    r"(?:[\w:~]++(?:<[\w, ]++>)?|(?:\w++::)*+operator ?[^\w\s(]{1,3}) ?\([^;]*+$"
)
"""The head of a function that starts with its modifiers and its type."""

ASSIGNED = r"\b(?<![.>])(\w++) ?=(?![=>~])"
TARGETS = r"\b(?<![.>])(\w++(?:, ?\*?\w++){0,8}+) ?:?=(?![=>~])"
"""One name or several, and then an assignment."""
PARAMETERS = r"(\((?:[^()]++|\([^()]*+\)?)*+)"
LOOP_VARIABLES = r"\bfor\s([\w\s,()*&\[\]]{1,100}?)\sin\b"
TYPED_NAME = (
    r"\b(?!(?:return|new|else|case|throws?|goto|await|yield|in|is|as|delete|extends|instanceof)\b)"
    r"\w++[\[\]>?.]{0,4}+(?: ++[*&]*+|[*&]++ ++)(\w++)(?= ?[=;,()\[{]| :| in\b)"
)
"""A variable, a parameter or a function that is declared after its type."""
LAMBDA_PARAMETERS = r"(\b\w++|\([\w, ]{1,100}+\)) [-=]>"

QUOTES = {"single quotes": r"[ (\[=]'[^'\n]", "double quotes": r'[ (\[=]"[^"\n]'}
COMMAS = {"a space after commas": r", \w", "no space after commas": r",\w"}
INDENT = {"tab indents": r"\n\t", "space indents": r"\n  "}
HASH_COMMENTS = {
    "capitalised comments": r"# [A-Z][a-z]",
    "lower-case comments": r"# (?!rubocop|shellcheck|frozen_)[a-z]",
    "no space after #": r"#[A-Za-z]{2,20} ",
}


def word(*choices: str) -> str:
    """One of these at the start of a word. A pattern that opens with `\\b` is ten times slower."""
    return "(?:" + "|".join(rf"{choice}(?<!\w{choice})" for choice in choices) + ")"


BRACE_HABITS = {
    "comments": {
        "capitalised comments": r"(?://|/\*) [A-Z][a-z]",
        "lower-case comments": r"(?://|/\*) (?!eslint|nolint|prettier)[a-z]",
        "no space after //": r"\s//[A-Za-z]{2,20} ",
    },
    "comment marks": {"// comments": r"\s// ", "/* */ comments": r"/\* "},
    "names": {
        "snake_case variables": r"[\s$*][a-z]{1,40}_[a-z_]{1,40} :?= ",
        "camelCase variables": r"[\s$*][a-z]{1,40}[A-Z]\w{0,40} :?= ",
    },
    "commas": COMMAS,
    "indent": INDENT,
    "wrapping": {
        "hanging indents": r"\(\n",
        "arguments aligned with their bracket": r"\([^(){\n]{1,100},\n",
    },
}
"""For the languages with braces and `//` comments."""

FREE_FORM_HABITS = BRACE_HABITS | {
    "braces": {
        "opening braces at the end of a line": r"\) ?\{\n",
        "opening braces on their own line": r"\)\n[ \t]{0,40}\{\n",
    },
    "conditions": {
        "a space after if, for and while": word("if", "for", "while") + r" \(",
        "no space after if, for and while": word("if", "for", "while") + r"\(",
    },
    "branches": {
        "braces around every branch": word("if") + r" ?\(.{1,200}\)\s{0,40}\{",
        "branches without braces": word("if")
        + r" ?\(.{1,200}\)\s{1,40}(?:return|throw|goto|break)\b",
    },
}
"""For those of them whose layout no standard formatter settles."""
