"""Shell."""

from stylo_audit.languages import common
from stylo_audit.languages.functions import Functions
from stylo_audit.languages.language import Language, words
from stylo_audit.languages.naming import Naming

LANGUAGE = Language(
    name="shell",
    suffixes=(".sh", ".bash", ".zsh", ".ksh", ".bats", ".command", ".ebuild"),
    file_names=(
        ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".profile", ".zshrc", ".zshenv",
        ".zprofile", ".envrc", "pkgbuild", "apkbuild",
    ),
    aliases=("sh", "bash", "zsh", "ksh", "dash", "ash", "bats", "shell"),
    script_sign=r"#!/(?:bin|usr)/|\| ?bash\b| \| ?sh\b|(?:curl|wget|chmod|base64) (?:-\w|\+x|http)"
    r"|sh -c |eval [\"$]|/dev/tcp/",
    grammar="tree_sitter_bash:language",
    functions=Functions(
        head=r"function [\w:.-]|[\w:.-]++ ?\(\)|@test ", inner=r"\{", preface="#(?!!)"
    ),
    keywords=words(
        "break case continue declare do done elif else esac exit export fi for function if in "
        "local readonly return select set shift then until while"
    ),
    comment=rf"(?<![^\s;]){common.HASH_COMMENT}",
    string=r""""(?:[^"\\]|\\(?s:.))*+"?|'[^']*+'?""",
    naming=Naming(
        bindings=(
            r"\b(?:local|declare|readonly|read|for|function)(?: -\w++){0,4}+ (\w++)",
            r"\b(\w++) ?\(\)",
            common.ASSIGNED,
        ),
        template='"',
        slot=r"\$\([^)]*+|\$\{?\w++",
    ),
    habits={
        "quotes": common.QUOTES,
        "comments": common.HASH_COMMENTS,
        "indent": common.INDENT,
        "conditions": {"[[ ]] tests": r"\[\[ ", "[ ] tests": r" \[ "},
        "substitution": {"$( ) substitution": r"\$\(\w", "backquotes": r"[=\"]`\w"},
        "variables": {"${name} variables": r"\$\{\w{1,40}\}", "$name variables": r"\$[A-Za-z]"},
    },
)  # fmt: skip
