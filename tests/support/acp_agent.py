"""An ACP agent that answers each prompt with the next list of steps in FOLDER/script.json."""

import json
import os
import subprocess
import sys
from pathlib import Path

folder = Path(sys.argv[1])
script = json.loads((folder / "script.json").read_text())


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def receive():
    line = sys.stdin.readline() or sys.exit()
    with open(folder / "heard", "a") as log:
        log.write(line)
    return json.loads(line)


def play(steps):
    for step in steps:
        if "say" in step:
            text = step["say"] * step.get("times", 1)
            update = {"sessionUpdate": "agent_message_chunk", "content": {"text": text}}
            send(method="session/update", params={"sessionId": "s", "update": update})
        elif "ask" in step:
            send(id=0, method=step["ask"], params=step["params"])
            receive()
        elif "hang" in step:
            (folder / "child").write_text(str(subprocess.Popen(["sleep", "100"]).pid))
            while True:
                receive()
        elif "die" in step:
            print(step["die"], file=sys.stderr, flush=True)
            os._exit(3)
        else:
            return step
    return {"result": {"stopReason": "end_turn"}}


USUAL = {"protocolVersion": 1, "sessionId": "s", "configOptions": script.get("options", [])}
while True:
    message = receive()
    if message["method"] == "session/prompt":
        send(id=message["id"], **play(script["turns"].pop(0)))
    else:
        send(id=message["id"], **script.get(message["method"], {"result": USUAL}))
