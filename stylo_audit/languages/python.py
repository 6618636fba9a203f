"""Python."""

from stylo_audit.languages import common
from stylo_audit.languages.functions import Functions
from stylo_audit.languages.language import Language, words
from stylo_audit.languages.naming import Naming

_TRIPLE_QUOTED = "|".join(
    rf"{q * 3}(?:[^{q}\\]++|\\(?s:.?)|{q}{q}?(?!{q}))*+(?:{q * 3})?" for q in "\"'"
)

LANGUAGE = Language(
    name="Python",
    suffixes=(".py", ".pyi", ".pyw", ".pyx", ".pxd", ".wsgi", ".tac", ".ipy"),
    file_names=("sconstruct", "sconscript", "wscript", "snakefile", ".pythonrc"),
    aliases=("python", "pythonw", "pypy", "ipython", "py", "uv"),
    script_sign=r"import (?:os|sys|base64|socket|subprocess|urllib)\b|__import__\(|exec\(\w",
    grammar="tree_sitter_python:language",
    functions=Functions(
        head=r"(?:async\s+)?def\s+\w", inner=r"[)\]]", closer=None, opener="", preface=None
    ),
    keywords=words(
        "False None True and as assert async await break class continue def del elif else except "
        "finally for from global if import in is lambda nonlocal not or pass raise return try "
        "while with yield"
    ),
    comment=common.HASH_COMMENT,
    string=f"{_TRIPLE_QUOTED}|{common.DOUBLE_QUOTED}|{common.SINGLE_QUOTED}",
    naming=Naming(
        bindings=(
            rf"\bdef\s++(\w++)\s*+{common.PARAMETERS}",
            r"\b(?:class|as)\s++(\w++)",
            r"\blambda\b([^:\n]*+)",
            common.LOOP_VARIABLES,
            r"\b(\w++) ?:=",
            # A line such as `name=value,` holds a keyword argument.
            r"[\n;][ \t(\[]*+((?:[\w, *)\]]++|(?<=, )\(){1,9}+)(?::[^=\n]{1,100}+)?"
            r"(?:(?<= )=(?!=)|=(?!=|[^\n]{0,200},\n))",
        ),
        module=r"(?<=__import__\()|(?<=import_module\()",
        template=r"(?<=[fF])|(?<=[fF][rR])",
        slot=r"\{[^{}\n]*+",
    ),
    encoding_line=rb"(?:[ \t\f]*+(?:#.*+)?\n)??[ \t\f]*+#.*?coding[:=][ \t]*+([-\w.]{1,40})",
    # Short, since a comment can hide code in some encodings.
    preamble=r"#!/[\w/]{0,40}(?:env )?python[\d.]*\s*|\s*#.{0,40}coding[:=].{0,40}",
    habits={
        "quotes": common.QUOTES,
        "formatting": {
            "f-strings": r"[ (\[=]f[\"']",
            "str.format": r"[\"']\.format\(",
            "% formatting": r"[\"'] % [\w(]",
        },
        "annotations": {
            "annotated functions": r"\) -> ",
            "functions without annotations": r"def \w+\([^:\n]{0,200}\):",
        },
        "comments": {
            "capitalised comments": r"# [A-Z][a-z]",
            "lower-case comments": r"# (?!type:|noqa|pragma|pylint)[a-z]",
            "no space after #": r"#[A-Za-z]{2,20} ",
        },
        "docstrings": {
            "docstrings that start on the first line": r':\n *"""\w',
            "docstrings that start on the second line": r':\n *"""\n',
            "docstrings in single quotes": r":\n *'''",
        },
        "names": {
            "snake_case variables": r"\n\s{0,40}[a-z]+_[a-z_]+ ?= ?",
            "camelCase variables": r"\n\s{0,40}[a-z]+[A-Z]\w* ?= ?",
        },
        "commas": common.COMMAS,
        "indent": common.INDENT,
        "wrapping": {
            "hanging indents": r"\(\n",
            "backslash continuations": r"\\\n",
            "arguments aligned with their bracket": r"\([^()\n]{1,100},\n",
        },
    },
)
