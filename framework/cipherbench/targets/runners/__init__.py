"""The runners, which start an image on this machine. `link.base.Runner` is their interface."""
