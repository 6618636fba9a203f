"""The names through which code in each language reaches outside itself.

    subprocess      this name, in code
    os.system       these names, joined by `.`, `::` or `->`, or imported one from the other
    eval(           a call of this plain name
    .execSync(      a call of this name, plain or as a method
    'net/http'      this module, in an import or as the only argument of a call

`OTHER` stands for every language without a grammar here, and for code inside other files.
"""

from stylo_audit.content.mark import Trait

OTHER = "other"

_JAVASCRIPT = {
    Trait.PROCESS: "'child_process' 'node:child_process' 'execa' 'shelljs' 'cross-spawn' .execSync("
    " .spawnSync( .execFileSync( .execFile( Deno.Command Deno.run Bun.spawn 'WScript.Shell'",
    Trait.NETWORK: "fetch( .XMLHttpRequest( .WebSocket( .sendBeacon( axios 'axios' 'node-fetch'"
    " 'request' 'got' 'node:http' 'node:https' 'node:net' 'node:dgram' 'node:dns' 'dgram' 'dns'"
    " http.get http.request https.get https.request net.connect net.Socket net.createConnection"
    " window.fetch globalThis.fetch",
    Trait.EVALUATE: "eval Function( Function.constructor window.eval global.eval globalThis.eval"
    " .runInThisContext( .runInNewContext( .runInContext( vm.Script ._compile( .compileFunction(",
    Trait.LOAD: ".createRequire( process.dlopen .importScripts( WebAssembly.instantiate",
    Trait.DECODE: ".atob( .fromCharCode( .createDecipher( .createDecipheriv("
    " .inflateSync( .gunzipSync( .brotliDecompressSync( unescape(",
    Trait.SECRET: "document.cookie",
    Trait.IDENTIFY: "os.hostname os.userInfo .networkInterfaces(",
    Trait.REQUEST: "req.headers req.query req.body req.cookies request.headers request.query",
    Trait.STEALTH: "windowsHide detached",
    Trait.PERMIT: ".chmodSync( .chmod(",
}
_C = {
    Trait.PROCESS: "system( std.system popen( _popen( execl( execlp( execv( execve( execvp("
    " posix_spawn( CreateProcess( CreateProcessA( CreateProcessW( ShellExecute( ShellExecuteA("
    " ShellExecuteW( WinExec(",
    Trait.NETWORK: "socket( getaddrinfo( gethostbyname( inet_addr( curl_easy_perform("
    " URLDownloadToFile( URLDownloadToFileA( InternetOpenUrlA( WinHttpOpen(",
    Trait.EVALUATE: "zend_eval_string( zend_eval_stringl( PyRun_SimpleString( PyRun_String("
    " luaL_dostring( rb_eval_string( Tcl_Eval( eval_pv( PROT_EXEC PAGE_EXECUTE_READWRITE",
    Trait.LOAD: "dlopen( dlsym( LoadLibrary( LoadLibraryA( LoadLibraryW( GetProcAddress(",
    Trait.DECODE: "EVP_DecodeBlock( base64_decode( CryptStringToBinaryA(",
    Trait.IDENTIFY: "gethostname( getlogin(",
    Trait.STEALTH: "CREATE_NO_WINDOW SW_HIDE setsid(",
    Trait.PERMIT: "setuid( setreuid( commit_creds(",
}

CALLS = {
    "Python": {
        Trait.PROCESS: "subprocess 'subprocess' os.system os.popen os.execv os.execve os.execl"
        " os.execvp os.spawnl os.spawnv os.posix_spawn os.startfile pty.spawn .Popen("
        " .check_output( .create_subprocess_shell( .create_subprocess_exec( system(",
        Trait.NETWORK: ".urlopen( .urlretrieve( urllib.request 'urllib.request' requests.get"
        " requests.post requests.put requests.request requests.Session 'requests' httpx.get"
        " httpx.post httpx.Client .ClientSession( .HTTPConnection( .HTTPSConnection( .PoolManager("
        " socket.socket socket.create_connection socket.gethostbyname 'socket' smtplib ftplib",
        Trait.EVALUATE: "eval( exec( execfile( builtins.exec builtins.eval marshal.loads"
        " .FunctionType( runpy.run_path",
        Trait.LOAD: ".__import__( .import_module( .exec_module( .CDLL( .LoadLibrary( pickle.loads",
        Trait.DECODE: ".b64decode( .urlsafe_b64decode( .b32decode( .b85decode( .a85decode("
        " .b16decode( .decodebytes( .a2b_base64( .unhexlify( .fromhex( .decompress( codecs.decode"
        " .Fernet( 'base64' 'zlib'",
        Trait.IDENTIFY: ".gethostname( getpass.getuser os.getlogin platform.node",
        Trait.REQUEST: "request.headers request.args request.cookies request.form request.GET"
        " request.POST request.META",
        Trait.STEALTH: "CREATE_NO_WINDOW DETACHED_PROCESS start_new_session",
        Trait.PERMIT: ".chmod(",
    },
    "JavaScript": _JAVASCRIPT,
    "TypeScript": _JAVASCRIPT,
    "Go": {
        Trait.PROCESS: "'os/exec' exec.Command exec.CommandContext os.StartProcess syscall.Exec"
        " syscall.ForkExec",
        Trait.NETWORK: "http.Get http.Post http.PostForm http.NewRequest http.NewRequestWithContext"
        " net.Dial net.DialTimeout tls.Dial net.LookupTXT net.LookupHost",
        Trait.EVALUATE: "PROT_EXEC",
        Trait.LOAD: "plugin.Open .NewLazyDLL( .LoadDLL(",
        Trait.DECODE: ".DecodeString( base64.NewDecoder",
        Trait.IDENTIFY: "os.Hostname user.Current",
        Trait.REQUEST: "Header.Get .FormValue(",
        Trait.STEALTH: "HideWindow Setsid",
        Trait.PERMIT: ".Chmod(",
    },
    "Rust": {
        Trait.PROCESS: "process.Command Command.new libc.system libc.execve",
        Trait.NETWORK: "reqwest ureq minreq attohttpc TcpStream.connect UdpSocket.bind Easy.new",
        Trait.EVALUATE: "PROT_EXEC",
        Trait.LOAD: "libloading dlopen(",
        Trait.DECODE: "base64.decode STANDARD.decode BASE64_STANDARD.decode hex.decode",
        Trait.IDENTIFY: "whoami hostname.get",
        Trait.STEALTH: ".creation_flags(",
        Trait.PERMIT: ".set_permissions(",
    },
    "Java": {
        Trait.PROCESS: "ProcessBuilder .exec(",
        Trait.NETWORK: ".openConnection( .openStream( HttpClient HttpRequest.newBuilder Socket("
        " OkHttpClient",
        Trait.EVALUATE: ".defineClass( ScriptEngineManager GroovyShell .eval(",
        Trait.LOAD: "URLClassLoader Class.forName System.load System.loadLibrary",
        Trait.DECODE: "Base64.getDecoder .decodeBase64( .parseBase64Binary( .parseHex(",
        Trait.IDENTIFY: ".getLocalHost(",
        Trait.REQUEST: ".getHeader( .getParameter(",
        Trait.PERMIT: ".setExecutable(",
    },
    "C": _C,
    "C++": _C,
    "C#": {
        Trait.PROCESS: "Process.Start ProcessStartInfo",
        Trait.NETWORK: "WebClient HttpClient WebRequest.Create TcpClient .DownloadString("
        " .DownloadFile( .DownloadData(",
        Trait.EVALUATE: "Assembly.Load CSharpScript .GetDelegateForFunctionPointer( .AddScript(",
        Trait.LOAD: "Assembly.LoadFrom Assembly.LoadFile DllImport",
        Trait.DECODE: ".FromBase64String( .FromHexString( .CreateDecryptor(",
        Trait.IDENTIFY: "Environment.MachineName Environment.UserName",
        Trait.REQUEST: "Request.Headers Request.Query Request.Form Request.Cookies",
        Trait.STEALTH: "CreateNoWindow ProcessWindowStyle.Hidden",
    },
    "Ruby": {
        Trait.PROCESS: "system exec( spawn( IO.popen Open3 Process.spawn Kernel.system",
        Trait.NETWORK: "Net.HTTP URI.open 'open-uri' TCPSocket Faraday HTTParty RestClient",
        Trait.EVALUATE: "eval Kernel.eval .instance_eval( .class_eval( Marshal.load",
        Trait.LOAD: "Fiddle",
        Trait.DECODE: ".decode64( .urlsafe_decode64( .strict_decode64( Zlib.Inflate .unpack1(",
        Trait.IDENTIFY: "Socket.gethostname Etc.getlogin",
        Trait.REQUEST: "cookies request.headers request.params",
        Trait.STEALTH: "Process.detach Process.daemon",
        Trait.PERMIT: ".chmod(",
    },
    "PHP": {
        Trait.PROCESS: "system( exec( shell_exec( passthru( popen( proc_open( pcntl_exec(",
        Trait.NETWORK: "curl_init( curl_exec( fsockopen( stream_socket_client( wp_remote_get("
        " wp_remote_post( stream_context_create(",
        Trait.EVALUATE: "eval( create_function(",
        Trait.LOAD: "unserialize( dl(",
        Trait.DECODE: "base64_decode( gzinflate( gzuncompress( gzdecode( str_rot13( hex2bin("
        " convert_uudecode( openssl_decrypt(",
        Trait.IDENTIFY: "php_uname( gethostname(",
        Trait.REQUEST: "$_GET $_POST $_REQUEST $_COOKIE getallheaders(",
        Trait.PERMIT: "chmod(",
    },
    OTHER: {
        Trait.PROCESS: "ProcessBuilder Runtime.getRuntime os.execute io.popen NSTask Process.run"
        " Process.start System.cmd execute_process( run_command( 'child_process' .execSync("
        " subprocess os.system system(",
        Trait.NETWORK: "URLSession .openConnection( .openStream( LWP.UserAgent IO.Socket .urlopen("
        " .urlretrieve( fetch( https.get https.request requests.get requests.post socket.socket"
        " .HttpGet(",
        Trait.EVALUATE: "eval( exec( loadstring( GroovyShell Eval.me",
        Trait.LOAD: ".__import__( URLClassLoader",
        Trait.DECODE: ".decodeBase64( Base64.getDecoder decode_base64( base64Encoded .b64decode("
        " .atob( .fromCharCode( .FromBase64String(",
    },
}
