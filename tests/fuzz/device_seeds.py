"""The GPUs that come with Heddle, and the same without their timing."""

import json

from support import ROOT


def seeds():
    for path in sorted((ROOT / "data/devices").glob("*.json")):
        device = json.loads(path.read_text())
        yield json.dumps(device, separators=(",", ":")).encode()
        device.pop("timing", None)
        yield json.dumps(device).encode("utf-8-sig")
