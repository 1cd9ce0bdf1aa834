"""Use the champion from another program, through `euchre serve`.

    python examples/client.py

The server reads a view from each line of its stdin, as JSON, and answers with an action on a line
of its stdout. A program in any language can talk to it in the same way.
"""

import subprocess
import sys

from euchre_env import View
from euchre_evaluation import evaluate

# This is `euchre serve champion`, written so that it does not depend on the PATH.
COMMAND = [sys.executable, "-m", "euchre_app", "serve", "champion"]


def main() -> None:
    server = subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask_server(view: View) -> str:
        print(view.to_json(), file=server.stdin, flush=True)
        return server.stdout.readline().strip()

    with server:
        # The timeout is long because the server compiles its code the first time that it runs.
        print(evaluate(ask_server, "club", hands=200, timeout=120))


if __name__ == "__main__":
    main()
