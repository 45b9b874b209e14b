"""The search page, and SearXNG's JSON API."""
