"""JavaScript."""

from stylo_audit.languages import common
from stylo_audit.languages.functions import Functions
from stylo_audit.languages.language import Language, words
from stylo_audit.languages.naming import Naming

_HEADS = (
    r"(?:export |default |async )*+function\b",
    # A function given to a name or a key.
    r"(?:export |const |let |var |static |private |public |readonly )*+[\w$.#]++(?:: [^=]++)? ?[=:]"
    r" ?(?:async ?)?(?:function\b|(?:[(<].*|[\w$]++ ?)=> ?\{$|\($)",
    # A method.
    rf"(?:(?:static|async|get|set|public|private|protected|override) )*+{common.CONTROL}"
    r"(?=.*\{$)[*#]?(?:[\w$]++|\[[\w.]++\]) ?(?:<[^(]*+)?\("
    r"(?!.*(?:=> ?\{$|\bfunction\b)).*\)(?::| ?\{$)",
    r"(?:(?:static|async|public|private|protected|override) )++[\w$#]++(?:<.*>)?\($",
    r"(?:it|test)(?:\.\w+)?\(.*\{$",
)

LANGUAGE = Language(
    name="JavaScript",
    suffixes=(".js", ".mjs", ".cjs", ".jsx", ".es6", ".jsm", ".gs"),
    file_names=("jakefile",),
    aliases=("javascript", "js", "jsx", "node", "nodejs", "ecmascript", "babel", "bun", "zx"),
    script_sign=r"(?:require|eval|atob|fetch|[Ff]unction ?)\([\w'\"`)]|\) ?=> ?\{|<script\b"
    r"|(?:var|let|const) [\w$]{1,40} ?=|global\[",
    grammar="tree_sitter_javascript:language",
    functions=Functions(head="|".join(_HEADS)),
    keywords=words(
        "async await break case catch class const continue debugger default delete do else export "
        "extends false finally for from function if import in instanceof let new null of return "
        "static super switch this throw true try typeof undefined var void while with yield"
    ),
    comment=common.SLASH_COMMENT,
    string=f"{common.DOUBLE_QUOTED}|{common.SINGLE_QUOTED}|{common.BACKQUOTED}",
    naming=Naming(
        bindings=(
            r"\b(?:const|let|var|class|interface|type|enum)\s++(\w++|[{\[][^=;]*+)",
            rf"\b(?:function|catch)\b[\s*]*+(\w*+) ?(?:<[^(]{{0,100}}+)?{common.PARAMETERS}",
            r"\b(?<!\): )(\w++) ?=>",
            r"(\([^()]{0,400}+\))(?::[^=\n]{1,100}+)? ?=>",
            rf"\b{common.CONTROL}(\w++) ?(\([^()]{{0,400}}+\))(?::[^{{\n]{{1,100}}+)? ?\{{",
            common.ASSIGNED,
        ),
        module=r"(?<=require\()|(?<=import\()|(?<=from )|(?<=import )",
        template="`",
        slot=r"\$\{[^}]*+",
        literal=r"/(?:(?<=[(,=:!]/)|(?<=[(,=:&|?n] /))(?:[^/\\\n]|\\.){1,200}+/",
    ),
    habits=common.FREE_FORM_HABITS
    | {
        "quotes": common.QUOTES,
        "formatting": {"template strings": r"\$\{", "strings joined with +": r"[\"'] ?\+ ?\w"},
        "semicolons": {"semicolons": r"\);\n", "no semicolons": r"\)\n"},
        "declarations": {
            "const and let": common.word("const", "let") + " ",
            "var": common.word("var") + " ",
        },
        "callbacks": {
            "arrow functions": r"=> ",
            "function expressions": common.word("function") + r" ?\(",
        },
        "equality": {"=== comparisons": r"[=!]==", "== comparisons": r"[^=!][=!]=[^=]"},
    },
)
