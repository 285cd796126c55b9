"""Kinds of display: how each is made from a scene, sent to the browser, and pressed on."""
