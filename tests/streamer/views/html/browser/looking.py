"""What the browser tests look at and do."""

ETCD = "ClusterOperator/etcd"


def row(page, name):
    return page.locator(f'#rows .row[data-id="{name}"]')


def lanes(page):
    """The objects' lanes that are drawn, from the top."""
    ids = page.locator("#rows .row").evaluate_all("rows => rows.map(row => row.dataset.id)")
    return [each for each in ids if "/" in each and " " not in each]


def entries(page):
    """The changes and Events in the panel."""
    return page.locator("#inspector .entry .said").all_text_contents()


def top(locator):
    """On the screen. The page must be still, as a row that is drawn anew has no box for a moment."""
    return locator.evaluate("node => node.getBoundingClientRect().top")


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def click(locator):
    """Where it is. Playwright's own click may scroll first."""
    locator.page.mouse.click(*middle(locator))


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()


def select_text(locator):
    locator.evaluate("node => getSelection().selectAllChildren(node)")
    return selected_text(locator.page)


def selected_text(page):
    return page.evaluate("getSelection().toString()")
