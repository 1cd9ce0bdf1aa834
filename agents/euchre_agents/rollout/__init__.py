"""The one loop that seats agents and plays tables out, on a CPU or a GPU."""
