"""C#."""

from stylo_audit.languages import common
from stylo_audit.languages.functions import Functions
from stylo_audit.languages.language import Language, words
from stylo_audit.languages.naming import Naming

LANGUAGE = Language(
    name="C#",
    suffixes=(".cs", ".csx", ".cake"),
    aliases=("c#", "csharp", "dotnet", "dotnet-script"),
    grammar="tree_sitter_c_sharp:language",
    functions=Functions(head=common.TYPED_HEAD, preface=r"//|/\*|\*|\["),
    keywords=words(
        "abstract as async await base bool break byte case catch char class const continue "
        "decimal default delegate do double else enum event false finally float for foreach get "
        "if in int interface internal is lock long nameof namespace new null object out override "
        "params partial private protected public readonly record ref return sealed set static "
        "string struct switch this throw true try typeof using var virtual void where while yield"
    ),
    comment=common.SLASH_COMMENT,
    string=f'{common.TRIPLE_QUOTED}|@"(?:[^"]|"")*+"?|{common.DOUBLE_QUOTED}|{common.CHARACTER}',
    naming=Naming(
        is_typed=True,
        bindings=(common.TYPED_NAME, common.ASSIGNED, common.LAMBDA_PARAMETERS),
        template=r"(?<=\$)",
        slot=r"\{[^{}\n]*+",
    ),
    habits=common.FREE_FORM_HABITS
    | {
        "declarations": {
            "var": common.word("var") + " ",
            "variables with their type": r"\n[ \t]{1,40}(?!var )[\w<>]{1,80} \w{1,40} = ",
        },
        "formatting": {
            "interpolated strings": r'\$"',
            "String.Format": r"\.Format\(",
            "strings joined with +": r'" ?\+ ?\w',
        },
    },
)
