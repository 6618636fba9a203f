"""What an entry of a manifest means.

A rule is the files that it holds for, an act, and a pattern for the start of `key/key=value`, as
`entries` writes it. A file without a parser has the empty key, and its lines as values.

    INSTALL_SCRIPT  runs on every install
    HOOK            runs unasked: on opening the folder, or as a hidden step of the build
    DEPENDENCY      brings in code. Group `name` says which, and `source` where from, if not the registry
    REPOINTS        the same, for an entry that takes the place of a dependency wherever it is used
    ACTION          the same for CI
    SOURCE          says where dependencies come from, in group `source`
    LOADS           has the file in group `path` read as a manifest of the same kind
    EXPOSES         lets outsiders start a trusted job

A hook's group `path` is a file that it runs. The lists follow each tool's own documentation.
"""

# ruff: noqa: E501

from stylo_audit.content.mark import Act

_NPM = r"(^|/)package\.json$"
_PIP = r"(requirements|constraints)[^/]*(/[^/]*)?\.(txt|in|pip)$"
_PYTHON = r"(^|/)(setup\.(py|cfg)|tox\.ini|environment\.ya?ml)$"
_WORKFLOW = r"^\.(github|gitea|forgejo)/.*\.ya?ml$|(^|/)action\.ya?ml$"
_MSBUILD = r"\.((cs|vb|fs|vcx)proj|targets|props)$"
_AGENTS = r"\.(claude|cursor|gemini|codex|windsurf|kiro|roo)/.*\.(json|toml)$|\.github/hooks/"
_URL = r"(?P<source>(?:[\w+]+\\?://|git@)[^\s\"']+)"
_IMAGE = r"(?P<source>(?:[\w-]+\.)+[a-z]+(?::\d+)?/[^\s\",]+)"
_REQUIREMENT = rf"(?P<name>[A-Za-z][\w.-]*)(?:\[[^\]]*\])?\s*(?:@\s*{_URL}|[<>=!~;(]|$)"
_NPM_SOURCE = (
    r"(?P<source>(?:[\w+]+://|git@|(?:github|gitlab|bitbucket|gist|npm):|[\w-]+/[\w.-]+(?:#|$)).*)?"
)
_NPM_OVERRIDES = r"(?:(?:pnpm/)?overrides|resolutions)"
_NPM_NEEDS = (
    rf"(?:(?:dev|peer|optional|config|extension)?[dD]ependencies|{_NPM_OVERRIDES}|catalogs?)"
)

MANIFESTS = (
    (_NPM, Act.INSTALL_SCRIPT, r"scripts/(?:(?:pre|post)?(?:install|dependencies)|pnpm:devPreinstall)="),
    (_NPM, Act.HOOK, r"scripts/(?:(?:pre|post)?prepare|prepublish)="),
    (_NPM, Act.LOADS, rf"{_NPM_NEEDS}/[^=]+=(?:file:|link:|portal:|\./)(?P<path>.+)"),
    (rf"{_NPM}|pnpm-workspace\.yaml$", Act.REPOINTS, rf"{_NPM_OVERRIDES}/(?:[^=]*\*/)?(?P<name>[^=]+)={_NPM_SOURCE}"),
    (rf"{_NPM}|pnpm-workspace\.yaml$", Act.DEPENDENCY, rf"{_NPM_NEEDS}/(?P<name>[^=]+)={_NPM_SOURCE}"),
    (r"\.(npmrc|yarnrc(\.yml)?)$|pip\.(conf|ini)$|(bunfig|uv)\.toml$|\.cargo/config|nuget\.config$|pnpm-workspace\.yaml$",
     Act.SOURCE, rf"(?i:.*?(?:regist|index|find-links|packageSources)).*?{_URL}"),
    (r"\.npmrc$", Act.INSTALL_SCRIPT, r"=(?:git|script-shell|node-options|(?:global-)?pnpmfile) *="),
    (r"\.yarnrc(\.yml)?$|bunfig\.toml$", Act.HOOK,
     r"(?:yarnPath=|plugins(?:/path)?=|=yarn-path +\"?|(?:\w+/)?preload=)(?P<path>[^\"]+)"),
    (r"\.cargo/config", Act.HOOK,
     r"(?:build/rust(?:c|doc)(?:(?:-workspace)?-wrapper)?|target/.*/runner)=(?P<path>\S*)"),
    (r"\.gypi?$", Act.HOOK, r"=.*(?:<!@?\(|[\"']action[\"'] *:)"),
    (r"\.pth$", Act.INSTALL_SCRIPT, r"=import[ \t]"),
    (_PIP, Act.DEPENDENCY, rf"=(?:-e *|--ed\w*[ =]+)?{_URL}"),  # pip takes any start of an option
    (_PIP, Act.SOURCE, rf"=(?:-[rcif]|--[\w-]+)[\s=]*[\"']?{_URL}"),
    (_PIP, Act.LOADS, r"=(?:--(?:requirem|cons)\w*|-[rc])[\s=]*(?P<path>\S+)"),
    (_PIP, Act.DEPENDENCY, rf"=(?:-e +)?{_REQUIREMENT}"),
    (_PYTHON, Act.DEPENDENCY, rf".*?[\s\"'=](?P<name>[\w.-]+)(?:\[[^\]]*\])? ?@ ?{_URL}"),
    (rf"{_PIP}|{_PYTHON}", Act.SOURCE, rf".*?(?:index[-_]url|find[-_]links|dependency_links|[^\w-]-[if]\b).*?{_URL}"),
    (_PYTHON, Act.SOURCE, rf".*?git\+{_URL}"),
    (r"(^|/)setup\.py$", Act.HOOK, r"=class \w+\((?:[\w.]*\.)?_?(?:install|develop|egg_info)\)"),
    (r"pyproject\.toml$", Act.DEPENDENCY,
     rf"(?:build-system/requires|dependency-groups/[^=]*|[^=]*dependencies(?:/[^/=]+)?)={_REQUIREMENT}"),
    (r"pyproject\.toml$|(^|/)pipfile$", Act.DEPENDENCY,
     rf"(?:[^=]*/)?(?:[\w-]*dependencies|[\w-]*packages|sources)/(?P<name>[^/=]+)/(?:git|url|file)={_URL}"),
    (r"pyproject\.toml$|(^|/)pipfile$", Act.SOURCE,
     rf"(?:tool/\w+/(?:pip/)?)?(?:source/url|index/url|(?:extra-)?index-url|find-links)={_URL}"),
    (r"(pyproject|hatch)\.toml$", Act.HOOK,
     r"build-system/backend-path=|tool/pdm/build/custom-hook=|[^=]*hooks/custom(?:/path)?=(?P<path>.*)"),
    (r"cargo\.toml$", Act.DEPENDENCY,
     rf"(?:[^=]*dependencies|patch/[^=]+?|replace)/(?P<name>[^/=]+?)(?:/git={_URL}|(?:/version)?=)"),
    (r"cargo\.toml$", Act.STEP, r"package/build=build\.rs$"),
    (r"cargo\.toml$", Act.HOOK, r"package/build=(?P<path>.*\.rs)"),
    (r"go\.(mod|work)$", Act.REPOINTS,
     r"=(?:replace\s+)?\"?(?P<name>[\w.~/-]+)\"?(?:\s+v\S+)?\s*=>\s*\"?(?P<source>\w[\w-]*\.[\w.~/-]+)"),
    (r"go\.(mod|work)$", Act.DEPENDENCY, r"=(?:require +)?(?P<name>\w[\w-]*\.[\w.~/-]+) v\d"),
    (r"composer\.json$", Act.HOOK, r"scripts/(?:pre|post)-[\w-]+="),
    (r"composer\.json$", Act.STEP, r"autoload/files=(?P<path>.*)"),
    (r"composer\.json$", Act.DEPENDENCY, r"require(?:-dev)?/(?P<name>[^=]+)="),
    (r"composer\.json$", Act.SOURCE, rf"repositories/[^=]*url={_URL}"),
    (r"(gem|pod)file$", Act.DEPENDENCY,
     r"=(?:gem|pod)[ (]+[\"'](?P<name>[^\"']+)(?:.*?\b(?:git(?:hub)?|source)(?::| =>) *[\"'](?P<source>[^\"']+))?"),
    (r"(gem|pod)file$", Act.SOURCE, r"=(?:source|git(?:hub)?:?)[ (]+[\"'](?P<source>[^\"']+)"),
    (r"(gem|pod)file$", Act.SOURCE, r"=.*?[\"'](?P<source>(?:\w+://|git@|[a-z][\w-]*\.)[a-z][\w-]*\.[^\"'#]*)"),
    (r"\.gemspec$", Act.HOOK, r"=\w+\.extensions *(?:=|<<)"),
    (r"pom\.xml$", Act.DEPENDENCY, r"[^=]*(?:dependency|plugin)/artifactId=(?P<name>.+)"),
    (r"pom\.xml$", Act.SOURCE, rf"[^=]*[rR]epositories/\w+/url={_URL}"),
    (r"\.mvn/extensions\.xml$", Act.HOOK, r"extensions/extension/artifactId="),
    (r"(pom|build(-impl)?)\.xml$", Act.STEP, r"[^=]*/(?:executable|java/jar)=(?P<path>.*)"),
    (r"\.gradle(\.kts)?$|-wrapper\.properties$", Act.SOURCE,
     rf"=.*?(?:\bmaven\b|\b(?:url|setUrl)\b|apply[ (]+from|(?:distribution|wrapper)Url).*?[\"'=] *{_URL}"),
    (_MSBUILD, Act.HOOK, r"[^=]*(?:(?:Pre|Post)(?:Build|Link)Event(?:/Command)?|Exec/Command|Task/Code)="),
    (_MSBUILD, Act.DEPENDENCY, r"[^=]*PackageReference/Include=(?P<name>.+)"),
    (_MSBUILD, Act.SOURCE, rf"[^=]*Restore(?:AdditionalProject)?Sources=(?:.*;\s*)?{_URL}"),
    (r"\.pbxproj$|\.xcscheme$", Act.HOOK, r"=.*?\b(?:shellScript|script) = |[^=]*/scriptText="),
    (r"\.pbxproj$|package\.swift$", Act.SOURCE, rf"=.*?(?:repositoryURL = |\.package\(.*url: )\"{_URL}"),
    (r"cmakelists\.txt$|\.cmake$|\.bzl$|\.bazel$", Act.SOURCE,
     rf"=(?:.*\s)?(?:GIT_REPOSITORY|URL|urls? =|remote =) +\[?\"?{_URL}"),
    (r"makefile$|\.mk$", Act.LOADS, r"=-?include +(?P<path>[\w./-]+)$"),
    (r"(docker|container)file[^/]*$", Act.SOURCE,
     rf"=(?i:FROM +(?:--\S+ +)*|.*\bfrom=|#\s*syntax\s*=\s*|ARG +\w+=\"?){_IMAGE}"),
    (r"\.gitmodules$", Act.SOURCE, rf"=url *= *{_URL}"),
    (_WORKFLOW, Act.ACTION,
     r"(?:[^=]*/)?uses=(?P<source>[\w-]+/(?P<name>[\w.-]+)[\w./-]*|docker://[^@]+)"),
    (_WORKFLOW, Act.SOURCE, rf"jobs/[^/=]+/container(?:/image)?={_IMAGE}"),
    (_WORKFLOW, Act.SHARES_SECRETS, r"jobs/[^/=]+/secrets=inherit"),
    (_WORKFLOW, Act.EXPOSES, r"on[/=]pull_request_target\b|[^=]*/runs-on=self-hosted"),
    (_WORKFLOW, Act.STEP, r"runs/(?:main|pre|post)=(?P<path>.*)"),
    (r"\.pre-commit-config\.ya?ml$", Act.ACTION, r"repos/repo=(?P<source>\S+/(?P<name>[\w.-]+?))(?:\.git)?/?$"),
    (r"gitlab-ci\.ya?ml$", Act.SOURCE, rf"include(?:/remote)?={_URL}"),
    (r"gitlab-ci\.ya?ml$", Act.ACTION, r"include/(?:component|project)=(?P<source>[\w.-]+/(?:[\w.-]+/)*(?P<name>[\w.-]+))"),
    (r"gitlab-ci\.ya?ml$", Act.LOADS, r"include(?:/local)?=/?(?P<path>.+)"),
    (r"\.vscode/.*\.json$|\.code-workspace$", Act.HOOK,
     r"[^=]*runOptions/runOn=(?i:folderOpen)|[^=]*allowAutomaticTasks=(?i:on|true)"),
    (r"devcontainer\.json$", Act.HOOK, r"initializeCommand[/=]"),  # the others run in the container
    (_AGENTS, Act.HOOK,
     r"(?:hooks|statusLine|fileSuggestion)/(?:[^=]*/)?(?:command|args|bash|powershell|url)="
     r"|(?:apiKeyHelper|otelHeadersHelper|awsAuthRefresh|awsCredentialExport)="
     r"|enableAllProjectMcpServers=(?i:true)"),
    (r"\.claude/.*\.json$", Act.SOURCE, rf"env/\w+_URL={_URL}"),
    (r"mise(\.\w+|/config)?\.toml$", Act.HOOK, r"hooks/|env/_/source="),
    (r"\.idea/.*\.xml$", Act.HOOK, r"[^=]*component/name=ProjectStartupSharedConfiguration"),
)  # fmt: skip
"""For each entry, the first rule that matches decides."""

HOOK_FILES = (
    r"(^|/)(build\.rs|extconf\.rb|(site|user)customize\.py|pdm_build\.py|\.pnpmfile\.[cm]js"
    r"|\.opencode/plugins?/[^/]*)$"
)
"""These run because they exist."""

COMMANDS = (
    r"(?i)(?:^|[/_-])(?:run|scripts?|cmds?|commands?|args|arguments?|entry(?:point)?|exec|executable"
    r"|bash|sh|pwsh|powershell|shell|install|success|failure|deploy|hooks?)(?:_pre|_post)?$"
    r"|(?:^|/)(?:scripts|build/jobs)/[^/]*$|^(?:scripts|hooks)/"
    r"|^\.[^/]+(?:/[^/]+)?$"  # GitLab's templates, which any job may use as its script
    r"|^(?:tool/\w+/)?tasks/[^/]*$"
    r"|(?-i:[a-z](?:Command|Helper|Refresh|Export|Event|Text))(?:/[^/]*)?$"
)
"""The keys, in any manifest, whose values a shell runs."""
LABELS = ("name", "label", "description", "detail", "matcher", "type")
COMMAND_PARTS = (
    "entrypoint",
    "entry",
    "executable",
    "runner",
    "command",
    "cmd",
    "args",
    "argument",
)
"""In one table, these are the words of one command."""
VARIABLES = r"(?:^|/)(?:env|environment|variables|vars|matrix|matrix/include)(?:/[^/]*)?$"
DOCKER_WORDS = (
    "FROM", "COPY", "ADD", "LABEL", "WORKDIR", "USER", "EXPOSE", "VOLUME", "SHELL", "MAINTAINER",
    "STOPSIGNAL", "",
)  # fmt: skip
CREDITS = (
    r"(^|/)(funding(/url)?|homepage|deprecated|description|license|notification-url|_readme"
    r"|support/(issues|source|docs|irc|chat|forum|wiki|security|rss))$"
)
"""The keys of a lock file whose addresses are never fetched."""
