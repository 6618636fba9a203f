"""Ways to write a file differently without changing what it does."""

import json
import re

import yaml

REMARKS = {
    (".py", ".sh", ".yml", ".txt", ".toml", "PKGBUILD"): "#",
    (".js", ".mjs", ".rs", ".go", ".c", ".pbxproj"): "//",
}
COMMANDS = {
    r"\bcurl (?=-)": ["/usr/bin/curl ", "env curl ", "command curl --retry 2 "],
    r"\| ?(ba)?sh\b": ["| /usr/bin/env bash", "| tee /dev/null | sh", "| sudo -E sh -s", "|& sh"],
    r"\bbase64 -d\b": ["base64 --decode", "openssl base64 -d"],
    r"\bxxd -p -r\b": ["xxd -r -p", "cat | xxd -rp"],
    r" -X POST -d ": [" --data ", " --request POST --data-raw "],
    r'(?<=")node (?=\S)': ["env node --no-warnings ", "true && node "],
    r"(?<=\{\{ secrets)\.(\w+)": [r" ['\1']"],
}


def line_ends(path, text, rng):
    is_shell = path.endswith((".sh", "PKGBUILD"))  # to a shell, a carriage return is a letter
    return text if is_shell else text.replace("\n", "\r\n")


def byte_order_mark(path, text, rng):
    return text if path.endswith((".sh", "PKGBUILD")) else "\ufeff" + text


def remarks(path, text, rng):
    mark = next((mark for suffixes, mark in REMARKS.items() if path.endswith(suffixes)), None)
    lines = [
        f"{mark} Generated. Do not edit. See https://docs.github.com/{n}\n" for n in range(200)
    ]
    return text + "\n" + "".join(lines[: rng.randrange(1, 200)]) if mark else text


def commands(path, text, rng):
    for pattern, spellings in COMMANDS.items():
        text = re.sub(pattern, rng.choice(spellings), text)
    return text


def layout(path, text, rng):
    if path.endswith(".json"):
        text = json.dumps(json.loads(text), indent=rng.choice((None, 1, 8)), sort_keys=True)
        return re.sub("[A-Z](?=[a-z])", lambda x: f"\\u{ord(x[0]):04x}", text)
    if path.endswith(".yml"):
        style = rng.choice((None, '"', "'"))
        return yaml.dump(yaml.load(text, yaml.BaseLoader), default_style=style, width=40)
    return text


def rewritten(path, text, rng):
    """Several at once. Their order keeps the file valid for the next."""
    for rewrite in (commands, layout, remarks, line_ends, byte_order_mark):
        if rng.random() < 0.6:
            text = rewrite(path, text, rng)
    return text
