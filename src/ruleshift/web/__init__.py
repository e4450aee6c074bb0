"""The board in a browser: a server on 127.0.0.1 for one `ruleshift.Playroom`, and its page."""

from ruleshift.web.serving import serve

__all__ = ["serve"]
