"""Go."""

from stylo_audit.languages import common
from stylo_audit.languages.functions import Functions
from stylo_audit.languages.language import Language, words
from stylo_audit.languages.naming import Naming

LANGUAGE = Language(
    name="Go",
    suffixes=(".go",),
    aliases=("go", "gorun"),
    grammar="tree_sitter_go:language",
    functions=Functions(head=r"func (?:\([^()]*+\) )?\w++[(\[]"),
    keywords=words(
        "break case chan const continue default defer else fallthrough false for func go goto if "
        "import interface iota map nil package range return select struct switch true type var"
    ),
    comment=common.SLASH_COMMENT,
    string=f"{common.DOUBLE_QUOTED}|`[^`]*+`?|{common.CHARACTER}",
    naming=Naming(
        is_typed=True,
        bindings=(
            rf"\bfunc ?(?:(\([^()]*+\)) (?=\w++\())?(\w*+)(?:\[[^(]{{0,100}}+)?{common.PARAMETERS}",
            r"\b(?:var|const|type) (\w++(?:, \w++)*+)",
            common.TARGETS,
        ),
        module=r'(?<=import )|(?:\A|(?<=\n)|(?<=\n\t))"[\w./-]++"(?=\n|\Z)',
    ),
    habits=common.BRACE_HABITS
    | {
        "declarations": {":= declarations": r" := ", "var": common.word("var") + " "},
        "errors": {
            "errors checked in the if statement": r"; err != nil",
            "errors checked on the next line": r"if err != nil",
        },
        "formatting": {"fmt.Sprintf": r"Sprintf\(", "strings joined with +": r'" ?\+ ?\w'},
    },
)
