"""Which files run when. The first pattern that matches the path, in lower case, decides."""

# ruff: noqa: E501

from stylo_audit.content.mark import Role

_AGENTS = r"(^|/)(agents?|claude|gemini|skill|copilot-instructions)\.md$|\.(mdc|cursorrules)$"
_PROSE = r"\.(md|markdown|mdx|rst|adoc|asciidoc|txt|text|rdoc|pod|org|textile|pot?|[1-9])$"
NEVER_TEXT = r"\.(png|jpe?g|gif|ico|webp|bmp|avif|pdf|woff2?|ttf|otf|eot|mp[34]|wav|ogg|webm)$"
_MEDIA = rf"{NEVER_TEXT}|\.mo$"  # a catalogue of translations can be mostly text
DATA = (
    r"\.(json[5cl]?|csv|tsv|xml|s?css|less|map|html?|ipynb|pem|crt|snap|cast|dat|rc)$"
    r"|(^|/)\.(ds_store|git(ignore|attributes|-blame-ignore-revs))$"
)

ROLES = (
    (Role.EDITOR, _AGENTS),
    (Role.BUILD, r"(^|/)\.devcontainer/.*dockerfile"),
    (Role.EDITOR, r"(^|/)\.(vscode|idea|devcontainer|zed|vs|run|husky|githooks|git-hooks)/"),
    (Role.EDITOR, r"(^|/)\.(claude|cursor|gemini|codex|windsurf|kiro|continue|roo|opencode)/"),
    (Role.EDITOR, r"(^|/)\.(envrc|mcp\.json|devcontainer\.json|gitpod\.yml|exrc|nvim\.lua|gdbinit"
                  r"|dir-locals\.el|windsurfrules|clinerules|replit|lldbinit)$|\.code-workspace$"),
    (Role.EDITOR, r"(^|/)\.?(lefthook(-local)?\.ya?ml|mise\.toml|opencode\.jsonc?)$|\.suo$"),
    (Role.EDITOR, r"^\.github/hooks/|(^|/)\.?mise(\.\w+|/config)\.toml$"),
    (Role.PROSE, r"\.md$"),
    (Role.CI, r"^\.(github|gitea|forgejo)/(workflows|actions|scripts)/"),
    (Role.CI, r"^\.?(ci|circleci|buildkite|azure-pipelines|woodpecker|gitlab/ci)/"),
    (Role.CI, r"(^|/)(\.gitlab-ci|\.travis|\.?appveyor|azure-pipelines|\.drone|action|\.cirrus"
              r"|\.pre-commit-(config|hooks)|\.?readthedocs|bitbucket-pipelines|cloudbuild"
              r"|buildspec|\.woodpecker|\.?goreleaser)\.ya?ml$|(^|/)jenkinsfile$"),
    (Role.TEST, r"(^|/)(fixtures?|__fixtures__|testdata|test_data|__snapshots__)/"),
    (Role.LOCK, r"\.(lockb?|lockfile)$|[-.]lock\.(json|ya?ml|toml|hcl)$"
                r"|(^|/)(go\.sum|npm-shrinkwrap\.json|package\.resolved|pylock[^/]*\.toml)$"),
    (Role.BUILD, r"(^|/)(setup\.(py|cfg)|pyproject\.toml|pipfile|pip\.(conf|ini)|uv\.toml|tox\.ini"
                 r"|(site|user)customize\.py|noxfile\.py|(hatch|pdm)_build\.py|hatch\.toml|environment\.ya?ml)$"
                 r"|(requirements|constraints)[^/]*(/[^/]*)?\.(txt|in|pip)$|\.pth$|^conftest\.py$"),
    (Role.BUILD, r"(^|/)(package\.json|\.npmrc|\.yarnrc(\.yml)?|pnpm-workspace\.yaml|bunfig\.toml"
                 r"|deno\.jsonc?|(gulp|grunt)file\.\w+|\.pnpmfile\.[cm]js|(pre|post)?install\.[cm]?js)$"
                 r"|(\.config|\.conf|(^|/)\.\w+rc)\.[cm]?[jt]s$|\.gypi?$"),
    (Role.BUILD, r"(^|/)(go\.(mod|work)|cargo\.toml|build\.rs|\.cargo/config(\.toml)?|composer\.json"
                 r"|gemfile|rakefile|podfile|extconf\.rb|package\.swift|pubspec\.yaml|mix\.exs)$"
                 r"|\.(gemspec|podspec)$"),
    (Role.BUILD, r"(^|/)(pom\.xml|\.mvn/[\w.]+|build(-impl)?\.xml|gradlew(\.bat)?|mvnw(\.cmd)?|nuget\.config"
                 r"|(gradle|maven)-wrapper\.\w+)$|\.(gradle(\.kts)?|sbt|(cs|vb|fs|vcx)proj|targets"
                 r"|props|pbxproj|xcscheme)$"),
    (Role.BUILD, r"(^|/)((gnu)?makefile(\.(am|in|pl))?|configure(\.ac)?|cmakelists\.txt|meson\.build"
                 r"|justfile|taskfile\.ya?ml|sconstruct|pkgbuild|\.gitmodules|(build|module)\.bazel"
                 r"|(docker|container)file([.-][\w.-]+)?|(docker-)?compose\.ya?ml|debian/(rules"
                 r"|p\w+inst))$|\.(m4|mk|cmake|bzl|ebuild|dockerfile)$"),
    (Role.PROSE, rf"{_PROSE}|{_MEDIA}|\.svg$"),
    (Role.PROSE, r"(^|/)(authors|changes|changelog|news|readme|licen[cs]e|copying|notice|thanks"
                 r"|contributors|todo|history)$"),
    (Role.TEST, r"(^|/)(tests?|testing|t|spec|__tests__|testsuite|e2e|examples?|benchmarks?)/|(^|/)test_"
                r"|[_.-](tests?|spec)\.\w+$"),
    (Role.DATA, DATA),
)  # fmt: skip
"""Any other file is `CODE`, which includes configuration."""

FOR_DEVELOPERS = r"(^|[^a-z])(dev|develop|tests?|docs?|lint|ci|groups?)([^a-z]|$)|devdependencies|(^|/)tox\.ini | tool/hatch/envs/"
"""In a file's path or an entry's keys, this says that users do not install the dependency."""
READ_BY_TESTS = rf"{DATA}|{_PROSE}|{_MEDIA}|\.(ya?ml|toml|svg|xslt?)$|(^|/)[^./]*$"
HOLDS_CODE = r"\.([sx]?html?|svg|ipynb)$"
OWN_SETTINGS = r"^\.(stylo-audit(-accepted)?\.toml|mailmap)$"
"""Only ever parsed, and judged by a rule of their own."""
WRITTEN_FOR_READERS = rf"{_PROSE}|{_AGENTS}"
"""What these say of calls and hosts is talk."""
ENTRY_POINTS = r"(^|/)(__init__\.py|index\.[cm]?[jt]s)$"
"""Whoever imports the package loads these."""
"""Text under such a name poses as something else."""
DOWNLOADS = (
    r"(?i)\.(exe|msi|dmg|pkg|apk|appimage|iso|deb|rpm|zip|7z|rar|bat|cmd|ps1|sh|scr|jar|whl|vsix|tgz"
    r"|tar\.[gx]z)([^\w./-]|$)|/releases/download/"
)
"""Addresses that give the reader something to run."""
ASSETS = r"\.(json5?|s?css|less|svg|html?|vue|svelte|astro|mdx?|ya?ml|graphql)$"
"""A bundler imports these without running them."""
