"""The subcommands of `euchre`, each a thin layer over a public Python function.

A command imports what it needs only when it runs, so that `--help` is quick. It prints its result
through `euchre_app.output`, because a plain `print` goes to stderr once the work has begun.
"""
