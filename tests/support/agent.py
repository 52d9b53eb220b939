"""A scripted command agent. Run as: agent.py FOLDER, where FOLDER holds script.json.

The script maps a key to a step. The most specific key wins: "review/design/2" (task, role, round),
"review/design", "review/2", "fix/#3" (task, findings), "fix". A list of steps is used up call by
call, and its last one repeats. A step may have:

    reply     text, or JSON to print        sleep   seconds       exit   code
    replace   [[path, old, new], ...]       write   {path: text or None}
    until     a file in FOLDER to wait for  stderr  text          shell  a command to run

With no step, a review approves, a judge agrees, a ruling withdraws and a skeptic confirms.
"""

import fcntl
import json
import os
import subprocess
import sys
import time


def default_reply(task, numbers):
    return {
        "review": {"verdict": "approved", "findings": []},
        "judge": {"decisions": [{"n": n, "decision": "agree", "reason": "right"} for n in numbers]},
        "rule": {"rulings": [{"n": n, "ruling": "withdraw", "reason": "true"} for n in numbers]},
        "verify": {"verdict": "confirmed", "reason": "traced"},
    }.get(task, "Done.")


def main(folder):
    names = ("TASK", "ROLE", "ROUND", "FINDINGS")
    task, role, number, findings = (os.environ[f"REVIEWTUI_{name}"] for name in names)
    with open(f"{folder}/script.json") as file:
        script = json.load(file)
    keys = (f"{task}/{role}/{number}", f"{task}/#{findings}/{number}", f"{task}/#{findings}")
    key = next((k for k in (*keys, f"{task}/{role}", f"{task}/{number}", task) if k in script), "")
    call = {"task": task, "role": role, "round": int(number), "findings": findings, "key": key}
    call |= {"cwd": os.getcwd(), "pid": os.getpid(), "at": time.time(), "prompt": sys.stdin.read()}
    with open(f"{folder}/calls.jsonl", "a+") as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        log.seek(0)
        used = sum(json.loads(line)["key"] == key for line in log)
        log.write(json.dumps(call) + "\n")
    steps = script.get(key, {})
    step = steps[min(used, len(steps) - 1)] if isinstance(steps, list) else steps
    print(step.get("stderr", ""), file=sys.stderr, flush=True)
    time.sleep(step.get("sleep", 0))
    while "until" in step and not os.path.exists(f"{folder}/{step['until']}"):
        time.sleep(0.02)
    edit(step)
    numbers = [int(n) for n in findings.split(",") if n]
    reply = step.get("reply", default_reply(task, numbers))
    print(reply if isinstance(reply, str) else json.dumps(reply))
    sys.exit(step.get("exit", 0))


def edit(step):
    for path, old, new in step.get("replace", []):
        with open(path, "rb") as file:
            data = file.read()
        with open(path, "wb") as file:
            file.write(data.replace(old.encode(), new.encode(), 1))
    for path, text in step.get("write", {}).items():
        if text is None:
            os.unlink(path)
            continue
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        with open(path, "wb") as file:
            file.write(text.encode())
    if "shell" in step:
        subprocess.run(step["shell"], shell=True, check=True)


if __name__ == "__main__":
    main(sys.argv[1])
