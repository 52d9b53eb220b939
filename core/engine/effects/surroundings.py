"""What lies around an agent's copy: the toolchains that it may read, and what it may not."""

import os
from functools import partial

from reviewtui.core.agents.base import Surroundings
from reviewtui.core.disk import cache_folder, is_within
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.runner.reach import Places, Sandbox, reach


def of(checkout: Checkout) -> Surroundings:
    places = Places(checkout.root, os.path.dirname(checkout.home), ignored=())
    return Surroundings(partial(_toolchains, places), (cache_folder(),))


def _toolchains(places: Places) -> list[str]:
    """What a check may read by default, under its real names and through the links to it.

    `[sandbox] read` does not count: what an agent reads goes to its model.
    """
    found = reach(places, Sandbox(), (), os.environ, also=())
    paths = list(found.read)
    for link, target in found.links.items():
        if any(is_within(link, path) for path in found.read):
            continue
        if any(is_within(target, path) for path in found.read):
            paths.append(link)
        else:  # such as a linked home folder, of which only parts are open
            paths += [link + path[len(target) :] for path in found.read if is_within(path, target)]
    return paths
