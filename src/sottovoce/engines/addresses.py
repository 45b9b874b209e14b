"""The addresses of engines and proxies. They may hold passwords, so no message quotes one."""

import urllib.request

import httpx2

from sottovoce.core.errors import InputError
from sottovoce.core.hosts import is_loopback


def engine_url(text: str, example: str) -> httpx2.URL:
    url = _parse(text, ("http", "https"))
    if url is None:
        raise InputError(f"The engine's address is not an http or https URL. Write it like {example}.")
    if url.query or url.fragment:
        raise InputError(f"The engine's address must end before any ? or #. Write it like {example}.")
    return url


def proxy_for(url: httpx2.URL, chosen: str | None) -> httpx2.URL | None:
    """The user's choice, for any host; or else the system's proxy, for hosts beyond this machine."""
    if chosen is None:
        if is_loopback(url.host) or urllib.request.proxy_bypass(url.netloc.decode()):
            return None
        system = urllib.request.getproxies()
        if not (chosen := system.get(url.scheme) or system.get("all")):
            return None
        chosen = chosen if "://" in chosen else f"http://{chosen}"
    proxy = _parse(chosen, ("http", "https", "socks5", "socks5h"))
    if proxy is None:
        raise InputError(
            "The proxy must be an http, https, socks5 or socks5h URL, such as socks5h://127.0.0.1:9050."
        )
    return proxy


def _parse(text: str, schemes: tuple[str, ...]) -> httpx2.URL | None:
    try:
        url = httpx2.URL(text.strip())
        url.raw_host.decode().encode("idna")
    except (httpx2.InvalidURL, ValueError):
        return None
    # An @ after the host means that a slash in a password has cut the address in the wrong place.
    usable = url.scheme in schemes and url.host and 0 < (url.port or 1) < 65536 and "@" not in url.path
    return url if usable else None
