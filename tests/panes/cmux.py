"""Stands in for cmux's command line, as its documentation gives it. Run as: cmux.py FOLDER ARG...

FOLDER/cmux.json holds `directory`, `surfaces` ({id: {process, screen, directory}}) and `unknown`,
the commands that this build lacks. Each call is logged in FOLDER/cmux.log.
"""

import json
import re
import sys

WORKSPACE = "6B1E0000-0000-4000-8000-000000000001"
VALUED = "--workspace --surface --id-format --title --body --label --focus --command"
# How many plain arguments each command takes.
COMMANDS = {"workspace list": 0, "list-panels": 0, "top": 0, "read-screen": 0, "send": 1}
COMMANDS |= {"send-key": 1, "new-split": 1, "notify": 0, "set-status": 2, "set-progress": 1}
COMMANDS |= {"clear-progress": 0, "workspace status set": 2, "workspace progress set": 1}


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
    command, words, options = parse(arguments)
    with open(f"{folder}/cmux.json") as file:
        state = json.load(file)
    if command in state["unknown"]:
        sys.exit(f"unknown command {command}")
    with open(f"{folder}/cmux.log", "a") as log:
        log.write(json.dumps([command, *words, options]) + "\n")
    if command in ("workspace list", "list-panels", "top"):
        assert options["--json"] and options["--id-format"] == "uuids"
        print(json.dumps(listing(command, state)))
    elif command in ("read-screen", "send", "send-key"):
        assert options["--workspace"] == WORKSPACE
        surface = state["surfaces"][options["--surface"]]
        if command == "read-screen":
            print(surface["screen"])
        elif command == "send":
            surface["screen"] = re.sub(r"(?m)(?<=─\n[›❯]).*", f" {words[0]}", surface["screen"])
            with open(f"{folder}/cmux.json", "w") as file:
                json.dump(state, file)


if __name__ == "__main__":
    main(*sys.argv[1:])
