"""sottovoce wordnet"""

import sys

from sottovoce.language.wordnet import download_wordnet, find_wordnet, load_wordnet


def wordnet() -> None:
    """Find WordNet on this machine, or download it (11 MB)."""
    folder = find_wordnet()
    if folder is None:
        print("Downloading WordNet from NLTK's data collection.", file=sys.stderr)
        folder = download_wordnet()
    load_wordnet()
    print(f"WordNet is ready, from {folder}.", file=sys.stderr)
