"""What every load must know of ledger formats 1 and 2. `old_events` has the rest."""

from typing import Any

Data = dict[str, Any]
RETIRED = frozenset(
    """Raised Refreshed Moved Wished WishEnded Previewed Proved Watching Proposed Written
    Reformatted Unformatted Checked Sealed""".split()  # noqa: SIM905
)


def with_todays_fields(name: str, data: Data) -> Data:
    """For the events that have kept their names."""
    if name == "Started":
        settings = data["settings"]
        if "checkout_id" not in settings:
            linked = settings.pop("linked", False)
            settings["checkout_id"] = settings.pop("git_folder", "" if linked else ".")
    elif name == "RoundOpened" and all(isinstance(x, str) for x in data.get("left_out", [0])):
        pairs = (each.removesuffix(")").rpartition(" (") for each in data["left_out"])
        data["left_out"] = [{"path": path, "why": why} for path, _, why in pairs]
    elif isinstance(data.get("reason"), str):
        data["reason"] = {"kind": "text", "values": [data["reason"]]} if data["reason"] else {}
    return data
