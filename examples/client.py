"""An app that seats the champion over a pipe, as one in any language can."""

import subprocess
import sys

from euchre_evaluation import evaluate

command = [sys.executable, "-m", "euchre_app", "serve", "champion"]  # or: euchre serve champion


def served(view):
    print(view.to_json(), file=server.stdin, flush=True)
    return server.stdout.readline().strip()


with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
    print(evaluate(served, "club", hands=200, timeout=120))
