"""Cheap signs that added lines are worth parsing. A false one only costs time."""

# ruff: noqa: E501

QUOTED_ADDRESS = r"""(?:["']|(?:^|[=(,:+\[]|return)\s*`)\w*://"""
EXAMPLE = r"(?m)^\s*(?:>>>|\.\.\.|#\W|//|\* )(?:[^\n?\x{2028}\x{2029}]|\?[^>\n])*$"
"""A line that looks like part of a comment."""
EVAL = r"(?:^|[^\w. ]|(?:^|[^f ]) +|\bif +)(?:eval|exec|Function)\([^)]"  # no `def`
CREDENTIALS = (
    r"(?i)\.(?:ssh|aws|kube|docker|gnupg|npmrc|pypirc|netrc|git-credentials)\b|[\"'/]\.env\b|id_rsa"
    r"|/etc/(?:passwd|shadow)|wallet|keychain|(?:private|secret)_?key|mnemonic|seed_?phrase"
)
ALSO_RUNS = r"\b(?:setTimeout|setInterval|Worker|assert)\((?:atob|Buffer|\$)|\$_[A-Z]+\[|\.stdin\b|(?:pickle|marshal)\.loads|Domain\.Load"
STORES = r"""["'/ ]\.(ssh|aws|kube|gnupg|npmrc|pypirc|netrc|git-credentials|docker/config)\b"""
SENTENCE = r"""["'](?:(?:[A-Za-z]+,? ){5}|[A-Z][a-z]+ (?:[a-z]+ ){2})[^"'\n]*["']"""
WHOLE_ENVIRONMENT = (
    r"(?:\*\*|\.\.\.|\()(?:os\.environ|process\.env)[,)} ]|os\.Environ\(\)|\bENV\.(?:to_|map|each)"
    r"|[gG]etenv\(\)|env::vars\(|compgen -[ev]"
)
KEPT_FETCHER = r"""(?m)^[^"'`\n]*(?:=|\w\(|,|%(?:global|define) \w+) *(?:/\S*/)?(?:curl|wget)[ ,]+(?:-|\w*sh\b)"""
"""A downloader's name in a variable or a macro, outside any string."""
ANY_SHELL = r"(?:^|[^.\w])(?:ba|da|z)?sh\b|SHELL|python|\bnode\b|\bperl\b"
NAMED_HOST = r"""(?i)(?:host|server|relay|domain)\w*["']? *[:=] *["']([\w-]+(?:\.[\w-]+){2,})"""
SOLID = r"[\w+/]{60}|;\w.*;\w.*;\w|(?i:verify|unauthorized)\W+(?i:false|true)"
"""Encoded or minified text, or a switch for verification."""
DECLARES = (
    r"://|git@|(?:github|gitlab|npm):|uses:.*@\w{0,12}(?:[^\w]|$)|github\.(?:event|head_ref)|(?i:hook|runOn)"
    r"""|["'](?:pre|post)?(?:install|prepare)["']"""
)
HOME = r"""(?i)["'][~/]/?["']|home|userprofile"""
COMMAND = (
    r"\b(?:curl|wget|nc|ncat|netcat|socat|iwr|irm|iex|mshta|powershell|pwsh|crontab|printenv|nslookup)"
    r"""(?:\.exe)?(?: +[^a-z =:*!,){]| +\w\S*[./]\w|["'] *[,)])|\b(?:base64|xxd)["', ]+--?[a-zD]\w*\b|\brm["', ]+-"""
)
STARTS_AS_COMMAND = (
    r"(?:[\w.-]+=)*[!|]?\s*((?:\w+=\S+ +)*(?:\S*/)?(?:curl|wget|nc|\w{0,3}sh|powershell|python3?|node"
    r"|echo|printf|cat|cd|env|eval|exec|set|sudo|source|true|base64)[ ;]|(?:\w+=)?\$\()"
)
TALK = r"(?i)print|echo|say|log|warn|err|info|fail|fatal|die|assert|usage|help|hint|show|text|body|message|msg|title|note|label|comment|descr|summary"
"""A program, a function, an option or a key with this in its name only shows its text."""
STARTS_FILE = (
    r"""["' ](?:sh|bash|node|deno|python3?|ruby|php|perl)["' ]|["']\./|\.executable|execPath"""
)
STARTS_WITH_CODE = r"(?m)^\s*(?:\w*sh|node|deno|bun|python3?|ruby|php|perl) +-"
_PIECE = r"""["']\w{1,12}["']"""
ROUNDABOUT = (
    # A word in pieces, backwards, or in codes.
    rf"""{_PIECE}\s*[+.]\s*{_PIECE}|{_PIECE} {_PIECE}|["']{{2}}\.join\([\[(]["']|{_PIECE}\]\.join\(["']{{2}}|\w\\\n\w"""
    r"""|["'](?:cu?r?|wg?e?)["']\s*[+.]?\s*["'][a-z]|\brun_path\(|exec_module|ClassLoader|:eval\b|base64-decode"""
    r"""|["']\[::-1\]|\.reverse\(\)\.join|strrev\(|\bchr\(\d|\(chr,|chr\(\w+\) for|fromCharCode\(\d"""
    r"""|\\(?:x|u+00|u\{)(?:6[1-9a-fA-F]|7[0-9aA])|\\1[4-7][0-7]|["'`](?:aHR0c|68747470)|\.unpack\(["']m"""
    r"""|["'](?:base64|base64url|hex)["']\)\.toString"""
    # A function that is reached without its name.
    r"|= *Function\b|\(Function,|send[ (]:|__import__|__builtins__|getattr\((?:os|builtins)\b"
    r"|\b(?:global|globalThis|window)\[|authorized_keys"
    # A file that is loaded by a name that is worked out.
    r"""|\b(?:require|import|run_path)\(\s*(?:[\w$]+[(.]|["'][^"']*["']\s*\+|["'`](?:data|https?):)|\brequire\([\w`]"""
    r"|\binclude!|#\[path|\b(?:include|require)(?:_once)? *\(? *(?:\$|__DIR)"
    # A file that is loaded by its path, whatever its suffix.
    r"""|(?:^|[^.\w])load[ (]+(?:["']|File\b)|(?m:^\s*load +[\w@])|\b(?:Source(?:less)?FileLoader|spec_from_file_location|load_source|importScripts)\b"""
)
REACHES = (
    r"\b(?:eval|exec[A-Zlv]\w*|Function|runIn\w+|_compile|system|[pP]open|spawn\w*|fetch|urlopen|atob"
    r"|sendBeacon|rmSync|rmtree|b64decode|DownloadString|DownloadData|ProcessBuilder)\s*\(|\(eval\)"
    r"|(?:^|[^.\w])exec\s*\(|\b(?:subprocess|requests|Command|Assembly|axios)[.:]|constructor\.constr"
    r"""|["'`](?:https?://[^\s"'`]*["'`]|curl|wget|child_process|base64["'])"""
)
"""A function without one of these is read only if it is touched, short or given something."""

LOAD_WORDS = ("import", "require", "include", "from", "run_path")
LOADS = (
    r"""\b(?:require(?:_relative|_once)?|import|include(?:_once)?|from|run_path)[ (]+["']([\w.@][^"'\n]*)["']"""
    r"|(?m:^[ \t]*(?:from +([\w.]+) +)?import +\(?([\w., ]+)$)"
)
HEADER = r"""["']HTTP_[A-Z_]{3,}["']"""
SECRET_WORD = r"[A-Z_]*(?:TOKEN|SECRET|PASSWORD|_KEY)\b"
KEY = r"""(?m)^[ \t-]*["']?[\w-]+["']?\s*[:=][ |>"]*"""
"""What starts a line of a manifest, before its value."""
_EVALUATES = r"(?:\b(?:eval|exec|Function|system|execSync)\(|\(eval\)|\beval \w)"
_BRINGS = r"(?:atob\(|decode\(|fromhex\(|[\"']base64[\"']|urlopen\(|fetch\(|\.get\()"
RUNS = (
    rf"(?s:{_EVALUATES}.*{_BRINGS}|{_BRINGS}.*{_EVALUATES})|\b_0x[0-9a-f]{{4}}|child_process"
    r"|(?m:^(?:[\w.-]+ *@ *|(?:-e +)?git\+|--(?:extra-)?index-url[ =])\w[\w+]*://)"
    r"|\"(?:pre|post)?install\":"
)
INSTALL_KEY = r'(?i)(?:install|dependencies)"\s*:\s*"|\\u'
"""In a `package.json`, a script that runs for its users, or an escape that could spell one."""
OWN_ACTION = r"""uses: *["']?\./([\w./-]*\w)"""
PIPED = r"\| *(?:sudo +)?(?:(?:\S*/)?\w{0,2}sh|node|python3?|perl|ruby)\b|\bsh -c|\beval |chmod \+x"
"""These two show that a document or a data file would do something if it were loaded."""
