"""Hosts where anyone can publish under a name, and hosts where nobody can."""

from stylo_audit.languages.language import words

FORGES = {
    "github.com": "github.com",
    "www.github.com": "github.com",
    "raw.githubusercontent.com": "github.com",
    "raw.github.com": "github.com",
    "gist.github.com": "github.com",
    "gist.githubusercontent.com": "github.com",
    "codeload.github.com": "github.com",
    "gitlab.com": "gitlab.com",
    "bitbucket.org": "bitbucket.org",
    "codeberg.org": "codeberg.org",
    "huggingface.co": "huggingface.co",
    "hf.co": "huggingface.co",
    "ghcr.io": "ghcr.io",
    "us-python.pkg.dev": "us-python.pkg.dev",
    "storage.googleapis.com": "storage.googleapis.com",
    "s3.amazonaws.com": "s3.amazonaws.com",
}
"""Here the first part of the path says who is behind an address."""

WELL_KNOWN = words(
    """
    localhost example.com example.org example.net www.example.com www.example.org
    www.w3.org www.apache.org www.gnu.org opensource.org creativecommons.org json-schema.org
    schemas.microsoft.com schemas.android.com maven.apache.org java.sun.com www.apple.com
    tools.ietf.org datatracker.ietf.org www.rfc-editor.org en.wikipedia.org doi.org arxiv.org
    developer.mozilla.org docs.python.org www.python.org docs.github.com stackoverflow.com
    pypi.org pypi.python.org upload.pypi.org test.pypi.org files.pythonhosted.org bootstrap.pypa.io
    registry.npmjs.org registry.npmjs.com
    registry.yarnpkg.com nodejs.org crates.io static.crates.io index.crates.io
    sh.rustup.rs static.rust-lang.org rubygems.org packagist.org repo.packagist.org getcomposer.org
    proxy.golang.org go.dev golang.org repo.maven.apache.org repo1.maven.org plugins.gradle.org
    services.gradle.org api.nuget.org repo.anaconda.com repo.continuum.io download.pytorch.org
    api.github.com uploads.github.com codecov.io uploader.codecov.io coveralls.io scan.coverity.com
    astral.sh get.sdkman.io deb.nodesource.com install.python-poetry.org get.docker.com apt.llvm.org
    download.docker.com get.helm.sh dl.k8s.io dl.google.com deno.land bun.sh get.pnpm.io
    slack.com github.com/googleapis github.com/google github.com/microsoft github.com/azure
    docker.io quay.io mcr.microsoft.com nvcr.io registry.k8s.io public.ecr.aws gcr.io
    packages.microsoft.com developer.download.nvidia.com pypi.anaconda.org conda.anaconda.org
    github.com/astral-sh github.com/psf github.com/pycqa github.com/python github.com/docker
    github.com/codecov github.com/golang github.com/nodejs github.com/conda-forge github.com/ossf
    github.com/actions github.com/github github.com/pypa github.com/rust-lang github.com/pre-commit
    github.com/homebrew github.com/nvm-sh github.com/pyenv github.com/pnpm github.com/denoland
    github.com/oven-sh github.com/golangci github.com/goreleaser github.com/sigstore github.com/helm
    github.com/kubernetes github.com/kubernetes-sigs github.com/hashicorp github.com/aws-actions
    github.com/google-github-actions github.com/gradle github.com/ruby github.com/conda
    github.com/conda-incubator github.com/python-poetry github.com/dtolnay github.com/taiki-e
    github.com/rustwasm github.com/llvm github.com/dotnet github.com/apache github.com/mozilla
    rustwasm.github.io win.rustup.rs get.rvm.io rpm.nodesource.com pyenv.run mise.run pixi.sh
    micro.mamba.pm dot.net dotnet.microsoft.com sdk.cloud.google.com releases.hashicorp.com
    cli.codecov.io cli.github.com community.chocolatey.org chocolatey.org get.scoop.sh nixos.org
    github.com/yarnpkg repo.yarnpkg.com claude.ai opencode.ai cursor.com ollama.com fly.io
    get.volta.sh tailscale.com get.k3s.io get.haskellstack.org get-ghcup.haskell.org
    install.determinate.systems
    taskfile.dev just.systems starship.rs golangci-lint.run get.anchore.io download.swift.org
    testpypi.python.org cmake.org github.com/kitware github.com/ninja-build
    dlcdn.apache.org archive.apache.org downloads.apache.org ftp.gnu.org www.openssl.org ziglang.org
    github.com/swatinem github.com/softprops github.com/peter-evans github.com/step-security
    downloads.python.org releases.llvm.org dlang.org www.nasm.us miktex.org dl.min.io data.iana.org
    github.com/pytest-dev github.com/pylint-dev github.com/mesonbuild github.com/mamba-org
    github.com/readthedocs github.com/scientific-python github.com/travis-ci archive.ubuntu.com
    deb.debian.org
    awscli.amazonaws.com repo.spring.io maven.google.com oss.sonatype.org central.sonatype.com
    """
)
"""Reserved names, standards, and the registries and installers that a whole ecosystem uses."""

SHARED = words(
    """
    discord.com discordapp.com hooks.slack.com api.telegram.org t.me pastebin.com webhook.site
    dropbox.com www.dropbox.com drive.google.com docs.google.com script.google.com bit.ly
    tinyurl.com unpkg.com cdn.jsdelivr.net esm.sh httpbin.org transfer.sh
    """
)
"""Anyone can publish or collect here, so a project's long use of one vouches for nothing."""

REGISTRY_MIRRORS = (
    r"^https://(cdn\.jsdelivr\.net/(npm|pyodide)|unpkg\.com|esm\.sh|cdnjs\.cloudflare\.com)/"
)
"""To import from these is to use a package of the usual registry."""

ENDINGS = words(
    "com net org io co dev app xyz biz top site online cloud club shop store tech space fun pro me"
    " cc tk ml ga cf gq pw ru su cn hk tw jp kr uk de fr nl eu us ca br ws tv icu vip invalid"
)
"""A word with one of these endings is taken for a host wherever it is quoted."""

FILE_SUFFIXES = words(
    "sh py js txt gz xz tgz bz2 zip log out bin exe xml yml yaml tar json html csv md pem tmp dat"
    " phar"
)
"""A word that ends in one of these names a file, not a host."""
