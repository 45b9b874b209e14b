"""Which of an engine's URLs may become a link."""

import re
from urllib.parse import urlsplit

_WEB_URL = re.compile(r"https?://[^\x00-\x20\x7f/\\][^\x00-\x1f\x7f]*", re.IGNORECASE)


def web_link(url: str) -> str | None:
    try:
        return url if _WEB_URL.fullmatch(url) and urlsplit(url).hostname else None
    except ValueError:
        return None
