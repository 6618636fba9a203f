"""The checks that a project relies on, and the ways to switch verification off."""

# ruff: noqa: E501

OWN = "stylo-audit"
SCANNER_NAMES = (
    r"(?i)(stylo[-_]audit|codeql|scorecard|zizmor|gitleaks|trufflehog|dependency-review|semgrep"
    r"|harden-runner|osv-scanner|trivy|snyk|bandit|pip-audit|cargo[- ](?:audit|deny)|govulncheck"
    r"|detect-secrets|npm audit)\b"
)
SCANNERS = rf"(?m)(?:^\s*|/|[;&|] *|\b(?:uvx|npx|run|-m) +){SCANNER_NAMES}"
"""As an action, a hook or a command."""
STARTED = r"^(\.github/(workflows/[^/]*|actions/.*)|([^.]|\.[^g]|\.git[^h]).*)\.ya?ml$"
"""GitHub starts no workflow that is moved to another folder."""
RUNS_SCANNER = ("uses", "run", "id", "entry", "script", "command", "commands")
_SKIPPED = r"(?:\btrue|(?:^|[\s;]):) *\|\||\bfalse *&&|\bif +(?:false|! *true)\b"
"""What comes next in a shell never runs."""
ENDINGS = rf"{_SKIPPED}|\|\| *\S+(?: 0)?|--fail-on[ =]\w+|set \+e|exit 0"
TRIGGERS = ("push", "pull_request", "pull_request_target", "merge_group", "schedule")
WEAKENS = (
    r"(?i)(?:^|/)(?:if|needs|shell|rules/\w+|only|except|stages|exclude|files|fail[-_]on|range|args)="
    r"|(?:continue-on-error|allow_failure)=(?:true|\$)|when=(?:never|manual)"
    r"|^on/\w+/(?:paths|branches|tags|types)[\w-]*=|\|\| *(?:true|:|exit 0|echo)|--fail-on|exit 0"
    rf"|{_SKIPPED}"
)
"""An entry beside this tool's own step that can keep it from running, or from failing."""
DISABLES = (
    r"(?i)(?:^|/)if=(?:\$\{\{ *)?(?:false|0)\b|(?:continue-on-error|allow_failure)=true"
    r"|^shell=(?:\S*/)?(?:true|echo|cat|\w*sh .*-[a-mo-z]*n\w? )"
    rf"|when=(?:never|manual)|\|\| *(?:true|:|exit 0)|{_SKIPPED}"
)
"""The same for other scanners, whose jobs are tuned all the time."""
USUAL_CONDITION = (
    r"^(?:[\s(){}$!&|,]|[=!]=|'[^']*'|true|false|always|cancelled|success|contains|startsWith|endsWith"
    r"|(?:env|inputs|matrix|needs|runner|steps|vars)\.[\w.*-]+"
    r"|github\.(?:actor|event_name|(?:base_|head_)?ref\w*|repository\w*|event\.[\w.*]+))*$"
)
"""It asks only where, for whom or after what the job runs."""

CHECKS = {
    "a checksum": r"\b(?:sha\d*sum|md5sum)\b.* (?:-\w*c|--check)\b|--hash[= ]sha|--require-hashes"
    r"|--checksum=|distributionSha256Sum|\bURL_HASH\b|\bintegrity=",
    "a signature check": r"\bgpgv?2?\b.*--verify|\bgpgv |\b(?:cosign|attestation|slsa-verifier) verify"
    r"|\bminisign -V|\bverify-(?:commit|tag)\b",
}
OWN_SUM = r"(\w+)=\"?(?:\$\(|`) *(?:sha\d*sum|md5sum|openssl (?:dgst|sha\d+)) "
"""This variable checks a file if a line `COMPARES` it, and not if the file is checked against it."""
STAND_IN = r"(?:function +|alias +)(?:sha\d*sum|gpgv?)\b|\b(?:sha\d*sum|gpgv?) *\(\)"
"""The file defines the checker itself. That still checks if it calls a `REAL_CHECKER`."""
DISARMS_CHECK = rf"{STAND_IN}|{DISABLES}|^\s*(?:el)?if "
REAL_CHECKER = r"\b(?:shasum|gsha\d+sum|openssl|gpg2|command (?:sha\d*sum|gpgv?)) "
COMPARES = r"(?:\[|\btest) .* (?:!=|==?) "
EVENT = r"event_name *== *'(\w+)'"
CHECK_WORDS = ("sum", "Sum", "hash", "HASH", "integrity", "verify", "gpgv", "minisign", "openssl")
FETCHES = r"\b(?:curl|wget) "
OF_A_CHECK = r"(?i)sha\d|sum|\.sig\b|\.asc\b|gpg"
CODE_OWNERS = r"^(\.github/|\.gitlab/|docs/)?codeowners$"

_IS_OFF = r"""["'\]]* *[=:, ]>? *["']?(?:false|0L?)\b"""
UNVERIFIED = {
    "TLS certificates or their names": r"(?i)\bcurl\b[^|;\n]* (?:(?-i:-[a-zA-Z]*k[a-zA-Z]*)|--insecure)\b"
    r"|--no-check-certificate|--trusted-host|GOINSECURE"
    r"|\b(?:(?:ssl|tls)_?verify|verify_?(?:ssl|tls|peer)|check_hostname|strict-?ssl|rejectUnauthorized"
    rf"|NODE_TLS_REJECT_UNAUTHORIZED|PYTHONHTTPSVERIFY|CURLOPT_SSL_VERIFY(?:PEER|HOST)){_IS_OFF}"
    r"""|\b(?:InsecureSkipVerify|GIT_SSL_NO_VERIFY|danger_accept_invalid_certs)["']? *[=:(] *["']?(?:true|1)"""
    r"|_create_unverified_context|(?:^|[^=!])= *(?:ssl\.CERT_NONE|OpenSSL::SSL::VERIFY_NONE)",
    "signatures": r"(?i)--allow-unauthenticated|--no-?gpg-?checks?|--allow-untrusted|\[trusted=yes\]"
    rf"|\b(?:verify_?signature|gpgcheck){_IS_OFF}",
    "the checksums of Go modules": r"""(?i)GOSUMDB[=:] *["']?off|GONOSUMCHECK""",
    "SSH host keys": r"(?i)StrictHostKeyChecking[= ]no",
    "what a `verify` option covers, such as a certificate": rf"(?i)\bverify{_IS_OFF}",
}
"""What goes unchecked, and the switches for it."""
NAMED_SWITCH = (
    r"""(?i)((?:verify|unauthorized|check_hostname|invalid_certs)\w*["'\]]* *[=:(] *)(\w+)"""
)
CONSTANT = (
    r"(?im)(?:^|\b(?:const|final) [\w ]*?|^var )\b(\w+)(?::? *bool\w*)? *= *(true|false) *;?\s*$"
)
"""A switch that is given a name, and a name that always means the same."""
