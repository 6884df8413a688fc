"""A git remote's address, and the web pages of its commits and files."""

import os
import re
from dataclasses import dataclass
from urllib.parse import quote

from warnbudget.support.lazy_regex import lazy_regex

GITHUB, GITLAB = "GitHub", "GitLab"
# Only the host, the port and the path are taken: the rest of a remote's address may hold a token.
_ADDRESS = lazy_regex(
    r"(?:(?P<scheme>[a-z+]+)://)?(?:[^/]*@)?(?P<host>[\w.-]{2,})(?(scheme)(?P<port>:\d+)?/|:/?)"
    r"(?P<path>(?:[\w.~-]+/)+[\w.~-]+?)(?:\.git)?/?(?:[?#].*)?",
    re.A,
)
# ssh.github.com, or an alias from ~/.ssh/config such as github.com-work.
_PUBLIC_HOST = lazy_regex(r"(?:\w+\.)?(git(?:hub|lab))\.com(?:-\w+)?|(git(?:hub|lab))-\w+")
# In a CI job these name the server, which tells what a self-hosted one is.
_SERVER_VARIABLES = {GITHUB: "GITHUB_SERVER_URL", GITLAB: "CI_SERVER_URL"}


@dataclass(frozen=True)
class Remote:
    # Such as ROCm/composable_kernel.
    project: str
    url: str
    # None for a server that is not known to be either.
    service: str | None

    def of_commit(self, commit: str) -> str | None:
        return self._page("commit", commit)

    def of_file(self, commit: str, path: str) -> str | None:
        """On both services, `#L12` after this is line 12."""
        return self._page("blob", f"{commit}/{quote(path, errors='replace')}")

    def _page(self, kind: str, name: str) -> str | None:
        project = f"{self.url}/-" if self.service == GITLAB else self.url
        return f"{project}/{kind}/{name}" if self.service else None


def parse_remote(address: str) -> Remote | None:
    found = _ADDRESS.fullmatch(address)
    if not found:
        return None
    host, is_web = found["host"].lower(), found["scheme"] in ("http", "https")
    if public := _PUBLIC_HOST.fullmatch(host):
        host = f"{public[1] or public[2]}.com"
    server = f"{found['scheme']}://{host}{found['port'] or ''}" if is_web else f"https://{host}"
    services = (
        service
        for service, variable in _SERVER_VARIABLES.items()
        if service.lower() in host or host in re.split("[/:]", os.environ.get(variable, ""))
    )
    return Remote(found["path"], f"{server}/{found['path']}", next(services, None))
