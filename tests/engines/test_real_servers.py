"""Against real MediaWiki and searx servers on loopback, where Debian's packages are installed."""

import json
import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote_plus
from uuid import uuid4

import httpx2
import pytest
from engines.stand_in import free_port, wait_until_listening
from engines.support import BEST, QUERY, client_for
from samples import DOCUMENTS

MEDIAWIKI = Path("/usr/share/mediawiki")
SEARX_EXAMPLE = Path("/usr/share/doc/searx/examples/settings.yml")


@contextmanager
def running(command, port, log, **environment):
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, env=os.environ | environment)
    try:
        wait_until_listening(port, 60)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


@pytest.mark.skipif(not MEDIAWIKI.is_dir(), reason="apt-get install mediawiki php-cli php-sqlite3")
def test_mediawiki(tmp_path):
    port, settings = free_port(), {"MW_CONFIG_FILE": str(tmp_path / "LocalSettings.php")}

    def maintain(script, *arguments):
        command = ["php", MEDIAWIKI / "maintenance" / script, *arguments]
        subprocess.run(command, check=True, capture_output=True, env=os.environ | settings)

    maintain(
        "install.php", "--dbtype=sqlite", f"--dbpath={tmp_path}", f"--confpath={tmp_path}", "--scriptpath=",
        f"--server=http://127.0.0.1:{port}", f"--pass={uuid4().hex}", "Test", "Admin",
    )  # fmt: skip
    pages = [tmp_path / f"{entry['title']}.txt" for entry in DOCUMENTS[:3]]
    for page, entry in zip(pages, DOCUMENTS, strict=False):
        page.write_text(entry["text"])
    maintain("importTextFiles.php", *pages)
    maintain("rebuildtextindex.php")

    command = ["php", "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{port}", "-t", MEDIAWIKI]
    with running(command, port, tmp_path / "log", **settings) as url:
        answer = client_for(f"mediawiki:{url}", {"timeout": 120}).search(QUERY)
        best = answer.results[0]
        assert (best.title, best.text, answer.warnings) == (BEST, DOCUMENTS[0]["text"], [])
        received = re.findall(r"srsearch=([^&]*)", (tmp_path / "log").read_text())
        assert sorted(map(unquote_plus, received)) == sorted(answer.sent)
        assert (
            "upset the liver" in httpx2.get(best.url, follow_redirects=True, timeout=60, trust_env=False).text
        )
        # The reason for splitting: the built-in search has no OR.
        assert not client_for(f"mediawiki:{url}/api.php", {"packing": "or"}).search(QUERY).results


@pytest.mark.skipif(
    not (shutil.which("searx-run") and SEARX_EXAMPLE.exists()), reason="apt-get install searx"
)
def test_searx(tmp_path, engine):
    yaml = pytest.importorskip("yaml")
    port, settings = free_port(), yaml.safe_load(SEARX_EXAMPLE.read_text())
    settings["server"] |= {"port": port, "secret_key": uuid4().hex}
    settings["outgoing"]["request_timeout"] = 30
    # Its only upstream engine is the stand-in.
    settings["engines"] = [
        {
            "name": "notes",
            "shortcut": "n",
            "engine": "json_engine",
            "enable_http": True,
            "search_url": engine.url + "/search?format=json&pageno=1&q={query}",
            "results_query": "results",
            "url_query": "url",
            "title_query": "title",
            "content_query": "content",
        }
    ]
    (tmp_path / "settings.yml").write_text(json.dumps(settings))
    with running(
        ["searx-run"], port, tmp_path / "log", SEARX_SETTINGS_PATH=str(tmp_path / "settings.yml")
    ) as url:
        client = client_for(f"searxng:{url}", {"timeout": 60})
        answer = client.search(QUERY)
        assert (answer.results[0].title, answer.warnings) == (BEST, [])
        assert sorted(engine.searches) == sorted(answer.sent)
        engine.requests.clear()
        client_for(f"searxng:{url}/search", method="none").search("!!g !n :fr <3 metformin")
        assert engine.searches == ["g n fr 3 metformin"]
