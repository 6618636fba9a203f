"""What the programs that a shell starts do with their arguments and their input."""

# ruff: noqa: E501

from stylo_audit.languages.language import words

SHELLS = words("sh bash zsh dash ksh mksh ash csh tcsh fish cmd su at batch")
POWERSHELLS = words("pwsh powershell")
INTERPRETERS = {
    "python": "Python", "pypy": "Python", "py": "Python", "node": "JavaScript",
    "nodejs": "JavaScript", "bun": "JavaScript", "deno": "TypeScript", "ts-node": "TypeScript",
    "tsx": "TypeScript", "ruby": "Ruby", "php": "PHP", "perl": "other", "lua": "other",
    "java": "Java", "ipython": "Python", "irb": "Ruby",
} | dict.fromkeys(words("osascript rscript tclsh julia luajit groovy elixir jshell mshta"), "other")  # fmt: skip
"""By their names without a version, and the language that each runs."""
EVALUATORS = words("eval iex invoke-expression trap")
WRAPPERS = words(
    "sudo doas env command builtin exec nohup time nice ionice timeout setsid stdbuf busybox"
    " xargs start call cross-env npx"
)
"""These start the command that follows their own options."""
LOADERS = ("ld.so", "ld-linux", "ld-musl")
"""So do the programs whose names start thus."""
WRAPPER_OPTIONS = words("-u -g -C -n -k -s -I -P -a --user --group --chdir --signal")
"""Those that may take a value."""
RULE_READERS = words("make gmake awk gawk sed cmake")
"""These run the file that `-f` or `-P` names."""
TALKERS = words(
    "echo printf grep egrep fgrep rg sed awk test [ [[ which type hash man apt apt-get apk yum dnf"
    " brew choco pacman zypper conda git write-host jq yq pygmentize highlight bat shellcheck"
    " diff cmp ls stat file du head tail touch mkdir rm gpg gpgv cosign minisign"
)
"""These never start a program that their arguments name."""

FETCHERS = words("curl wget aria2c http https iwr irm invoke-webrequest invoke-restmethod fetch")
SOCKETS = words("nc ncat netcat socat telnet")
LOOKUPS = words("nslookup dig host ping scp rsync sftp")
STARTERS = SHELLS | POWERSHELLS | INTERPRETERS.keys()
OUTPUT_OPTIONS = {"curl": "o", "wget": "O", "": "o"}
"""The short option that names where a download goes."""
VALUE_OPTIONS = {"curl": "oHdFTuXAebcmwKxErCDYyz", "wget": "OoPUtTiea", "": "o"}
"""The short options that take a value."""
LONG_OUTPUTS = words("--output --output-document -outfile --out")
LONG_VALUES = words(
    "--header --data --data-raw --data-binary --data-urlencode --data-ascii --json --form --user"
    " --form-string --upload-file --request --user-agent --referer --cookie --write-out --cacert"
    " --post-data --post-file --body-data --body-file --directory-prefix --output-dir -body"
    " -headers -method -infile"
)
"""Their values are not where the request goes."""

DECODERS = {
    "base64": ("d", "D"), "base32": ("d",), "basenc": ("d",), "xxd": ("r",), "openssl": ("d",),
    "uudecode": ("",), "certutil": ("decode",), "gunzip": ("",), "zcat": ("",), "xzcat": ("",),
    "gzip": ("d",), "xz": ("d",), "bzip2": ("d",),
}  # fmt: skip
"""Each decodes if one of its options holds one of these."""
PACKED = {"gzip": ".gz", "xz": ".xz", "bzip2": ".bz2"}
UNPACKERS = words("tar unzip bsdtar 7z zip")
COPIERS = words("cp mv install ln")
DIGESTS = words("sha256sum sha512sum sha1sum shasum md5sum wc")
OPENSSL_DIGESTS = words("dgst sha1 sha256 sha512 x509 req verify")
IDENTIFIERS = words("whoami hostname id")
INSTALLERS = words("pip npm pnpm yarn gem uv uvx pipx cargo bun npx")
PACKAGE_MANAGERS = words("npm pnpm yarn bun")
INDEX_OPTIONS = ("-i ", "-f ", "--index", "--extra-index", "--find-links", "--registry")

CUES = words(
    "curl wget nc ncat netcat socat base64 xxd iwr irm iex mshta powershell pwsh crontab printenv"
    " nslookup rf fr"
)
"""A string with one of these words may be a command that matters."""
RUNNABLE = (
    r"(?i)\.(?:\w{0,2}sh|ps1|bat|cmd|vbs|exe|msi|so|dll|dylib|jar|deb|rpm|pkg|whl|pyz|wasm|run)$"
)
"""The name of a file that is of no use but to run it."""
EXECUTABLE = r"[+=]\w*x|^0?[57]\d\d$"
"""A mode for `chmod`."""
RUNS_INPUT = r"""^parallel$|^sed (?:s.*/)?e$|system\(|\| *"\w*sh\b"""
BUILD_STEPS = words("configure Configure config bootstrap bootstrap.sh autogen.sh activate")
"""What projects run when they build a library from its source archive."""
RUN_VARIABLES = r"^(?:BASH_ENV|PS4|LD_PRELOAD|NODE_OPTIONS|PYTHONSTARTUP|(?:PROMPT|GIT_SSH)_COMMAND|(?:GIT_)?(?:EDITOR|PAGER)|CIBW_\w+)$"
"""Other programs run the command or the file in these."""
SOURCE_VARIABLES = r"(?i)^(?:(?:pip|uv|npm_config|yarn|pnpm|bun_config|cargo|bundle)_\w*(?:index|registry|links|mirror)|goproxy)"
"""These say where a package manager gets its packages."""
UPLOAD_VARIABLES = words("TWINE_REPOSITORY_URL UV_PUBLISH_URL FLIT_INDEX_URL RUBYGEMS_HOST")
"""These say where a package goes, with the password for publishing it."""
HOMES = ("", "~", "/home", "/Users", "/root")
"""What must never be deleted whole, without any last `/` or `/*`."""
DISKS = ("/dev/sd", "/dev/nvme", "/dev/disk", "/dev/vd")
SECRET = r"(?i)token|secret|passw(or)?d|(api|private|access|deploy|signing)_?key|mnemonic|(^|_)pat$"
"""The name of an environment variable that holds a secret."""
PUBLISHING_TOKEN = r"(?i)^(GITHUB|GH|NPM|NODE_AUTH|PYPI(_API)?|TWINE|CARGO_REGISTRY|GEM_HOST_API)_(TOKEN|PASSWORD|KEY)$"
"""Each of these belongs at one well-known host."""
CREDENTIALS = (
    r"(?i)(?:^|[/\\@])(\.ssh(?:[/\\](?:id_\w+|\*))?|id_(?:rsa|ed25519|ecdsa)|\.aws(?:[/\\](?:cred[\w*]+|\*))?"
    r"|\.kube/config|\.docker/config\.json|\.config/(?:gcloud|gh)\S*|\.gnupg|\.git-credentials|\.env"
    r"|\.git/config|\.npmrc|\.pypirc|\.netrc|etc/(?:shadow|passwd)|wallet\.dat|login\.keychain\S*"
    r"|login data|local storage[/\\]leveldb|proc/[^/]*/(?:mem|environ))/?$"
)
"""The end of a path where credentials are stored."""
HIDDEN_STORES = (".ssh", ".aws", ".gnupg", ".npmrc", ".pypirc", ".netrc", ".git-credentials")
"""Those that a pattern is tried on."""
STARTUP = (
    r"(?i)(?:^|/)(authorized_keys|\.(?:bash|zsh)rc|\.(?:bash_|z)?profile|launchagents/.*"
    r"|etc/(?:cron|profile).*|.*entrypoint\.d/.*|\.git/hooks/.*)$"
)
"""The end of a path that says what runs, or who may log in, later."""
