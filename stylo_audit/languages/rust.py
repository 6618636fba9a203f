"""Rust."""

from stylo_audit.languages import common
from stylo_audit.languages.functions import Functions
from stylo_audit.languages.language import Language, words
from stylo_audit.languages.naming import Naming

LANGUAGE = Language(
    name="Rust",
    suffixes=(".rs",),
    aliases=("rust", "rust-script", "cargo"),
    grammar="tree_sitter_rust:language",
    functions=Functions(
        head=r'(?:(?:pub(?:\([\w :]++\))?|default|const|async|unsafe|extern|"\w++") )*+fn \w',
        preface=r"//|/\*|\* |\*/|#\[",
    ),
    keywords=words(
        "Self as async await break const continue crate dyn else enum extern false fn for if impl "
        "in let loop match mod move mut pub ref return self static struct super trait true type "
        "unsafe use where while"
    ),
    comment=common.SLASH_COMMENT,
    string=rf'r#+"(?s:.*?)(?:"#+|\Z)|"(?:[^"\\]|\\(?s:.))*+"?|{common.CHARACTER}',
    naming=Naming(
        is_typed=True,
        bindings=(
            rf"\bfn (\w++)(?:<[^(]{{0,200}}+)?{common.PARAMETERS}",
            r"\blet ((?:[^=;:]|::)*+)",
            r"\b(?:struct|enum|trait|type|mod|const|static) (\w++)",
            common.LOOP_VARIABLES,
            r"[(,=] ?(?:move )?(\|[^|\n]{1,100}+)\|",
            r"(\([\w, &]{1,100}+)\){1,4}+ (?:=>|if\b)",
        ),
    ),
    habits=common.BRACE_HABITS
    | {
        "errors": {"the ? operator": r"\)\?", "unwrap": r"\.unwrap\(", "expect": r"\.expect\("},
        "formatting": {
            "names inside format strings": r'!\("[^"\n]{0,100}\{[a-z]',
            "arguments after format strings": r'!\("[^"\n]{0,100}\{[}:]',
        },
    },
)
