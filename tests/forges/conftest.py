"""A mock of GitHub's REST API, written from its published description."""

import json
import time
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.robustness.servers import serving


@pytest.fixture
def forge(monkeypatch, tmp_path):
    """Serves `paths`, and pages those that are lists. Waits are only noted.

    The `troubles` come first, one for each request: None, "drop", or a status, headers and message.
    """
    state = SimpleNamespace(paths={}, troubles=[], tokens=[], waits=[], link=None)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.tokens.append(self.headers["Authorization"])
            trouble = state.troubles.pop(0) if state.troubles else None
            if trouble == "drop":
                return
            status, headers, body = trouble or self.answer()
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def answer(self):
            url = urlsplit(self.path)
            if url.path not in state.paths:
                return 404, {}, {"message": "Not Found"}
            whole = state.paths[url.path]
            if not isinstance(whole, list):
                return 200, {}, whole
            query = {"page": ["1"], "per_page": ["30"]} | parse_qs(url.query)
            page, size = int(query["page"][0]), min(int(query["per_page"][0]), 100)
            headers = {}
            if page * size < len(whole):
                pages = f"{state.link or state.url}{url.path}?per_page={size}&page="
                headers["link"] = f'<{pages}1>; rel="first", <{pages}{page + 1}>; rel="next"'
            return 200, headers, whole[(page - 1) * size : page * size]

        def log_message(self, *_):
            pass

    clock = SimpleNamespace(time=time.time, sleep=state.waits.append)
    monkeypatch.setattr("stylo_audit.forges.client.time", clock)
    monkeypatch.delenv("GH_TOKEN", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    monkeypatch.setenv("STYLO_AUDIT_CACHE", str(tmp_path / "cache"))
    with serving(Handler) as host:
        state.url = f"http://{host}"
        monkeypatch.setenv("GITHUB_API_URL", state.url)
        monkeypatch.setenv("GITHUB_TOKEN", "SEKRET")
        yield state
