"""Ruby."""

from stylo_audit.languages import common
from stylo_audit.languages.functions import Functions
from stylo_audit.languages.language import Language, words
from stylo_audit.languages.naming import Naming

LANGUAGE = Language(
    name="Ruby",
    suffixes=(".rb", ".rake", ".gemspec", ".podspec", ".ru", ".rbw", ".thor", ".jbuilder"),
    file_names=(
        "gemfile", "rakefile", "guardfile", "vagrantfile", "podfile", "brewfile", "fastfile",
        "capfile", "dangerfile", ".irbrc",
    ),
    aliases=("ruby", "jruby", "rake"),
    grammar="tree_sitter_ruby:language",
    functions=Functions(
        head=r"(?:\w++ )?def [^\s=(]|(?:it|test) .* do$",
        inner=r"\)|(?:rescue|else|ensure)\b",
        closer="end",
        opener="",
        preface="#",
    ),
    keywords=words(
        "alias and begin break case class def defined do else elsif end ensure false for if in "
        "module next nil not or redo rescue retry return self super then true undef unless until "
        "when while yield"
    ),
    comment=rf"{common.HASH_COMMENT}|(?<![^\n])=begin(?s:.*?)(?:\n=end|\Z)",
    string=f"{common.DOUBLE_QUOTED}|{common.SINGLE_QUOTED}",
    naming=Naming(
        bindings=(
            r"\bdef (?:self\.)?(\w++)[?!=]?(.*+)",
            r"\b(?:class|module) (\w++)",
            r"(?:\bdo|\{) ?(\|[^|\n]*+)",
            r"\brescue\b[\w:, ]{0,100}+=> (\w++)",
            common.LOOP_VARIABLES,
            common.TARGETS,
        ),
        module=r"(?<=require )",
        template='"',
        slot=r"#\{[^}]*+",
    ),
    habits={
        "quotes": common.QUOTES,
        "comments": common.HASH_COMMENTS,
        "commas": common.COMMAS,
        "indent": common.INDENT,
        "formatting": {"interpolated strings": r"#\{", "strings joined with +": r"[\"'] ?\+ ?\w"},
        "hashes": {"key: value hashes": r"[{(,] ?\w{1,40}: ", "=> in hashes": r":\w{1,40} ?=> "},
        "callbacks": {"do blocks": r" do \|", "blocks in braces": r"\{ ?\|"},
    },
)  # fmt: skip
