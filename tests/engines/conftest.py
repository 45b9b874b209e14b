from engines.support import engine  # noqa: F401
