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
    "ghcr.io": "ghcr.io",
    "storage.googleapis.com": "storage.googleapis.com",
    "s3.amazonaws.com": "s3.amazonaws.com",
}
"""Here the first part of the path says who is behind an address."""

NEVER_NEW = words(
    """
    localhost example.com example.org example.net www.example.com www.example.org
    www.w3.org www.apache.org www.gnu.org opensource.org creativecommons.org json-schema.org
    schemas.microsoft.com schemas.android.com maven.apache.org java.sun.com www.apple.com
    tools.ietf.org datatracker.ietf.org www.rfc-editor.org en.wikipedia.org doi.org arxiv.org
    developer.mozilla.org docs.python.org www.python.org docs.github.com stackoverflow.com
    pypi.org pypi.python.org upload.pypi.org test.pypi.org files.pythonhosted.org bootstrap.pypa.io
    registry.npmjs.org registry.yarnpkg.com nodejs.org crates.io static.crates.io index.crates.io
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
    """
)
"""Reserved names, standards, and the registries and installers that a whole ecosystem uses."""
