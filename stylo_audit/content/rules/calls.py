"""The names through which code in each language reaches outside itself.

    os.system       a name that ends in these parts, whatever it was imported as
    subprocess.*    anything in this module
    .urlopen        a function or method of this name
    eval            this plain name
    system(         the same, for a word that is too common to tell anything unless it is called

`OTHER` stands for every language without a grammar here.
"""

from enum import IntFlag, auto

from stylo_audit.languages.language import words

OTHER = "other"


class Ability(IntFlag):
    PROCESS = auto()
    NETWORK = auto()
    SOCKET = auto()
    """The network, without a protocol."""
    EVALUATE = auto()
    DECODE = auto()
    ENVIRONMENT = auto()
    SECRET = auto()
    IDENTIFY = auto()
    REQUEST = auto()
    DELETE = auto()


_JAVASCRIPT = {
    Ability.PROCESS: "child_process.* execa execa.* shelljs.exec cross-spawn zx.* .execSync"
    " .spawnSync .execFileSync .execFile Deno.Command Deno.run Bun.spawn Bun.$",
    Ability.NETWORK: "fetch( XMLHttpRequest WebSocket( .sendBeacon axios axios.* node-fetch got("
    " got.get got.post request( request.post superagent.* undici.request undici.fetch http.get"
    " http.request https.get https.request http2.connect dns.lookup dns.resolve dns.resolveTxt",
    Ability.SOCKET: "net.connect net.Socket net.createConnection tls.connect dgram.createSocket",
    Ability.EVALUATE: "eval Function( .constructor( .runInThisContext .runInNewContext"
    " .runInContext vm.Script ._compile .compileFunction",
    Ability.DECODE: ".atob .fromCharCode .fromCodePoint .createDecipher .createDecipheriv"
    " .inflateSync .gunzipSync .brotliDecompressSync unescape(",
    Ability.ENVIRONMENT: "process.env Deno.env Bun.env",
    Ability.SECRET: "document.cookie",
    Ability.IDENTIFY: "os.hostname os.userInfo .networkInterfaces",
    Ability.REQUEST: "req.headers req.query req.body req.cookies request.headers request.query",
    Ability.DELETE: ".rmSync .rmdirSync fs.rm .rimraf",
}
_C = {
    Ability.PROCESS: "system( popen _popen execl execlp execle execv execve execvp CreateProcess"
    " CreateProcessA CreateProcessW ShellExecute ShellExecuteA ShellExecuteW WinExec",
    Ability.NETWORK: "curl_easy_init URLDownloadToFile URLDownloadToFileA InternetOpenUrlA",
    Ability.SOCKET: "socket( getaddrinfo gethostbyname inet_addr",
    Ability.EVALUATE: "zend_eval_string zend_eval_stringl PyRun_SimpleString PyRun_String"
    " luaL_dostring rb_eval_string Tcl_Eval eval_pv",
    Ability.DECODE: "EVP_DecodeBlock base64_decode CryptStringToBinaryA",
    Ability.ENVIRONMENT: "getenv environ",
    Ability.IDENTIFY: "gethostname getlogin",
}

CALLS = {
    "Python": {
        Ability.PROCESS: "subprocess.* os.system os.popen os.execv os.execve os.execl os.execlp"
        " os.execvp os.spawnl os.spawnv os.posix_spawn os.startfile pty.spawn .Popen .check_output"
        " .check_call .getoutput .create_subprocess_shell .create_subprocess_exec posix.system",
        Ability.NETWORK: ".urlopen .urlretrieve .build_opener requests.get requests.post"
        " requests.put requests.patch requests.head requests.request requests.Session httpx.get"
        " httpx.post httpx.put httpx.Client httpx.AsyncClient .ClientSession .HTTPConnection"
        " .HTTPSConnection .PoolManager urllib3.request socket.gethostbyname socket.getaddrinfo"
        " smtplib.* ftplib.*",
        Ability.SOCKET: "socket.socket socket.create_connection .open_connection",
        Ability.EVALUATE: "eval exec execfile .FunctionType .runsource .run_cell .runcode"
        " .runctx timeit.timeit timeit.Timer pdb.run profile.run cProfile.run",
        Ability.DECODE: ".b64decode .urlsafe_b64decode .standard_b64decode .b32decode .b85decode"
        " .a85decode .b16decode .decodebytes .a2b_base64 .a2b_hex .unhexlify .fromhex .decompress"
        " codecs.decode .Fernet",
        Ability.ENVIRONMENT: ".environ os.getenv",
        Ability.SECRET: "netrc.netrc keyring.get_password keyring.get_credential .get_credentials",
        Ability.IDENTIFY: ".gethostname getpass.getuser os.getlogin platform.node os.uname",
        Ability.REQUEST: "request.headers request.args request.cookies request.form request.GET"
        " request.POST request.META",
        Ability.DELETE: ".rmtree",
    },
    "JavaScript": _JAVASCRIPT,
    "TypeScript": _JAVASCRIPT,
    "Go": {
        Ability.PROCESS: "exec.Command exec.CommandContext os.StartProcess syscall.Exec"
        " syscall.ForkExec plugin.Open",
        Ability.NETWORK: "http.Get http.Post http.PostForm http.NewRequest"
        " http.NewRequestWithContext net.LookupTXT net.LookupHost",
        Ability.SOCKET: "net.Dial net.DialTimeout tls.Dial",
        Ability.DECODE: ".DecodeString base64.NewDecoder",
        Ability.ENVIRONMENT: "os.Environ os.Getenv os.LookupEnv",
        Ability.IDENTIFY: "os.Hostname user.Current",
        Ability.REQUEST: "Header.Get .FormValue",
        Ability.DELETE: "os.RemoveAll",
    },
    "Rust": {
        Ability.PROCESS: "Command.new libc.system libc.execve",
        Ability.NETWORK: "reqwest.* ureq.* minreq.* attohttpc.* Easy.new",
        Ability.SOCKET: "TcpStream.connect UdpSocket.bind",
        Ability.DECODE: "base64.decode STANDARD.decode BASE64_STANDARD.decode hex.decode",
        Ability.ENVIRONMENT: "env.var env.vars env.var_os env.vars_os",
        Ability.IDENTIFY: "whoami.* hostname.get",
        Ability.DELETE: ".remove_dir_all",
    },
    "Java": {
        Ability.PROCESS: ".ProcessBuilder .exec(",
        Ability.NETWORK: ".openConnection .openStream HttpClient.* HttpRequest.newBuilder"
        " OkHttpClient",
        Ability.SOCKET: ".Socket(",
        Ability.EVALUATE: ".defineClass .defineHiddenClass .eval( GroovyShell",
        Ability.DECODE: ".getDecoder .getMimeDecoder .decodeBase64 .parseBase64Binary .parseHex",
        Ability.ENVIRONMENT: "System.getenv",
        Ability.IDENTIFY: ".getLocalHost",
        Ability.REQUEST: ".getHeader .getParameter",
    },
    "C": _C,
    "C++": _C,
    "C#": {
        Ability.PROCESS: "Process.Start .ProcessStartInfo",
        Ability.NETWORK: ".WebClient .HttpClient WebRequest.Create .DownloadString .DownloadFile"
        " .DownloadData",
        Ability.SOCKET: ".TcpClient",
        Ability.EVALUATE: "Assembly.Load CSharpScript.* .AddScript",
        Ability.DECODE: ".FromBase64String .FromHexString .CreateDecryptor",
        Ability.ENVIRONMENT: ".GetEnvironmentVariable .GetEnvironmentVariables",
        Ability.IDENTIFY: "Environment.MachineName Environment.UserName",
        Ability.REQUEST: "Request.Headers Request.Query Request.Form Request.Cookies",
    },
    "Ruby": {
        Ability.PROCESS: "system exec spawn sh IO.popen Open3.* Process.spawn",
        Ability.NETWORK: "Net.HTTP URI.open Faraday.* HTTParty.* RestClient.*",
        Ability.SOCKET: "TCPSocket.*",
        Ability.EVALUATE: "eval binding.eval .instance_eval .class_eval .module_eval .eval",
        Ability.DECODE: ".decode64 .urlsafe_decode64 .strict_decode64 Inflate.inflate .unpack1",
        Ability.ENVIRONMENT: "ENV",
        Ability.IDENTIFY: "Socket.gethostname Etc.getlogin",
        Ability.REQUEST: "cookies request.headers request.params",
        Ability.DELETE: ".rm_rf",
    },
    "PHP": {
        Ability.PROCESS: "system( exec( shell_exec passthru popen proc_open pcntl_exec",
        Ability.NETWORK: "curl_init curl_exec wp_remote_get wp_remote_post",
        Ability.SOCKET: "fsockopen stream_socket_client",
        Ability.EVALUATE: "eval create_function",
        Ability.DECODE: "base64_decode gzinflate gzuncompress gzdecode str_rot13 hex2bin"
        " convert_uudecode openssl_decrypt",
        Ability.ENVIRONMENT: "getenv $_env",
        Ability.IDENTIFY: "php_uname gethostname",
        Ability.REQUEST: "$_get $_post $_request $_cookie getallheaders",
    },
    OTHER: {
        Ability.PROCESS: "ProcessBuilder Runtime.getRuntime os.execute io.popen NSTask Process.run"
        " Process.start System.cmd execute_process run_command add_custom_command m4_esyscmd"
        " child_process subprocess os.system system exec execute( .execute( commandLine sh qx",
        Ability.NETWORK: "URLSession openConnection openStream LWP IO.Socket urlopen urlretrieve"
        " fetch( https.get https.request HttpGet .toURL URL( .URL( DownloadString DownloadFile"
        " Invoke-WebRequest Invoke-RestMethod iwr irm bitsadmin urlcache Start-BitsTransfer"
        " httpc.request http.request",
        Ability.EVALUATE: "eval loadstring GroovyShell Eval.me evaluate( iex Invoke-Expression"
        " ScriptBlock.Create source( apply.from eval_string"
        " NewScriptBlock InvokeScript",
        Ability.DECODE: "decodeBase64 Base64.getDecoder decode_base64 base64Encoded b64decode atob"
        " fromCharCode FromBase64String",
    },
}

# The rest are the last part of a name, in lower case and without underscores, in any language.
GLOBALS = words("window globalThis global self builtins __builtins__ Kernel std globals")
"""`window.eval` is `eval`."""
IMPORT_ALL_NAMES = ("Python", "JavaScript", "TypeScript")
"""In these, a file can use another's names only by importing them."""
IMPORTS = words(
    "require requirerelative import importmodule load include includeonce requireonce runpath"
    " importscripts sourcefileloader sourcelessfileloader specfromfilelocation loadsource"
    " urlclassloader getbuiltinmodule"
)
OPENS = words(
    "open fopen openfile create readfile readfilesync readtext readbytes readtostring"
    " readalltext readallbytes readstring filegetcontents createreadstream createwritestream"
    " fileoutputstream includestr includebytes read"
)
WRITES = words(
    "write writetext writebytes writefile writefilesync writeall writeallbytes writealltext"
    " writestring appendfile appendfilesync fwrite fileputcontents copy copyfileobj copyto pipe"
    " pipeline transferto binwrite"
)
DOWNLOADS = words("urlretrieve downloadfile urldownloadtofile urldownloadtofilea copy")
SENDS = words(
    "connect open request send sendall sendto write writeall end post put get body json form"
    " header setheader addheader setrequestheader setrequestproperty uri url sendmail call"
    " getasync getstringasync postasync uploadstring sendstring curlsetopt curleasysetopt"
)
"""On a connection or a client, these use the network."""
FETCHES = ("get", "fetch", "download", "request", "post", "open", "read", "retrieve", "send")
"""An unknown function with one of these in its name is taken to fetch the address it is given."""
DESCRIBES = words("setuptools.setup distutils.core.setup")
"""These only record the addresses that they are given. The manifest's rules judge its sources."""
INVOKES = ("invoke", "call", "newinstance")
"""A method with one of these in its name runs what its object stands for."""
COMMANDS = words("run runcommand runcmd exec execute sh shell system spawn call cmd bash")
"""An unknown function of such a name is taken to run the command it is given."""
SAME = words(
    "str string tostring tos decode encode strip trim chomp tostringlossy asstr asref unwrap"
    " expect expanduser abspath realpath normalize fspath dedent split from into toowned clone"
    " bind promisify partial uri url create parse lower tolowercase cstr file"
    " freeze bytes list tuple which lookpath"
)
"""These give back what they are given, as far as it matters here."""
JOINS_PATH = words("join resolve path joinpath withname combine")
DIGESTS = words("len length size bool int sha1 sha256 sha512 md5 hexdigest digest sign hmac exists")
"""Nothing of what these are given can be had from their result."""
HOMES = words("home homedir userhomedir gethomedir")
WHOLE = words("items values copy toh tohash tojson toa toobject map each entries inspect tostring")
"""On the environment, these give all of it."""
KEYS = words("privatekey secretkey mnemonic seedphrase")
"""A variable of such a name holds a key that is never meant to leave the machine."""
FEEDS = words("communicate write end pipe")
"""On a process, these give it its input."""
RUN_TEXT = words("setTimeout setInterval Worker assert")
"""These run text too, but are nearly always given something else."""
RUN_DATA = (
    "pickle.loads", "dill.loads", "marshal.loads", "Domain.Load", "ERB.new", "repl.start",
    "worker_threads.Worker", ".unsafe_load", ".system",
    "WebAssembly.instantiate", "WebAssembly.instantiateStreaming",
)  # fmt: skip
"""The ends of names that run data. It counts if that is a stranger's, or written out as a blob."""
WITH_SHELL = ("system", "popen", "exec", "execSync", "getoutput", "passthru", "_shell")
"""The ends of the names that hand their command to a shell."""
RUNS_LOADED = words("execmodule loadmodule loadclass interact")
"""These run code that something else has read."""
LOOKS_UP = words("method dlsym getprocaddress reflectionfunction")
"""These give the function of a name."""
RUNS = ("run", "exec", "shell", "spawn", "system")
LOADS_FILE = r"load|dll|dlopen|import|chmod|start|run|exec|fork"
"""An unknown function with such a name is taken to run a command, or a file of code."""
BY_NAME = {("send", "Ruby"), ("publicsend", "Ruby"), ("calluserfunc", "PHP"), ("arraymap", "PHP")}
"""These call the function that their first argument names."""
FILLS = words("sprintf snprintf strcpy strncpy strcat strncat recv read fread fgets")
"""These put their result into an argument."""
DESTINATIONS = words("url uri host hostname baseurl baseuri endpoint address server")
"""The keywords that say where a request goes."""
SELVES = words("self this cls $this")
