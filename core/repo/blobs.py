"""Places for bytes that must stay out of the ledger."""

import os

from reviewtui.core.disk import write_private
from reviewtui.core.review.model.patch import Blobs, blob_key


class Unkept:
    """Tells files apart by their hash, and keeps none of them."""

    def put(self, data: bytes) -> str:
        return blob_key(data)

    def get(self, key: str) -> bytes:
        raise KeyError(key)

    def holds(self, key: str) -> bool:
        return False


class InMemory:
    """New bytes stay in memory. The others are read from `under`."""

    def __init__(self, under: Blobs) -> None:
        self._under = under
        self.added: dict[str, bytes] = {}

    def put(self, data: bytes) -> str:
        self.added[key := blob_key(data)] = data
        return key

    def get(self, key: str) -> bytes:
        return self.added[key] if key in self.added else self._under.get(key)

    def holds(self, key: str) -> bool:
        return key in self.added or self._under.holds(key)


class TempBlobs:
    """A folder of files that an edit in place may turn out to touch."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def put(self, data: bytes) -> str:
        os.makedirs(self.folder, 0o700, exist_ok=True)
        write_private(os.path.join(self.folder, key := blob_key(data)), data)
        return key

    def get(self, key: str) -> bytes:
        with open(os.path.join(self.folder, key), "rb") as file:
            return file.read()

    def holds(self, key: str) -> bool:
        return os.path.exists(os.path.join(self.folder, key))
