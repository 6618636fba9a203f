"""C."""

from stylo_audit.languages import common
from stylo_audit.languages.functions import Functions
from stylo_audit.languages.language import Language, words
from stylo_audit.languages.naming import Naming

LANGUAGE = Language(
    name="C",
    suffixes=(".c", ".h"),
    aliases=("c", "tcc"),
    grammar="tree_sitter_c:language",
    functions=Functions(
        # The type may stand on the line above, and a macro may stand for the whole head.
        head=rf"{common.TYPED_HEAD}|{common.CONTROL}[\w:~]++\([^;]*+$",
        preface=r"//|/\*|\*[ /]|\*$|template\b|\w[\w *&<>:]*+$(?<!:)",
    ),
    keywords=words(
        "NULL auto bool break case char const continue default define defined do double elif else "
        "endif enum extern false float for goto if ifdef ifndef include inline int long register "
        "return short signed sizeof static struct switch true typedef union unsigned void "
        "volatile while"
    ),
    comment=common.SLASH_COMMENT,
    string=f"{common.DOUBLE_QUOTED}|{common.CHARACTER}",
    naming=Naming(
        is_typed=True,
        bindings=(r"# ?define (\w++)", common.TYPED_NAME, common.ASSIGNED),
        module=r"(?<=include )",
    ),
    habits=common.FREE_FORM_HABITS
    | {
        "pointers": {"* beside the name": r"\w \*{1,2}\w", "* beside the type": r"\w\*{1,2} \w"},
        "null checks": {"comparisons with NULL": r"[=!]= ?(?:NULL|nullptr)", "! tests": r"\(!\w"},
    },
)
