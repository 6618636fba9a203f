"""PHP."""

from stylo_audit.languages import common
from stylo_audit.languages.functions import Functions
from stylo_audit.languages.language import Language, words
from stylo_audit.languages.naming import Naming

LANGUAGE = Language(
    name="PHP",
    suffixes=(".php", ".phtml", ".php3", ".php4", ".php5", ".php7", ".phps", ".phpt", ".pht"),
    aliases=("php",),
    script_sign=r"<\?(?:php\s|= ?[$`]\w\w\w)",
    grammar="tree_sitter_php:language_php_only",  # a snippet seldom starts with `<?php`
    functions=Functions(
        head=r"(?:(?:public|private|protected|static|final) )*+function &?\w",
        preface=r"//|/\*|\*|#",
    ),
    keywords=words(
        "abstract array as break case catch class clone const continue declare default do echo "
        "else elseif empty enum extends false final finally fn for foreach function global if "
        "implements include instanceof interface isset list match namespace new null parent php "
        "private protected public readonly require return self static switch this throw trait "
        "true try unset use while yield"
    ),
    comment=rf"{common.SLASH_COMMENT}|#(?!\[).*",
    string=f"{common.DOUBLE_QUOTED}|{common.SINGLE_QUOTED}",
    naming=Naming(
        bindings=(
            r"\b(?:class|interface|trait) (\w++)",
            r"\bfunction &?(\w++)",
            rf"\b(?:function|fn)\b ?&?\w*+ ?{common.PARAMETERS}",
            r"\bas \$(\w++) => \$(\w++)",
            r"\b(?!return |echo )\w++ &?\$(\w++)(?= ?[,)=;])",
            common.ASSIGNED,
        ),
        template='"',
        slot=r"\$\w++(?:->\w++)?",
    ),
    habits=common.FREE_FORM_HABITS
    | {
        "quotes": common.QUOTES,
        "arrays": {"[] arrays": r"[=(,>] ?\[", "array()": r"\barray ?\("},
        "equality": {"=== comparisons": r"[=!]==", "== comparisons": r"[^=!][=!]=[^=]"},
        "annotations": {
            "annotated functions": r"\) ?: \??\w",
            "functions without annotations": r"function \w{1,80}\([^()\n]{0,200}\)\s{1,40}\{",
        },
    },
)
