"""From a change to what its author really wrote."""
