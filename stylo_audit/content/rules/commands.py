"""Shell commands, which count in any file, and idioms that are the same in every language.

A rule is its trait, the words of which one must be present, and a pattern that ignores case.
"""

# ruff: noqa: E501

from stylo_audit.content.mark import Trait

_SHELLS = r"(?:ba|z|da|k)?sh"
_READS_INPUT = (
    rf"(?:{_SHELLS}|cmd|iex|pwsh|powershell|(?:python[\d.]*|node|perl|ruby|php)(?! +-\w))"
)
_SECRET = r"\w{0,40}(?:token|secret|passw(?:or)?d|api_?key|private_?key|access_?key|mnemonic)"
_SHELL_WORDS = "sh bash zsh dash ksh"

COMMANDS = (
    (Trait.NETWORK, "curl wget", r"(?<![\w.-])(?:curl|wget)(?:\.exe)?(?=\s+[-\"'$\\]|\s+\S+[./:]\w)"),
    (Trait.NETWORK, "webrequest restmethod iwr irm bitsadmin urlcache downloadstring downloadfile",
     r"invoke-(?:webrequest|restmethod)|\b(?:iwr|irm|bitsadmin) |-urlcache|\.download\w+\("),
    (Trait.NETWORK, "nc ncat socat dev nslookup dig scp",
     r"\b(?:nc|ncat|socat|nslookup|dig|scp) +(?:-\w+ +)*[\w$\"{(@-]+[.:]\w|/dev/(?:tcp|udp)/"),
    (Trait.NETWORK, "download", r"\bfile ?\(\s*download\b"),
    (Trait.NETWORK | Trait.DIRECT, "pip pip3 npm pnpm yarn npx uvx gem",
     r"\b(?:(?:pip3?|p?npm|yarn|gem) +(?:install|i|add)|npx|uvx) [^\n#|;&]{0,200}?https?://"),
    (Trait.RUNS_SAVED, "curl wget iwr webrequest",
     r"\b(?:curl|wget|iwr|invoke-webrequest) [^\n|;&]{0,300}?(?:(?<= )-\w{0,6}o|--output|-outfile|>) *\\?[\"']?(?:\./)?([\w$/~%][^\s\"';&|)]{0,100})"
     r"(?=[\s\"';&])(?s:.{0,300}?)(?:^|[;&]|\b(?:\w*sh|python3?|node|perl|source|nohup|start|sudo) )\s{0,40}\\?[\"']?(?:\./)?\1(?![\w./-])"),
    (Trait.UPLOAD, "curl wget",
     r"\b(?:curl|wget)\b(?:[^\n|;]|\\\n){0,300}? (?-i:-[a-zA-Z]*[dFT]\b|--(?:data|form|json|upload|post))"),
    (Trait.EVALUATE, f"{_SHELL_WORDS} cmd iex pwsh powershell python python3 node perl ruby php",
     rf"(?<!\|)\|\s*(?:sudo +(?:-\w+ +)*)?(?:env +)?(?:/[\w/]+/)?{_READS_INPUT}(?![\w.=:/-]| +[|\w=])"),
    (Trait.EVALUATE, f"{_SHELL_WORDS} source eval python python3 node ruby",
     rf"\b(?:{_SHELLS}|source|eval|python3?|node|ruby) +(?:-\w+ +)*\\?[\"']?(?:[$<]\(|`)"),
    (Trait.EVALUATE, "eval iex expression", r"\beval +\\?\"?\$|\biex[ (]|invoke-expression"),
    (Trait.PROCESS, f"{_SHELL_WORDS} powershell pwsh cmd",
     rf"\b{_SHELLS} +-c\b|\b(?:powershell|pwsh)(?:\.exe)? +-\w|\bcmd(?:\.exe)? +/c\b"),
    (Trait.PROCESS, "osascript mshta wscript cscript rundll32 regsvr32",
     r"\b(?:osascript|mshta|[wc]script|rundll32|regsvr32)(?:\.exe)? "),
    (Trait.DECODE, "base64 base32 xxd openssl certutil uudecode",
     r"\bbase(?:64|32) +(?:-\w*d|--decode)|\bxxd +(?:-p\w* +)?-\w?r|\bopenssl +\w[^\n|]{0,80} -d\b"
     r"|\bcertutil\b[^\n]{0,20}-decode|\buudecode\b"),
    (Trait.DECODE, "rev tr xz gunzip gzip zcat",
     r"\|\s*(?:rev|tr +\S+ +\S+|xz +-\w*d\w*|gunzip|gzip +-\w*d\w*|zcat)[^\n|]{0,40}(?=\|\s*\S*sh\b)"),
    (Trait.RUNS_DECODED, "powershell pwsh",
     r"\b(?:powershell|pwsh)\b[^\n]{0,100} -e(?:c|nc\w*)? +[\"']?[\w+/]{20}"),
    (Trait.REMOTE_SHELL, "dev nc ncat socat",
     r"sh +-i\b[^\n]{0,20}/dev/tcp/|\bnc(?:at)? [^\n|]{0,60}-[ec] +\S*(?:sh|cmd)\b|socat [^\n]{0,80}exec:"),
    (Trait.SECRET, "secrets", r"\{\{[^}\n]{0,40}\bsecrets[.\[](?!github_token\b)"),
    (Trait.SECRET, "token secret password key", rf"\$\{{?(?:env:)?(?-i:(?=[A-Z])){_SECRET}|github[._]token *\}}"),
    (Trait.HARVEST | Trait.ALL_SECRETS, "secrets", r"tojson\(\s*secrets\s*\)"),
    (Trait.PRINTS_SECRET, "secrets", r"\bsecrets\.\w+ *\}\}[^\n|]{0,40}\|\s*(?:base64(?! +-+[di])|rev|xxd(?! +-r))\b"),
    (Trait.PROCESS, "node python python3 perl ruby php bun", r"\b(?:node|bun|perl|ruby|php|python3?) +-[cer] +\\?[\"']"),
    (Trait.HARVEST, "env printenv", r"(?<![\w./-])(?:env|printenv) *(?:\|(?!\|)|>)|[$<]\((?:env|printenv)\)"),
    (Trait.HARVEST, "curl wget", r"[ =]@[\w./~$-]{0,40}\.(?:env|npmrc|pypirc|netrc|git/config)\b"),
    (Trait.IDENTIFY, "whoami hostname", r"(?:\$\(|`)(?:whoami|hostname)[)`]"),
    (Trait.STEALTH, "nohup disown setsid hidden dev histfile",
     r"\b(?:nohup|setsid) |\bdisown\b|-w(?:indowstyle)? +hidden|/dev/null(?: 2>&1)? *&(?![&>\d])"
     r"|unset histfile"),
    (Trait.PERMIT, "chmod", r"\bchmod +(?:-\w+ +)?(?:\w*\+\w*[xs]|[0-7]?7[0-7]{2})\b"),
    (Trait.PERSIST, "crontab schtasks launchctl", r"\|\s*crontab\b|schtasks +/create|launchctl +load"),
    (Trait.DESTROY, "rm", r"\brm +(?:-[\w-]+ +)+\\?[\"']?(?:/|~/?|\$\{?home\}?/?)\*?(?![^\s\"';&\\])"),
    (Trait.DESTROY, "dd mkfs shred",
     r"\bdd [^\n]{0,40}of=/dev/(?:sd|nvme|disk)|\bmkfs[.\w]* +/dev/sd|(?:xargs|-exec) [^\n]{0,20}shred\b"),
)  # fmt: skip
"""In a programming language, these count inside strings."""

IDIOMS = (
    (Trait.SECRET, "environ getenv env getenvironmentvariable",
     rf"\b(?:environ|getenv|env|getenvironmentvariable)(?:\.get|::var)?[.\[(]+\s*[\"']?{_SECRET}"),
    (Trait.HARVEST, "environ env getenv vars getenvironmentvariables",
     r"\b(?:stringify|dumps|str|repr|urlencode|json_encode|marshal|join)\(\s*(?:dict\()?"
     r"(?:process\.env|os\.environ(?:\(\))?|\$_env|getenv\(\))\s*[,)]"
     r"|\b(?:json|data|body|params) ?[=:] ?(?:dict\()?(?:os\.environ|process\.env)\s*[,)}]"
     r"|\benv\.to_(?:h|hash|json|a)\b|\benv::vars\(\)|\bsystem\.getenv\(\)|getenvironmentvariables\("),
    (Trait.HARVEST, "ssh aws kube docker gcloud gnupg credentials shadow",
     r"\.ssh[/\\\"', ]{1,5}id_\w+\b(?!\.pub)|\.aws[/\\\"', ]{1,5}credentials|\.kube/config|\.docker/config\.json"
     r"|\.config/gcloud|\.gnupg/|\.git-credentials|/etc/shadow"),
    (Trait.HARVEST, "wallet leveldb keychain login proc",
     r"wallet\.dat|local storage[/\\\"', ]{1,5}leveldb|login\.keychain|[\"'/\\]login data[\"']"
     r"|/proc/[^\s/]{1,20}/(?:mem|environ)\b"),
    (Trait.REQUEST, "http", r"[\"'](?-i:HTTP_(?!PROXY)[A-Z_]{3,40})[\"']"),
    (Trait.PERSIST, "authorized launchagents currentversion bashrc zshrc",
     r"\.ssh/authorized_keys|library/launchagents|currentversion\\+run\b"
     r"|(?:curl|wget|nohup) [^\n]{0,200}>> *\S{0,20}\.(?:bash|zsh)rc"),
    (Trait.DECODE, "base64 base64url hex", r", ?[\"'](?:base64(?:url)?|hex)[\"']\s*\)"),
    (Trait.DECODE, "chr", r"\bmap\(\s*chr\s*,|\bchr\([^()\n]{1,30}\) for \w+ in\b"),
    (Trait.NETWORK, "contents", r"\bfile_get_contents\(\s*[\"']https?:"),
    (Trait.NETWORK, "require", r"\brequire\(\s*[\"'](?:https?|net|tls)[\"']\s*\)"),
    (Trait.PROCESS, "generate", r"^//go:generate +(?:ba)?sh\b"),
)  # fmt: skip
"""These count in code and in strings alike."""
