"""Scripts that measure the speeds and strengths in the manual, and print them as Markdown."""
