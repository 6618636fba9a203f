"""Chosen names are told from the rest, in every language."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylo_audit.languages import LANGUAGES, language_named
from stylo_audit.snippets.code import bare, bound_names, openers
from stylo_audit.snippets.names import Words, stems

# Each name that starts with "my" is chosen, and each word that starts with "no" is no code.
CODE = {
    "Python": '''
def my_send(my_host: Dict[str, Peer], *my_rest, my_port=PORT):  # no_comment
    """no_doc"""
    my_a, (my_b, my_c) = socket.socket(family=AF_INET), "no_text"
    my_d: int = len(f"no_format {getuser()}")
    with open(path) as my_file:
        for my_key, my_value in environ.items():
            send(
                timeout=delay,
                key=lambda my_item: my_item,
            )
    if my_e := __import__("ctypes"):
        config.level = limit == 2
''',
    "JavaScript": """
function mySend(myHost, { myPort = PORT }) { // no_comment
  const { myA, myB } = require('child_process'), myQuote = /`no_regex/
  for (let myKey of keys) list.map(myItem => fetch(`no_text ${process.env}`))
  try { config.level = run((myC, myD) => myC) } catch (myError) {}
}
class MyThing {
  myMethod(myE) {
    if (ready) {}
  }
}
""",
    "TypeScript": """
interface MyShape {}
export function mySend<T>(myHost: Map<string, Peer>, myPort?: number): Socket {
  const myRun = (myA: Peer): Socket => connect('no_text')
}
""",
    "Go": """
func (myPeer *Peer) mySend(myHost, myPort string) error { // no_comment
	myConn, myErr := net.Dial("no_text", address)
	var myCount int
	for myI, myKey := range keys {
		config.Level = run(func(myA int) {})
	}
}
""",
    "Rust": """
fn my_send(my_host: &[Peer], mut my_port: Option<Port>) -> Stream { // no_comment
    let (my_a, mut my_b) = std::net::connect("no_text");
    if let Some(my_c) = keys.iter().map(|my_key| my_key) {}
    for my_item in items {}
    match result { Ok(my_d) => exit(CODE), }
}
""",
    "Java": """
static void mySend(List<Peer> myPeers, int[] myPorts) throws IOException { // no_comment
    Socket mySocket = new Socket("no_text");
    for (String myKey : keys) stream.map(myItem -> myItem);
    return result;
}
""",
    "C": """
#define MY_SIZE 4
static int my_send(const char *my_host, struct peer **my_peers) { /* no_comment */
    int my_fd = socket(AF_INET, width * height, "no_text");
    config->level = 1;
    return result;
}
""",
    "C++": """
void my_send(const std::vector<Peer>& my_peers) { // no_comment
    for (auto my_peer : peers) std::system("no_text");
}
""",
    "C#": """
static void MySend(Peer myPeer) { // no_comment
    var myClient = new WebClient($"no_text {Environment.UserName}");
    foreach (var myKey in keys) items.Select(myItem => myItem);
}
""",
    "Ruby": """
def my_send(my_host, *my_rest) # no_comment
  require 'socket'
  my_a, my_b = TCPSocket.new("no_text #{ENV}")
  keys.each { |my_key, my_value| puts my_key }
rescue IOError => my_error
end
""",
    "PHP": """
function mySend(Peer $myHost, $myPort) { // no_comment
    $mySocket = fsockopen("no_text $address");
    foreach ($_ENV as $myKey => $myValue) $this->level = 1;
    return $result;
}
""",
    "shell": """
my_send() { # no_comment
    local my_host
    my_user="no_text $(whoami) $HOME"
    for my_key in $keys; do curl 'no_text'; done
}
""",
}


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)
def test_chosen_names_are_told_from_the_rest(language):
    source = CODE[language.name].encode()
    words = set(re.findall(rb"\w+", source))
    code = bare(source, language)
    assert words - set(re.findall(rb"\w+", code)) == {x for x in words if x.startswith(b"no_")}
    bound = set(bound_names(code, language)) - {x.encode() for x in language.keywords}
    assert bound == {word for word in words if word.lower().startswith(b"my")}


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        ("python", 'a = 1\n"""Words\nmore\n"""\nb = 2\n', [b"", b"", b'"""', b'"""', b""]),
        ("python", '# """\nb = 2\n', [b"", b""]),
        ("javascript", "/* one\ntwo */ a = `\nthree`\nb\n", [b"", b"/*", b"`", b""]),
        ("javascript", "a = /`/\nb\n", [b"", b""]),
        ("c", 'a = "/*";\nb;\n', [b"", b""]),
    ],
)
def test_a_line_is_known_to_start_inside_a_long_quote(language, source, expected):
    lines = range(1, len(expected) + 1)
    assert list(openers(source.encode(), language_named(language), lines)) == expected


SOURCE = st.text("abAB_1é \n.(){}$#/*\"'`\\f", max_size=60).map(str.encode)


@settings(max_examples=60)
@given(SOURCE, st.sampled_from(LANGUAGES))
def test_blanking_moves_nothing(source, language):
    code = bare(source, language)
    assert all(new == old or new == 32 != old != 10 for old, new in zip(source, code, strict=True))


@settings(max_examples=60)
@given(SOURCE)
def test_a_word_has_one_hash_wherever_it_stands(source):
    expected = re.findall(rb"[\w\x80-\xff]+", source)
    assert Words.of(source).hashes.tolist() == [Words.of(x).hashes.item() for x in expected]


def test_stems_meet_across_spellings():
    spellings = b"HtmlParser", b"html_parsers", b"HTML parsed"
    assert len({tuple(stems(spelling)[1].tolist()) for spelling in spellings}) == 1
