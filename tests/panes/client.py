"""Stands in for a client in a pane. Run as: client.py SCREEN_FILE KEYS_FILE

It draws the screen, with what has been typed in its prompt, and logs every key. If there is a
file SCREEN_FILE.next, that screen takes over at the first key, as a dialog may.
"""

import os
import re
import sys
import tty

screen, keys = sys.argv[1:]
tty.setraw(0)
typed = ""
while True:
    with open(f"{screen}.next" if typed and os.path.exists(f"{screen}.next") else screen) as file:
        text = file.read()
    if typed:
        text = re.sub(r"(?m)(?<=─\n[›❯]).*", f" {typed}", text)
    os.write(1, ("\x1b[2J\x1b[H" + text.replace("\n", "\r\n")).encode())
    if not (data := os.read(0, 1000).decode()):
        break
    typed += data
    with open(keys, "a", newline="") as log:
        log.write(data)
