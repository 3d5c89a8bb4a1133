"""The learned jury's model: evidence from members' tracks, a network that weighs it, and segments from its output."""
