"""The batched four-seat environment, and the parts that all environments share."""
