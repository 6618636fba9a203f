"""What an entry of a manifest means.

A rule is the files that it holds for, a trait, and a pattern for the start of `key/key=value`, as
`entries` writes it. A file without a parser has the empty key, and its lines as values.

    HOOK        runs unasked: on install, on opening the folder, or as a hidden step of the build
    STEP        runs when someone builds, tests or starts CI
    DEPENDENCY  brings in code. Group `name` says which, and `source` where from, if not the registry
    ACTION      the same for CI
    DIRECT      says where dependencies come from, in group `source`
    EXPOSED     lets outsiders start a trusted job; INJECTABLE, write a part of its commands
"""

# ruff: noqa: E501

from stylo_audit.content.mark import Trait

_NPM = r"(^|/)package\.json$"
_PIP = r"(requirements|constraints)[^/]*(/[^/]*)?\.(txt|in|pip)$"
_WORKFLOW = r"^\.(github|gitea|forgejo)/.*\.ya?ml$|(^|/)action\.ya?ml$"
_MSBUILD = r"\.((cs|vb|fs|vcx)proj|targets|props)$"
_URL = r"(?P<source>(?:[\w+]+://|git@)[^\s\"']+)"
_REQUIREMENT = rf"(?P<name>[A-Za-z][\w.-]*)(?:\[[^\]]*\])?\s*(?:@\s*{_URL}|[<>=!~;(]|$)"
_NPM_SOURCE = r"(?P<source>(?:[\w+]+://|git@|github:|gitlab:|npm:|[\w-]+/[\w.-]+(?:#|$)).*)?"
_UNTRUSTED = r"github\.(?:head_ref|event\.[\w.]*\.(?:title|body|message|ref))\s*\}\}"

MANIFESTS = (
    (_NPM, Trait.HOOK | Trait.INSTALL_SCRIPT, r"scripts/(?:pre|post)?(?:un)?install="),
    (_NPM, Trait.HOOK, r"scripts/(?:pre|post)?prepare="),
    (_NPM, Trait.STEP, r"scripts/"),
    (_NPM, Trait.DEPENDENCY,
     rf"(?:\w*[dD]ependencies|(?:pnpm/)?overrides|resolutions)/(?P<name>[^=]+)={_NPM_SOURCE}"),
    (r"\.(npmrc|yarnrc(\.yml)?)$|pip\.(conf|ini)$|(bunfig|uv)\.toml$|\.cargo/config|nuget\.config$",
     Trait.DIRECT, rf"(?i:.*?(?:registry|index|find-links|packageSources)).*?{_URL}"),
    (r"\.npmrc$|\.yarnrc(\.yml)?$|\.cargo/config", Trait.HOOK,
     r"=(?:git|script-shell|node-options) *=|(?:.*/)?(?:runner|rustc-wrapper|plugins/path)="),
    (r"\.gypi?$", Trait.HOOK, r"=.*<!@?\("),
    (r"\.pth$", Trait.HOOK, r"=import[ \t]"),
    (_PIP, Trait.DEPENDENCY, rf"=(?:-e +|--editable[ =])?{_URL}"),
    (_PIP, Trait.DEPENDENCY, rf"=(?:-e +)?{_REQUIREMENT}"),
    (r"(^|/)(setup\.(py|cfg)|tox\.ini|environment\.ya?ml)$", Trait.DEPENDENCY,
     rf".*?[\s\"'=](?P<name>[\w.-]+)(?:\[[^\]]*\])? ?@ ?{_URL}"),
    (rf"{_PIP}|(^|/)(setup\.(py|cfg)|tox\.ini|environment\.ya?ml)$", Trait.DIRECT,
     rf".*?(?:index[-_]url|find[-_]links|dependency_links|[^\w-]-[if]\b).*?{_URL}"),
    (rf"{_PIP}|(^|/)(setup\.(py|cfg)|tox\.ini|environment\.ya?ml)$", Trait.DIRECT, rf".*?git\+{_URL}"),
    (r"(^|/)setup\.py$", Trait.HOOK, r"=class \w+\((?:[\w.]*\.)?_?(?:install|develop|egg_info)\)"),
    (r"pyproject\.toml$", Trait.DEPENDENCY,
     rf"(?:build-system/requires|dependency-groups/[^=]*|[^=]*dependencies(?:/[^/=]+)?)={_REQUIREMENT}"),
    (r"pyproject\.toml$|(^|/)pipfile$", Trait.DEPENDENCY,
     rf"(?:[^=]*/)?(?:[\w-]*dependencies|[\w-]*packages|sources)/(?P<name>[^/=]+)/(?:git|url|file)={_URL}"),
    (r"pyproject\.toml$|(^|/)pipfile$", Trait.DIRECT,
     rf"(?:tool/\w+/)?(?:source/url|index/url|(?:extra-)?index-url|find-links)={_URL}"),
    (r"pyproject\.toml$", Trait.STEP, r"build-system/(?:build-backend|backend-path)="),
    (r"cargo\.toml$", Trait.DEPENDENCY,
     rf"(?:[^=]*dependencies|patch/[^=]+?|replace)/(?P<name>[^/=]+?)(?:/git={_URL}|(?:/version)?=)"),
    (r"cargo\.toml$", Trait.STEP, r"package/build="),
    (r"go\.(mod|work)$", Trait.DEPENDENCY,
     r"=(?:replace +)?(?P<name>[\w.~/-]+)(?: v\S+)? *=> *(?P<source>\w[\w-]*\.[\w.~/-]+)"),
    (r"go\.(mod|work)$", Trait.DEPENDENCY, r"=(?:require +)?(?P<name>\w[\w-]*\.[\w.~/-]+) v\d"),
    (r"composer\.json$", Trait.HOOK, r"scripts/(?:pre|post)-[\w-]+="),
    (r"composer\.json$", Trait.STEP, r"scripts/|autoload/files="),
    (r"composer\.json$", Trait.DEPENDENCY, r"require(?:-dev)?/(?P<name>[^=]+)="),
    (r"composer\.json$", Trait.DIRECT, rf"repositories/[^=]*url={_URL}"),
    (r"(gem|pod)file$", Trait.DEPENDENCY,
     r"=(?:gem|pod) +[\"'](?P<name>[^\"']+)(?:.*?\bgit(?:hub)?(?::| =>) *[\"'](?P<source>[^\"']+))?"),
    (r"(gem|pod)file$", Trait.DIRECT, rf"=source +[\"']{_URL}"),
    (r"\.gemspec$", Trait.HOOK, r"=\w+\.extensions *(?:=|<<)"),
    (r"pom\.xml$", Trait.DEPENDENCY, r"[^=]*(?:dependency|plugin)/artifactId=(?P<name>.+)"),
    (r"pom\.xml$", Trait.DIRECT, rf"[^=]*[rR]epositories/\w+/url={_URL}"),
    (r"(pom|build(-impl)?)\.xml$", Trait.STEP, r"[^=]*/(?:executable|arguments?|java/jar)="),
    (r"\.gradle(\.kts)?$|-wrapper\.properties$", Trait.DIRECT,
     r"=.*?(?:\bmaven\b|\burl(?: [^=h]|\(| = uri)|apply from|(?:distribution|wrapper)Url).*?(?P<source>https?\\?://[^\s\"']+)"),
    (r"\.gradle(\.kts)?$", Trait.STEP, r"=.*(?:\bcommandLine\b|\.execute\(\)|\bexec *\{)"),
    (_MSBUILD, Trait.HOOK, r"[^=]*(?:(?:Pre|Post)(?:Build|Link)Event(?:/Command)?|Exec/Command|Task/Code)="),
    (_MSBUILD, Trait.DEPENDENCY, r"[^=]*PackageReference/Include=(?P<name>.+)"),
    (r"\.pbxproj$|\.xcscheme$", Trait.HOOK, r"=.*?\b(?:shellScript|script) = |[^=]*/scriptText="),
    (r"\.pbxproj$|package\.swift$", Trait.DIRECT, rf"=.*?(?:repositoryURL = |\.package\(.*url: )\"{_URL}"),
    (r"cmakelists\.txt$|\.cmake$|meson\.build$|\.m4$|configure\.ac$", Trait.STEP,
     r"=(?i:.*\b(?:execute_process|add_custom_command|run_command|command|m4_esyscmd)\b)"),
    (r"cmakelists\.txt$|\.cmake$|\.bzl$|\.bazel$", Trait.DIRECT,
     rf"=(?:.*\s)?(?:GIT_REPOSITORY|URL|urls? =|remote =) +\[?\"?{_URL}"),
    (r"(docker|container)file[^/]*$", Trait.STEP, r"=(?i:RUN|ENTRYPOINT|CMD) "),
    (r"(docker|container)file[^/]*$", Trait.DIRECT,
     r"=(?i:FROM|ADD) +(?:--\S+ +)*(?P<source>(?:https?://)?[\w-]+\.[\w.-]+\w/\S+)"),
    (r"\.gitmodules$", Trait.DIRECT, rf"=url *= *{_URL}"),
    (_WORKFLOW, Trait.ACTION,
     r"(?:[^=]*/)?uses=(?P<source>[\w-]+/(?P<name>[\w.-]+)[\w./-]*|docker://[^@]+)"),
    (_WORKFLOW, Trait.INJECTABLE | Trait.STEP, rf"[^=]*/(?:run|script)=(?s:.*){_UNTRUSTED}"),
    (_WORKFLOW, Trait.EXPOSED, r"on[/=]pull_request_target\b|[^=]*/runs-on=self-hosted"),
    (_WORKFLOW, Trait.STEP, r"[^=]*/(?:run|script)="),
    (r"\.pre-commit-config\.ya?ml$", Trait.ACTION,
     r"repos/repo=(?P<source>\S+/(?P<name>[\w.-]+?))(?:\.git)?/?$"),
    (r"\.pre-commit-config\.ya?ml$|lefthook[^/]*\.ya?ml$", Trait.STEP, r"[^=]*/(?:entry|run)="),
    (r"(gitlab-ci|travis|appveyor|pipelines|circleci/config|drone|cirrus)\.ya?ml$", Trait.STEP,
     r"(?:[^=]*[/_])?(?:script|install|run|commands?|bash)="),
    (r"gitlab-ci\.ya?ml$", Trait.DIRECT, rf"include(?:/remote)?={_URL}"),
    (r"\.vscode/.*\.json$|\.code-workspace$", Trait.HOOK,
     r"[^=]*runOptions/runOn=(?i:folderOpen)|[^=]*allowAutomaticTasks=(?i:on|true)"),
    (r"\.(vscode|zed)/.*\.json$|\.code-workspace$", Trait.STEP, r"(?:[^=]*/)?(?:command|args)="),
    (r"devcontainer\.json$|gitpod\.yml$", Trait.STEP, r"\w+Command[/=]|tasks/(?:init|before|command)="),
    (r"\.(claude|cursor|gemini|codex|windsurf|kiro|roo)/.*\.(json|toml)$|\.github/hooks/",
     Trait.HOOK, r"(?:hooks|statusLine)/(?:[^=]*/)?(?:command|args|bash)="
                 r"|apiKeyHelper="),
    (r"mcp\.json$|settings\.json$|config\.toml$", Trait.STEP, r"(?:mcp_?)?[sS]ervers/[^=]*/(?:command|args)="),
    (r"\.claude/.*\.json$", Trait.DIRECT, rf"env/\w+_URL={_URL}"),
    (r"\.idea/.*\.xml$", Trait.HOOK, r"[^=]*component/name=ProjectStartupSharedConfiguration"),
)  # fmt: skip
"""For each entry, the first rule that matches decides."""

BUILD_SCRIPTS = r"(^|/)(build\.rs|extconf\.rb|(site|user)customize\.py|\.pnpmfile\.cjs)$"
"""These run because they exist."""
CREDITS = (
    r"(^|/)(funding(/url)?|homepage|deprecated|description|license|notification-url|_readme"
    r"|support/(issues|source|docs|irc|chat|forum|wiki|security|rss))$"
)
"""The keys of a lock file whose addresses are never fetched."""
