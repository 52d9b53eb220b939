"""Stands in for cmux's command line, as its documentation gives it. Run as: cmux.py FOLDER ARG...

FOLDER/cmux.json holds `directory`, `surfaces` ({id: {process, screen, directory}}) and `unknown`,
the commands, flags and reply fields that this build lacks. Calls are logged in FOLDER/cmux.log.
"""

import json
import re
import sys

WORKSPACE = "6B1E0000-0000-4000-8000-000000000001"
VALUED = "--workspace --surface --id-format --title --body --label --focus --command"
VALUED += " --type --placement"
# How many plain arguments each command takes.
COMMANDS = {"workspace list": 0, "list-panels": 0, "top": 0, "read-screen": 0, "send": 1}
COMMANDS |= {"send-key": 1, "new-split": 1, "notify": 0, "set-status": 2, "set-progress": 1}
COMMANDS |= {"clear-progress": 0, "workspace status set": 2, "workspace progress set": 1}
COMMANDS |= {"clear-status": 1, "workspace status clear": 1, "workspace progress clear": 0}
COMMANDS |= {"new-pane": 0}
OPENED = {"new-split": "surface_id", "new-pane": "dock_surface_id"}


def parse(arguments):
    options, words, rest = {}, [], iter(arguments)
    for each in rest:
        if each == "--":
            words += rest
        elif each in VALUED.split():
            options[each] = next(rest)
        elif each in ("--json", "--processes"):
            options[each] = True
        elif each.startswith("-"):
            sys.exit(f"unknown flag {each}")
        else:
            words.append(each)
    for name, count in COMMANDS.items():
        if words[: len(words) - count] == name.split():
            return name, words[len(words) - count :], options
    sys.exit(f"unknown command {words}")


def listing(command, state):
    surfaces = state["surfaces"]
    if command == "workspace list":
        return {"workspaces": [{"id": WORKSPACE, "current_directory": state["directory"]}]}
    if command == "list-panels":
        places = {
            name: each.get("directory", state["directory"]) for name, each in surfaces.items()
        }
        return {
            "surfaces": [
                {"id": name, "requested_working_directory": place, "resume_binding": None}
                for name, place in places.items()
            ]
        }
    running = [
        {"id": name, "processes": [{"name": each["process"], "cmux_surface_id": name}]}
        for name, each in surfaces.items()
    ]
    return {"windows": [{"workspaces": [{"panes": [{"surfaces": running}]}]}]}


def main(folder, *arguments):
    with open(f"{folder}/cmux.json") as file:
        state = json.load(file)
    if "--help" in arguments:
        return print(*(flag for flag in VALUED.split() if flag not in state["unknown"]))
    command, words, options = parse(arguments)
    if unknown := {command, *options}.intersection(state["unknown"]):
        sys.exit(f"unknown command or flag {unknown}")
    with open(f"{folder}/cmux.log", "a") as log:
        log.write(json.dumps([command, *words, options]) + "\n")
    if command in ("workspace list", "list-panels", "top"):
        assert options["--json"] and options["--id-format"] == "uuids"
        print(json.dumps(listing(command, state)))
    elif command == "notify" and options.get("--surface") not in (None, *state["surfaces"]):
        sys.exit("not_found: Surface not found")
    elif command in OPENED:
        named = {} if OPENED[command] in state["unknown"] else {OPENED[command]: command}
        print(json.dumps({"surface_id": None, **named}))
    elif command in ("read-screen", "send", "send-key") and options["--surface"] not in OPENED:
        assert options["--workspace"] == WORKSPACE
        surface = state["surfaces"][options["--surface"]]
        if command == "read-screen":
            print(surface["screen"])
        elif command == "send":
            surface["screen"] = re.sub(r"(?m)(?<=─\n[›❯]).*", f" {words[0]}", surface["screen"])
            with open(f"{folder}/cmux.json", "w") as file:
                json.dump(state, file)
    return None


if __name__ == "__main__":
    main(*sys.argv[1:])
