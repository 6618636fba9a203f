"""Java."""

from stylo_audit.languages import common
from stylo_audit.languages.functions import Functions
from stylo_audit.languages.language import Language, words
from stylo_audit.languages.naming import Naming

LANGUAGE = Language(
    name="Java",
    suffixes=(".java", ".jsh"),
    aliases=("java", "jbang", "jshell"),
    grammar="tree_sitter_java:language",
    functions=Functions(head=common.TYPED_HEAD),
    keywords=words(
        "abstract assert boolean break byte case catch char class continue default do double else "
        "enum extends false final finally float for if implements import instanceof int interface "
        "long native new null package private protected public record return short static super "
        "switch synchronized this throw throws transient true try var void volatile while"
    ),
    comment=common.SLASH_COMMENT,
    string=f"{common.TRIPLE_QUOTED}|{common.DOUBLE_QUOTED}|{common.CHARACTER}",
    naming=Naming(
        is_typed=True, bindings=(common.TYPED_NAME, common.ASSIGNED, common.LAMBDA_PARAMETERS)
    ),
    habits=common.FREE_FORM_HABITS
    | {
        "declarations": {
            "final variables": r"\n[ \t]{1,40}final ",
            "var": common.word("var") + " ",
            "variables with their type": r"\n[ \t]{1,40}[A-Z][\w<>]{0,80} \w{1,40} = ",
        },
        "formatting": {"String.format": r"\.format\(", "strings joined with +": r'" ?\+ ?\w'},
    },
)
