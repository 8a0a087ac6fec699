from tests.support.processes import wait_until


def until(page, expression):
    """Waits for an expression to be true. Playwright's own way needs eval, which a strict CSP refuses."""
    return wait_until(lambda: page.evaluate(expression), 30)


def flushed(page):
    return page.evaluate("flushes.map(({ text }) => text)")
