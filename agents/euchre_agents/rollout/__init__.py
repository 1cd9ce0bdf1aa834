"""Playing tables out where they lie, in the host's memory or a GPU's."""
